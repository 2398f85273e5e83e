"""Pieces of GitHub-flavoured Markdown in which the author's text stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from leaklint.findings import Note
from leaklint.reports import excerpts
from leaklint.reports.palette import Palette
from leaklint.reports.text import advice, joined

_INLINE = re.compile(
    r"`(?P<quoted>[^\s`][^`]*)`"
    # A host links addresses, mentions and issue numbers, escaped or not, anywhere but in code.
    r"|(?<![^\s`])(?P<linked>[^\s`]*(?:@|://|www\.|#\d)[^\s`]*)"
    r"|[\\`*_\[\]<>&|~$]"
)


def prose(text: str) -> str:
    """Keep the backticks round the author's names as code, and let nothing else be markup."""

    def escape(match: re.Match[str]) -> str:
        if code := match["quoted"] or match["linked"]:
            return f"`{code}`"
        return "&#96;" if match[0] == "`" else f"\\{match[0]}"

    return _INLINE.sub(escape, text)


def code_span(text: str) -> str:
    ticks, padding = _backticks_round(text), " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def fenced(language: str, lines: Iterable[str]) -> str:
    body = joined(lines)
    fence = _backticks_round(body).ljust(3, "`")
    return f"{fence}{language}\n{body}{fence}"


def help_blocks(text: str) -> Iterator[str]:
    """Yield the prose of a suggestion or remedy, then its code or table entry."""
    words, code = advice(text)
    if words:
        yield f"**Help:** {prose(words)}"
    if code:  # Quoted, so that no line of the author's starts a line of the CI log.
        block = fenced("toml" if code[0].startswith("[[tool.") else "python", code)
        yield "\n".join(f"> {line}".rstrip() for line in block.split("\n"))


def excerpt(steps: Sequence[Note], cwd: Path) -> str:
    return fenced("text", excerpts.annotated(steps, cwd, Palette(enabled=False)))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    # A table takes one backslash off each bar, even inside code, before it reads its cells.
    escaped = ([cell.replace("|", r"\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *escaped))


def _backticks_round(text: str) -> str:
    return max(re.findall("`+", text), default="") + "`"
