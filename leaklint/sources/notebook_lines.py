"""Finds where a cell's source is stored in a notebook's JSON text."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from leaklint.sources.notebooks import code_cells
from leaklint.sources.reading import LINE_END, contents
from leaklint.sources.source import Unreadable

_DECODER = json.JSONDecoder()
_PUNCTUATION = re.compile(r"[\s,:]*")


class Literal(NamedTuple):
    """One JSON string of a cell's source. Usually it holds one line."""

    start: int
    end: int
    value: str


class StoredCell(NamedTuple):
    start: int
    end: int
    literals: list[Literal]


def stored_cells(document: str) -> dict[int, StoredCell]:
    """The source of each code cell, by the cell's number."""
    members: dict[int, dict[str | int, tuple[int, int]]] = {}
    stored = {}
    for cell in code_cells(document):
        if cell.text is not None:
            start, end = document.index("{"), len(document)
            for key in cell.address:
                if start not in members:
                    members[start] = _members(document, start)
                start, end = members[start][key]
            spans = _members(document, start).values() if document[start] == "[" else [(start, end)]
            literals = [Literal(first, last, json.loads(document[first:last])) for first, last in spans]
            stored[cell.number] = StoredCell(start, end, literals)
    return stored


def json_line(path: Path, cell: int, line: int) -> int:
    """The line of the file that holds a line of a cell, or 1 if the file has no such cell."""
    try:
        status = path.stat()
        lines = _file_lines(path, (status.st_mtime_ns, status.st_size)).get(cell, [1])
    except (OSError, UnicodeError, Unreadable):
        return 1
    return lines[min(line, len(lines)) - 1]


@lru_cache(maxsize=16)
def _file_lines(path: Path, _version: tuple[int, int]) -> dict[int, list[int]]:
    data = contents(path)
    document = LINE_END.sub("\n", data.decode(json.detect_encoding(data)))
    file_lines = {}
    file_line, position = 1, 0
    for number, cell in stored_cells(document).items():
        lines: list[int] = []
        starts_line = True
        for literal in cell.literals or [Literal(cell.start, cell.end, "")]:
            file_line += document.count("\n", position, literal.start)
            position = literal.start
            *whole, rest = LINE_END.split(literal.value)
            lines += [file_line] * (len(whole) + bool(rest) - (not starts_line))
            starts_line = not rest and (starts_line or bool(whole))
        file_lines[number] = lines or [file_line]
    return file_lines


def _members(document: str, start: int) -> dict[str | int, tuple[int, int]]:
    """The span of each value in the array or object at `start`, which is known to be valid."""
    spans: dict[str | int, tuple[int, int]] = {}
    position = _next_value(document, start + 1)
    while document[position] not in "]}":
        key: str | int = len(spans)
        if document[start] == "{":
            key, position = _DECODER.raw_decode(document, position)
            position = _next_value(document, position)
        _, end = _DECODER.raw_decode(document, position)
        spans[key] = position, end
        position = _next_value(document, end)
    return spans


def _next_value(document: str, position: int) -> int:
    punctuation = _PUNCTUATION.match(document, position)
    return punctuation.end() if punctuation else position
