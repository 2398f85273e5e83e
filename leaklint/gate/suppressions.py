"""Comments that silence findings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from leaklint.config.selection import rule_named
from leaklint.errors import UsageError
from leaklint.findings import Finding, Location
from leaklint.gate.tokens import tokens
from leaklint.sources.source import Source

_MENTION = "(?i)leaklint|noqa"
_NEXT_CODE = re.compile(r"\n[ \t]*[^\s#]")
_DIRECTIVE = r"(?i)#\s*leaklint\s*:\s*(?P<verb>[\w-]*)\s*(?:\[(?P<rules>[^\]]*)\])?"
_NOQA = r"(?i)#\s*noqa\s*:(?P<codes>(?:[\s,]*(?:LK\w*|[A-Z]+\d+))+)"
_PRAGMA = r"(?i)#\s*(?:noqa|nosec|(?:type|ty|pyright|mypy|pylint|ruff|isort|fmt|pragma)\s*:)[^#]*"


class Notice(NamedTuple):
    """Something to mend in a suppression."""

    location: Location
    message: str


class Suppression(NamedTuple):
    """One rule named in a comment. Prefixes do not count: `LK10` is more likely a slip than meant."""

    location: Location
    code: str
    whole_file: bool
    reason: str
    next_line: int
    """The first line below the comment that has code, or 0."""

    def silences(self, finding: Finding) -> bool:
        return finding.code == self.code and (self.whole_file or self._is_beside(finding.statement))

    def is_meant_for(self, finding: Finding) -> bool:
        """Whether it stands where people put it by mistake: above the statement, or at a later step."""
        statement = finding.statement
        is_above = (statement.cell, statement.line) == (self.location.cell, self.next_line)
        is_on_trace = any(self._is_beside(note.location) for note in finding.trace)
        return finding.code == self.code and (is_above or is_on_trace)

    def _is_beside(self, span: Location) -> bool:
        comment = self.location
        return (span.path, span.cell) == (
            comment.path,
            comment.cell,
        ) and span.line <= comment.line <= span.end_line


def read_suppressions(source: Source, needs_reason: bool = False) -> tuple[list[Suppression], list[Notice]]:
    """The suppressions in a file, and the mistakes in those that do not work."""
    suppressions, mistakes = [], []
    for location, comment, next_line in _comments(source):
        try:
            named = list(_selectors(comment))
        except UsageError as error:
            mistakes.append(Notice(location, str(error)))
            continue
        reason = _reason(comment)
        if named and needs_reason and not reason:
            message = (
                "this suppression silences nothing until a reason follows it (require-suppression-reason)"
            )
            mistakes.append(Notice(location, message))
            continue
        for selector, whole_file in named:
            try:
                suppressions.append(
                    Suppression(location, rule_named(selector).code, whole_file, reason, next_line)
                )
            except UsageError as error:
                mistakes.append(Notice(location, f"this suppression names an {error}"))
    return suppressions, mistakes


def misplaced(suppression: Suppression, finding: Finding) -> Notice:
    return Notice(
        suppression.location,
        f"the suppression of {suppression.code} is misplaced; "
        f"move it to the end of {_line_of(finding.location, suppression.location)}",
    )


def _line_of(place: Location, seen_from: Location) -> str:
    return f"line {place.line}" + ("" if place.cell == seen_from.cell else f" of cell {place.cell}")


def _reason(comment: str) -> str:
    """The words of a comment that are addressed to people, not to leaklint or another tool."""
    for directive in (_DIRECTIVE, _NOQA, _PRAGMA):
        comment = re.sub(directive, "# ", comment)
    reason = " ".join(word for word in comment.split() if word != "#").lstrip("-\u2013\u2014:;, ")
    return reason if re.search(r"\w", reason) else ""


def _comments(source: Source) -> Iterator[tuple[Location, str, int]]:
    """Each comment that may hold a suppression, with the number of the next line of code."""
    for cell in source.cells:
        line, counted = 1, 0
        for token in tokens(cell.code) if re.search(_MENTION, cell.code) else ():
            if (comment := token["comment"]) and re.search(_MENTION, comment):
                line += cell.code.count("\n", counted, token.start())
                counted = token.start()
                column = counted - cell.code.rfind("\n", 0, counted)
                below = _NEXT_CODE.search(cell.code, token.end())
                next_line = line + cell.code.count("\n", counted, below.end()) if below else 0
                yield (
                    Location(source.path, cell.number, line, column, line, column + len(comment)),
                    comment,
                    next_line,
                )


def _selectors(comment: str) -> Iterator[tuple[str, bool]]:
    """What a comment names, and whether for the whole file."""
    for directive in re.finditer(_DIRECTIVE, comment):
        verb, selectors = directive["verb"].lower(), _words(directive["rules"] or "")
        if verb not in ("ignore", "ignore-file") or not selectors:
            raise UsageError(
                "this comment silences nothing; "
                "write `# leaklint: ignore[CODE]` or `# leaklint: ignore-file[CODE]`"
            )
        yield from ((selector, verb == "ignore-file") for selector in selectors)
    for noqa in re.finditer(_NOQA, comment):
        # The other codes belong to other linters.
        yield from ((code, False) for code in _words(noqa["codes"]) if code.upper().startswith("LK"))


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()
