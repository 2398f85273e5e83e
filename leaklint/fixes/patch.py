"""Collects the edits of one fix. They are made to the author's text, so all else stays as it was written."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from textwrap import dedent
from typing import NamedTuple

import libcst as cst

from leaklint.findings import Edit, Location
from leaklint.fixes.places import Place, Statement
from leaklint.fixes.refusal import require
from leaklint.syntax import Block


class Fix(NamedTuple):
    edits: tuple[Edit, ...]
    suggestion: str


class Patch:
    def __init__(self) -> None:
        self.imported: dict[str, tuple[str, Statement]] = {}
        """How each name that this patch imports is spelt, and where it is imported."""
        self.supplanted: set[Place] = set()
        """Expressions that this patch replaces, which may leave an import or a variable unused."""
        self._edits: dict[Edit, Statement] = {}
        self._unshown: set[Edit] = set()
        self._removed: dict[Block, set[int]] = {}

    def edit(self, statement: Statement, location: Location, text: str, *, is_shown: bool = True) -> None:
        self._edits[Edit(location, text)] = statement
        if not is_shown:
            self._unshown.add(Edit(location, text))

    def replace(self, place: Place, text: str, *, is_shown: bool = True) -> None:
        location = _editable(place)
        if _written(place.statement.block, location) != text:
            require("#" not in _written(place.statement.block, location), "no comment is lost")
            self.edit(place.statement, location, text, is_shown=is_shown)

    def surround(self, place: Place, before: str, after: str) -> None:
        location = _editable(place)
        require(not getattr(place.node, "lpar", ()), "it has no brackets of its own")
        for point, text in ((start_of(location), before), (end_of(location), after)):
            if text:
                self.edit(place.statement, point, text)

    def set_keyword(self, call: Place, keyword: str, text: str, dropping: Iterable[str] = ()) -> None:
        """Give a call an argument, in the place of one that is dropped if there is one."""
        given = call.keywords
        dropped = [given[name].parent for name in dropping if name in given]
        if keyword in given:
            self.replace(given[keyword], text)
        elif dropped:
            self._replace_between(call, _span(dropped.pop()), f"{keyword}={text}")
        else:
            last = require(_spans(call), "the call has arguments")[-1]
            margin = call.statement.block.cell.lines[last.line - 1][: last.column - 1]
            gap = f"\n{margin}" if margin.isspace() else " "
            self.edit(call.statement, end_of(last), f",{gap}{keyword}={text}")
        for argument in dropped:
            spans, span = _spans(call), _span(argument)
            previous = spans[spans.index(span) - 1]
            self._replace_between(call, span._replace(line=previous.end_line, column=previous.end_column), "")

    def _replace_between(self, call: Place, location: Location, text: str) -> None:
        require("#" not in _written(call.statement.block, location), "no comment is lost")
        self.edit(call.statement, location, text)

    def insert_after(self, statement: Statement, lines: Sequence[str], *, is_shown: bool = True) -> None:
        require(statement.action, "it is a simple line")
        location = _whole_lines(statement)
        text = "".join(f"\n{_indent(statement)}{line}" for line in lines)
        self.edit(statement, end_of(location), text, is_shown=is_shown)

    def insert_before(self, statement: Statement, lines: Sequence[str], *, is_shown: bool = True) -> None:
        text = "".join(f"{_indent(statement)}{line}\n" for line in lines)
        self.edit(statement, start_of(_whole_lines(statement)), text, is_shown=is_shown)

    def remove(self, statement: Statement) -> list[str]:
        """Delete a statement. Returns the comments on and just above it, which belong where its work goes."""
        action = require(statement.action, "it is a simple line")
        location, lines = _whole_lines(statement), statement.block.cell.lines
        require(Place(statement, action).text, "it holds no comment")
        first = location.line
        # A comment that heads several statements stays with the others.
        is_alone = location.end_line == len(lines) or lines[location.end_line].strip()[:1] in ("", "#")
        leading = getattr(statement.node, "leading_lines", ())
        for line in reversed(leading if is_alone else ()):
            if not line.comment or lines[first - 2].strip() != line.comment.value.strip():
                break
            first -= 1
        self._removed.setdefault(statement.block, set()).update(range(first, location.end_line + 1))
        trailing = statement.node.trailing_whitespace.comment  # type: ignore[attr-defined]
        return [line.strip() for line in lines[first - 1 : location.line - 1]] + (
            [trailing.value] if trailing else []
        )

    def finish(self, advice: str) -> Fix:
        edits = [*self._edits, *(edit for block in self._removed for edit in self._removals(block))]
        shown = dedent("\n".join(dict.fromkeys(self._new_code()))).split("\n")
        code = [line for line in shown if line.strip()[:1] not in ("", "#")]
        return Fix(tuple(edits), "\n".join([f"{advice}:", *code]) if code else advice)

    def _removals(self, block: Block) -> Iterator[Edit]:
        lines = block.cell.lines
        for _, run in groupby(enumerate(sorted(self._removed[block])), lambda pair: pair[1] - pair[0]):
            numbers = [number for _, number in run]
            first, last = numbers[0], numbers[-1]
            follows_gap = first == 1 or not lines[first - 2].strip()
            if follows_gap and last + 1 < len(lines) and not lines[last].strip():
                last += 1
            if last < len(lines):
                span = first, 1, last + 1, 1
            elif first > 1:
                span = first - 1, len(lines[first - 2]) + 1, last, len(lines[-1]) + 1
            else:
                span = 1, 1, last, len(lines[-1]) + 1
            yield Edit(Location(block.path, block.cell.number, *span), "")

    def _new_code(self) -> Iterator[str]:
        """Each edited statement as it will read, with the lines that are added round it."""
        shown = [edit for edit in self._edits if edit not in self._unshown]
        for statement in sorted({self._edits[edit] for edit in shown}, key=lambda each: each.order):
            block, rest, pieces = statement.block, _lines_of(statement), []
            own = (edit for edit in shown if self._edits[edit] is statement)
            for location, text in sorted(own, key=lambda edit: edit.location):
                pieces += [
                    _written(block, rest._replace(end_line=location.line, end_column=location.column)),
                    text,
                ]
                rest = rest._replace(line=location.end_line, column=location.end_column)
            yield "".join(pieces) + _written(block, rest)


def start_of(location: Location) -> Location:
    return location._replace(end_line=location.line, end_column=location.column)


def end_of(location: Location) -> Location:
    return location._replace(line=location.end_line, column=location.end_column)


def _written(block: Block, location: Location) -> str:
    lines = block.cell.lines[location.line - 1 : location.end_line]
    lines[-1] = lines[-1][: location.end_column - 1]
    return "\n".join(lines)[location.column - 1 :]


def _editable(place: Place) -> Location:
    """Code behind a magic such as `%time` can be edited too, if it is found just where it is said to be."""
    block, location = place.statement.block, place.location
    require(block.is_verbatim(location) or _written(block, location) == place.text, "it is plain Python")
    return location


def _span(argument: Place) -> Location:
    """Where an argument is, without its comma."""
    node = argument.node
    assert isinstance(node, cst.Arg)
    start = argument.at(node.keyword or node.value).location
    require(not node.value.rpar, "it has no brackets of its own")
    end = _editable(argument.at(node.value))
    return start._replace(end_line=end.end_line, end_column=end.end_column)


def _spans(call: Place) -> list[Location]:
    return [_span(value.parent) for value in (*call.positional, *call.keywords.values())]


def _lines_of(statement: Statement) -> Location:
    location = statement.location
    return location._replace(column=1, end_column=len(statement.block.cell.lines[location.end_line - 1]) + 1)


def _whole_lines(statement: Statement) -> Location:
    location = _lines_of(statement)
    require(statement.block.is_verbatim(location), "it is plain Python")
    return location


def _indent(statement: Statement) -> str:
    line = statement.block.cell.lines[statement.location.line - 1]
    return line[: len(line) - len(line.lstrip())]
