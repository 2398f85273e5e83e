"""The default format: each finding with its code, its trace and what to do about it."""

from collections.abc import Iterator
from pathlib import Path

from leaklint.findings import Finding
from leaklint.reports import Report, excerpts
from leaklint.reports.palette import Palette
from leaklint.reports.text import closing_line, joined, printable, suggestion


def render(report: Report) -> str:
    palette = Palette(report.colour)
    diagnostics = [joined(_diagnostic(finding, report.cwd, palette)) for finding in report.findings]
    return joined([*diagnostics, closing_line(report)])


def _diagnostic(finding: Finding, cwd: Path, palette: Palette) -> Iterator[str]:
    heading = palette.alarm(f"{finding.severity}[{finding.code}]", finding.severity)
    yield heading + palette.strong(f": {printable(finding.message)}")
    yield from excerpts.annotated(finding, cwd, palette)

    blank = excerpts.margin(finding)

    def footer(topic: str, text: str) -> str:
        return f"{blank} {palette.aside('=')} {palette.strong(topic)}: {text}"

    prose, code = suggestion(finding)
    if prose or code:
        yield footer("help", prose)
    for line in code:
        yield f"{blank} {palette.aside('|')}     {line}".rstrip()
    if finding.fix:
        yield footer("fix", "preview it with --diff, apply it with --fix")
    yield footer("see", f"leaklint --explain {finding.code}")
