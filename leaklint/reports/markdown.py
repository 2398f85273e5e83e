"""GitHub-flavoured Markdown, for a job summary or a pull-request comment."""

from collections.abc import Iterator
from pathlib import Path

from leaklint.findings import Finding
from leaklint.reports import Report, excerpts, markdown_audit, markup, mermaid
from leaklint.reports.text import advice, closing_line, position, printable


def render(report: Report) -> str:
    findings = [block for finding in report.findings for block in _section(finding, report.cwd)]
    if report.audit:
        # Whoever is handed an audit wants its outcome first.
        blocks = ["## leaklint audit", closing_line(report), *markdown_audit.blocks(report)]
        blocks += ["## Findings", *findings] if findings else []
    else:
        blocks = ["## leaklint", *findings, closing_line(report)]
    return "\n\n".join(blocks) + "\n"


def _section(finding: Finding, cwd: Path) -> Iterator[str]:
    yield f"### {finding.code} {finding.name} in {markup.code_span(position(finding.location, cwd))}"
    yield f"**{finding.severity.capitalize()}:** {markup.prose(printable(finding.message))}"
    if finding.trace:
        yield markup.fenced("mermaid", mermaid.flowchart(finding.trace))
    if finding.excerpt:
        yield markup.excerpt(excerpts.steps_of(finding), cwd)
    prose, code = advice(finding.suggestion)
    if prose:
        yield f"**Help:** {markup.prose(prose)}"
    if code:
        yield markup.quoted_code("python", code)
    if finding.fix:
        yield "Fixable with `leaklint --fix`."
