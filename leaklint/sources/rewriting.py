"""Applies edits to a file's bytes, and keeps its encoding, line ends and JSON layout."""

import codecs
import json
import re
from collections.abc import Iterable
from pathlib import Path

from leaklint.findings import Edit
from leaklint.sources.notebook_lines import StoredCell, stored_cells
from leaklint.sources.reading import LINE_END, is_notebook, script_encoding

_ESCAPED_LINE = re.compile(r"(?:[^\\]++|\\[^n])*+\\n|.+", re.DOTALL)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SURROGATE_ESCAPES = "backslashreplace"  # It spells half a surrogate pair just as JSON does.


def rewritten(data: bytes, path: Path, edits: Iterable[Edit]) -> bytes:
    """`data` with the edits made. A repeated edit is made once, and overlapping ones raise `ValueError`."""
    edits = list(dict.fromkeys(edits))
    if not is_notebook(path):
        encoding = script_encoding(data)
        return _edited(data.decode(encoding), edits).encode(encoding)

    encoding = json.detect_encoding(data)
    document = data.decode(encoding, "surrogatepass")
    ascii_only = document.isascii()
    for number, cell in reversed(stored_cells(document).items()):
        if in_cell := [edit for edit in edits if edit.location.cell == number]:
            text = _edited("".join(literal.value for literal in cell.literals), in_cell)
            document = (
                document[: cell.start] + _stored(text, cell, document, ascii_only) + document[cell.end :]
            )
    if data.startswith(codecs.BOM_UTF16_BE):  # The codec would write this machine's byte order.
        return codecs.BOM_UTF16_BE + document.encode("utf-16-be", _SURROGATE_ESCAPES)
    return document.encode(encoding, _SURROGATE_ESCAPES)


def _edited(text: str, edits: list[Edit]) -> str:
    line_ends = list(LINE_END.finditer(text))
    newline = line_ends[0][0] if line_ends else "\n"
    starts = [0, *(line_end.end() for line_end in line_ends)]

    def offset(line: int, column: int) -> int:
        return starts[line - 1] + column - 1 if line <= len(starts) else len(text)

    pieces = []
    position = 0
    for (_, _, line, column, end_line, end_column), replacement in sorted(
        edits, key=lambda edit: edit.location[2:]
    ):
        if (start := offset(line, column)) < position:
            raise ValueError(f"edits overlap on line {line}")
        pieces += [text[position:start], replacement.replace("\n", newline)]
        position = offset(end_line, end_column)
    return "".join(pieces) + text[position:]


def _stored(text: str, cell: StoredCell, document: str, ascii_only: bool) -> str:
    """The JSON for a cell's new text. A line that was there before keeps its escapes."""
    spelling = {
        json.loads(f'"{escaped}"'): escaped
        for literal in cell.literals
        for escaped in _ESCAPED_LINE.findall(document, literal.start + 1, literal.end - 1)
    }
    lines = [
        spelling.get(line) or json.dumps(line, ensure_ascii=ascii_only)[1:-1] for line in _LINE.findall(text)
    ]
    whole = '"' + "".join(lines) + '"'
    if document[cell.start] != "[":
        return whole
    if not cell.literals:
        return f"[{whole}]"

    first, *others = cell.literals
    opening, closing = document[cell.start : first.start], document[cell.literals[-1].end : cell.end]
    if not others and "\n" in first.value[:-1]:  # Some writers put the whole cell in a list of one string.
        return opening + whole + closing
    separator = document[first.end : others[0].start] if others else "," + opening[1:]
    return opening + separator.join(f'"{line}"' for line in lines) + closing
