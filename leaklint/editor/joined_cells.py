"""jupyterlab-lsp sends a notebook as one text, with two blank lines between cells. This cuts it up again."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from leaklint.editor.documents import Piece
from leaklint.sources import versions
from leaklint.sources.reading import read
from leaklint.sources.scanning import masked

_BREAK = re.compile(r"\n{3,}")
_CONTINUATION = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+(?:[ \t)\]}]|(?:else|elif|except|finally)\b)")


def cut_into_cells(whole: Piece, notebook: Path) -> tuple[Piece, ...]:
    """The saved notebook tells a break from blank lines within a cell, and how the cells are numbered.

    In code that is not saved yet, any break that could be one is taken for one. That may shift the numbers.
    """
    saved, saved_strides = _saved_runs(notebook, versions.stamp(notebook))
    spans = _runs(whole.text)
    runs = [whole.text[start:end].strip() for start, end in spans]
    strides: dict[int, int] = {}
    for _, start, stop, first, last in SequenceMatcher(None, saved, runs, autojunk=False).get_opcodes():
        strides.update(zip(range(first, last), saved_strides[start:stop], strict=False))
    cells: dict[int, tuple[int, int]] = {}
    number = 0
    for index, (start, end) in enumerate(spans):
        number = max(1, number + strides.get(index, 0 if _CONTINUATION.match(whole.text, start) else 1))
        cells[number] = cells[number][0] if number in cells else start, end
    return tuple(
        replace(whole, number=number, text=whole.text[start:end], first_line=whole.text.count("\n", 0, start))
        for number, (start, end) in (cells or {1: (0, 0)}).items()
    )


@lru_cache(maxsize=16)
def _saved_runs(notebook: Path, _stamp: str) -> tuple[list[str], list[int]]:
    """Each run of code, and by how much its cell's number exceeds that of the run before."""
    runs = [
        (cell.number or 0, cell.text[start:end].strip())
        for cell in read(notebook).cells
        for start, end in _runs(cell.text)
    ]
    numbers = [0, *(number for number, _ in runs)]
    return [run for _, run in runs], [later - number for number, later in pairwise(numbers)]


def _runs(text: str) -> list[tuple[int, int]]:
    """The spans of text between what may be breaks."""
    bounds = [0, *(bound for gap in _BREAK.finditer(masked(text)) for bound in gap.span()), len(text)]
    return [
        (start, end) for start, end in zip(bounds[::2], bounds[1::2], strict=True) if text[start:end].strip()
    ]
