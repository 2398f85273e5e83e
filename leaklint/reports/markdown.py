"""GitHub-flavoured Markdown, for a job summary or a pull-request comment."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from leaklint.findings import Finding
from leaklint.reports import Report, excerpts, mermaid
from leaklint.reports.palette import Palette
from leaklint.reports.text import closing_line, joined, position, printable, suggestion

_INLINE = re.compile(
    r"`(?P<quoted>[^\s`][^`]*)`"
    # A host links addresses, mentions and issue numbers, escaped or not, anywhere but in code.
    r"|(?<![^\s`])(?P<linked>[^\s`]*(?:@|://|www\.|#\d)[^\s`]*)"
    r"|[\\`*_\[\]<>&|~$]"
)


def render(report: Report) -> str:
    blocks = [block for finding in report.findings for block in _section(finding, report.cwd)]
    return "\n\n".join(["## leaklint", *blocks, closing_line(report)]) + "\n"


def _section(finding: Finding, cwd: Path) -> Iterator[str]:
    yield f"### {finding.code} {finding.name} in {_code_span(position(finding.location, cwd))}"
    yield f"**{finding.severity.capitalize()}:** {_prose(printable(finding.message))}"
    if finding.trace:
        yield _fenced("mermaid", mermaid.flowchart(finding.trace))
    if finding.excerpt:
        yield _fenced("text", excerpts.annotated(finding, cwd, Palette(enabled=False)))
    prose, code = suggestion(finding)
    if prose:
        yield f"**Help:** {_prose(prose)}"
    if code:  # Quoted, so that no line of the author's starts a line of the CI log.
        yield "\n".join(f"> {line}".rstrip() for line in _fenced("python", code).split("\n"))
    if finding.fix:
        yield "Fixable with `leaklint --fix`."


def _prose(text: str) -> str:
    """Keep the backticks round the author's names as code, and let nothing else be markup."""

    def escape(match: re.Match[str]) -> str:
        if code := match["quoted"] or match["linked"]:
            return f"`{code}`"
        return "&#96;" if match[0] == "`" else f"\\{match[0]}"

    return _INLINE.sub(escape, text)


def _code_span(text: str) -> str:
    ticks, padding = _backticks_round(text), " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def _fenced(language: str, lines: Iterable[str]) -> str:
    body = joined(lines)
    fence = _backticks_round(body).ljust(3, "`")
    return f"{fence}{language}\n{body}{fence}"


def _backticks_round(text: str) -> str:
    return max(re.findall("`+", text), default="") + "`"
