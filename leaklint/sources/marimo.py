"""Reads a marimo app, whose cells are functions that run in the order of their dependencies."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import NamedTuple

from leaklint.sources import scanning
from leaklint.sources.cells import dedented
from leaklint.sources.source import Line, Section, Unreadable, joined, numbered

_APP = re.compile(r"^app = (?:marimo|mo)\.App\(", re.MULTILINE)
_DECORATOR = re.compile(r"@app\.(cell|function|class_definition)\b")
_CLAUSE = re.compile(r"[ \t]|(?:else|elif|except|finally)\b")
_NAME = re.compile(r"[^\W\d]\w*")
_RETURN = re.compile(r"return\b")


class _Cell(NamedTuple):
    lines: list[Line]
    uses: list[str]
    defines: list[str]


def is_app(text: str) -> bool:
    return bool(_APP.search(text))


def read_app(text: str) -> tuple[tuple[Section, ...], list[Unreadable]]:
    """Set-up code and definitions come first, and then the cells, as top-level code."""
    preamble: list[list[Line]] = []
    cells: list[_Cell] = []
    problems = []
    for first, *rest in _top_level(text):
        decorator = _DECORATOR.match(first[0].code)
        if decorator and decorator[1] == "cell" and len(rest) > 1:
            cells.append(_cell(rest[0], rest[1:]))
        elif (decorator or first[0].code.startswith("with app.setup")) and rest:
            preamble.append(dedented(_flat(rest)))
        elif first[0].code.startswith("app._unparsable_cell("):
            message = "marimo saved this cell with a syntax error"
            problems.append(Unreadable(message, "correct the cell in marimo", first[0].number))
        else:
            preamble.append(_flat([first, *rest]))
    sections = [Section.of(lines, displays_last=False) for lines in preamble]
    try:
        cells = _in_running_order(cells)
    except CycleError as error:
        line = next((line.number for index in error.args[1] for line in cells[index].lines), 1)
        problems.append(Unreadable("these marimo cells depend on each other", "break the cycle", line))
    return (*sections, *(Section.of(cell.lines) for cell in cells if cell.lines)), problems


def _top_level(text: str) -> Iterator[list[list[Line]]]:
    """Each top-level statement as its logical lines, each with the comments below it."""
    lines = numbered(text)
    starts = []
    index = position = 0
    for start, _ in scanning.statements(text):
        index += text.count("\n", position, start)
        position = start
        starts.append(index)
    statement: list[list[Line]] = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        if statement and not _CLAUSE.match(lines[start].code) and not statement[-1][0].code.startswith("@"):
            yield statement
            statement = []
        statement.append(lines[start:end])
    if statement:
        yield statement


def _cell(header: list[Line], body: list[list[Line]]) -> _Cell:
    defines = []
    last = body[-1][0]
    if last.indent == body[0][0].indent and _RETURN.match(last.code.lstrip()):
        defines = _names(body.pop())[1:]
    uses = _names(header)
    return _Cell(dedented(_flat(body)), uses[3 if uses[:1] == ["async"] else 2 :], defines)


def _names(lines: list[Line]) -> list[str]:
    return _NAME.findall(scanning.masked(joined(lines)))


def _flat(statements: list[list[Line]]) -> list[Line]:
    return [line for statement in statements for line in statement]


def _in_running_order(cells: list[_Cell]) -> list[_Cell]:
    definer = {name: index for index, cell in enumerate(cells) for name in cell.defines}
    sorter = TopologicalSorter[int]()
    for index, cell in enumerate(cells):
        sorter.add(index, *(definer[name] for name in cell.uses if definer.get(name, index) != index))
    sorter.prepare()
    order = []
    ready: list[int] = []
    while sorter.is_active():
        # Of the cells that can run, the one highest in the file goes first.
        for index in sorter.get_ready():
            heappush(ready, index)
        order.append(heappop(ready))
        sorter.done(order[-1])
    return [cells[index] for index in order]
