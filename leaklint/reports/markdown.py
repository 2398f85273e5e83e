"""GitHub-flavoured Markdown, for a job summary or a pull-request comment."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from leaklint.findings import Finding
from leaklint.reports import Report, excerpts, markdown_audit, markup, mermaid
from leaklint.reports.text import closing_line, counted, position, printable

_SUMMARY_BYTES = 1_000_000


def render(report: Report) -> str:
    findings = [block for finding in report.findings for block in _section(finding, report.cwd)]
    if report.audit:
        # Whoever is handed an audit wants its outcome first.
        blocks = ["## leaklint audit", closing_line(report), *markdown_audit.blocks(report)]
        blocks += ["## Findings", *findings] if findings else []
    else:
        blocks = ["## leaklint", *findings, closing_line(report)]
    return "\n\n".join(_fitted(blocks, report) if report.is_job_summary else blocks) + "\n"


def _fitted(blocks: list[str], report: Report) -> list[str]:
    """GitHub drops a job summary of over 1 MiB whole, so the sections that do not fit are left out."""
    sizes = list(accumulate(len(block.encode(errors="backslashreplace")) + 2 for block in blocks))
    if sizes[-1] <= _SUMMARY_BYTES:
        return blocks
    starts = [at for at, block in enumerate(blocks) if at and block.startswith("#")]
    end = max((at for at in starts if sizes[at - 1] <= _SUMMARY_BYTES), default=1)
    left_out = counted(sum(at >= end for at in starts), "more section")
    return [
        *blocks[:end],
        f"**{left_out} did not fit in a job summary.** The log has every finding.",
        closing_line(report),
    ]


def _section(finding: Finding, cwd: Path) -> Iterator[str]:
    yield f"### {finding.code} {finding.name} in {markup.code_span(position(finding.location, cwd))}"
    yield f"**{finding.severity.capitalize()}:** {markup.prose(printable(finding.message))}"
    if finding.trace:
        yield markup.fenced("mermaid", mermaid.flowchart(finding.trace))
    if finding.excerpt:
        yield markup.excerpt(excerpts.steps_of(finding), cwd)
    yield from markup.help_blocks(finding.suggestion)
    if finding.fix:
        yield "Fixable with `leaklint --fix`."
