"""The default format: each finding with its code, its trace and what to do about it."""

from collections.abc import Iterator
from pathlib import Path

from leaklint.findings import Finding
from leaklint.reports import Report, excerpts, full_audit
from leaklint.reports.palette import Palette
from leaklint.reports.text import advice, closing_line, joined, printable


def render(report: Report) -> str:
    return joined([*blocks(report), closing_line(report)])


def blocks(report: Report) -> list[str]:
    """Return all that comes before the closing line."""
    palette = Palette(report.colour)
    diagnostics = [joined(_diagnostic(finding, report.cwd, palette)) for finding in report.findings]
    return [*diagnostics, *(full_audit.blocks(report) if report.audit else ())]


def _diagnostic(finding: Finding, cwd: Path, palette: Palette) -> Iterator[str]:
    heading = palette.alarm(f"{finding.severity}[{finding.code}]", finding.severity)
    yield heading + palette.strong(f": {printable(finding.message)}")
    steps = excerpts.steps_of(finding)
    yield from excerpts.annotated(steps, cwd, palette, finding.severity)

    blank = excerpts.margin(steps)
    prose, code = advice(finding.suggestion)
    if prose or code:
        yield excerpts.footer(blank, "help", prose, palette)
    for line in code:
        yield f"{blank} {palette.aside('|')}     {line}".rstrip()
    if finding.fix:
        yield excerpts.footer(blank, "fix", "preview it with --diff, apply it with --fix", palette)
    yield excerpts.footer(blank, "see", f"leaklint --explain {finding.code}", palette)
