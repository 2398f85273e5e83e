"""Names for findings that outlast moved lines, inserted cells and reformatting.

Baselines store these: any change to their values needs a new baseline version.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from leaklint.findings import Finding, Location, Note
from leaklint.gate.tokens import tokens
from leaklint.sources.source import Source

Reader = Callable[[Path], Source]


class Fingerprint(NamedTuple):
    cause: str
    """Of the reported code."""
    context: str
    """Of the enclosing functions and the trace. It only tells copies of one cause apart."""


def fingerprints(findings: Iterable[Finding], read: Reader) -> list[Fingerprint]:
    @cache
    def cells_of(path: Path) -> dict[int | None, list[str]]:
        return {cell.number: cell.lines for cell in read(path).cells}

    def fingerprint(finding: Finding) -> Fingerprint:
        above = cells_of(finding.location.path).get(finding.location.cell, [])[: finding.statement.line]
        steps = [_without_layout(marked_text(note.location, note.excerpt)) for note in finding.trace]
        return Fingerprint(_digest(essence(finding)), _digest(" ".join([*_enclosing_names(above), *steps])))

    return list(map(fingerprint, findings))


def cause_at(note: Note) -> str:
    """The `cause` of a finding that is placed at this step."""
    return _digest(_without_layout(marked_text(note.location, note.excerpt)))


def essence(finding: Finding) -> str:
    """The reported code, without anything that a formatter may change."""
    # Unreadable code has no trace. It marks a mere point, so its whole line counts.
    return _without_layout(
        marked_text(finding.location, finding.excerpt) if finding.trace else finding.excerpt
    )


def marked_text(span: Location, excerpt: str) -> str:
    """The text of `span`, cut from the whole lines that it covers."""
    *lines, last = excerpt.split("\n")[: span.end_line - span.line + 1]
    return "\n".join([*lines, last[: span.end_column - 1]])[span.column - 1 :]


def _without_layout(code: str) -> str:
    parts = []
    for token in tokens(code):
        if token["string"]:
            # Formatters swap quotes, join and split literals, and respace the inside of f-strings.
            parts.append(re.sub(r"""[\s"'\\]""", "", token["string"]))
        elif token["number"]:
            parts.append(f"{float(token['number'])} ")
        elif not token["comment"] and token[0] not in "(),;\\":
            parts.append(f"{token[0]} ")
    return "".join(parts)


def _enclosing_names(lines: list[str]) -> list[str]:
    """The functions and classes round the last of `lines`."""
    names = []
    depth = float("inf")
    for line in reversed(lines):
        indent = len(line) - len(code := line.lstrip())
        if indent < depth and code[:1] not in ("", "#", ")"):
            depth = indent
            names += re.findall(r"^(?:async +)?(?:def|class) +(\w+)", code)
    return names


def _digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
