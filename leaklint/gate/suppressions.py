"""Comments that silence findings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from leaklint.config.selection import rule_named
from leaklint.errors import UsageError
from leaklint.findings import Finding, Location
from leaklint.gate.tokens import tokens
from leaklint.sources.source import Source

_DIRECTIVE = r"(?i)#\s*leaklint\s*:\s*(?P<verb>[\w-]*)\s*(?:\[(?P<rules>[^\]]*)\])?"
_NOQA = r"(?i)#\s*noqa\s*:(?P<codes>(?:[\s,]*(?:LK\w*|[A-Z]+\d+))+)"


class Notice(NamedTuple):
    """Something to mend in a suppression."""

    location: Location
    message: str


class Suppression(NamedTuple):
    """One rule named in a comment. Prefixes do not count: `LK10` is more likely a slip than meant."""

    location: Location
    code: str
    whole_file: bool

    def silences(self, finding: Finding) -> bool:
        statement, comment = finding.statement, self.location
        beside = statement.cell == comment.cell and statement.line <= comment.line <= statement.end_line
        return finding.code == self.code and (self.whole_file or beside)


def read_suppressions(source: Source) -> tuple[list[Suppression], list[Notice]]:
    """The suppressions in a file, and the mistakes in those that do not work."""
    suppressions, mistakes = [], []
    for location, comment in _comments(source):
        try:
            named = list(_selectors(comment))
        except UsageError as error:
            mistakes.append(Notice(location, str(error)))
            continue
        for selector, whole_file in named:
            try:
                suppressions.append(Suppression(location, rule_named(selector).code, whole_file))
            except UsageError as error:
                mistakes.append(Notice(location, f"this suppression names an {error}"))
    return suppressions, mistakes


def _comments(source: Source) -> Iterator[tuple[Location, str]]:
    for cell in source.cells:
        line, counted = 1, 0
        for token in tokens(cell.code) if re.search("(?i)leaklint|noqa", cell.code) else ():
            if comment := token["comment"]:
                line += cell.code.count("\n", counted, token.start())
                counted = token.start()
                column = counted - cell.code.rfind("\n", 0, counted)
                yield Location(source.path, cell.number, line, column, line, column + len(comment)), comment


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
