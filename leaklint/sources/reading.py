"""Reads a script or a notebook. Bad input becomes a problem of the source, and never an exception."""

import os
import re
import stat
import tokenize
from collections.abc import Iterable
from pathlib import Path

from leaklint.sources import limits, notebooks
from leaklint.sources.source import Cell, Problem, Section, Source, Unreadable

LINE_END = re.compile(r"\r\n?|\n")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_SURROGATE = re.compile("[\ud800-\udfff]")
# The readers of cells compile many patterns, so they are imported only for a file that may have cells.
_HINTS_OF_CELLS = (
    "%%",
    "In[",
    "In [",
    "<codecell>",
    "COMMAND -",
    "Databricks",
    "Colab",
    "get_ipython",
    "marimo",
)
_SAVE_AS_UTF8 = "save it as UTF-8, or name its encoding in a `# coding:` line"


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def read(path: Path) -> Source:
    try:
        return from_bytes(contents(path), path)
    except Unreadable as error:
        return Source(path, problems=(error.problem(path),))


def contents(path: Path) -> bytes:
    """The bytes of a file. Raises `Unreadable` rather than wait on a pipe or fill the memory."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()  # Discovery passes on the folders that it could not list.
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("this is not a regular file", "exclude it; to check a pipe, pass `-`")
        _check_size(status.st_size, path)
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}", "make it readable, or exclude it") from None


def from_bytes(data: bytes, path: Path) -> Source:
    try:
        _check_size(len(data), path)
        if data.startswith(_LFS_POINTER):
            raise Unreadable(
                "this is a Git LFS pointer, not the file itself", "fetch the file with `git lfs pull`"
            )
        return _notebook(data, path) if is_notebook(path) else _script(_decoded(data), path)
    except Unreadable as error:
        return Source(path, problems=(error.problem(path),))


def from_text(text: str, path: Path) -> Source:
    """Read a script, or a notebook's JSON, that is already decoded."""
    text = text.removeprefix("\ufeff")
    try:
        return _notebook(text, path) if is_notebook(path) else _script(text, path)
    except Unreadable as error:
        return Source(path, problems=(error.problem(path),))


def from_cells(texts: list[str], path: Path) -> Source:
    return from_numbered_cells(enumerate(texts, 1), path)


def script_encoding(data: bytes) -> str:
    return tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)[0]


def _check_size(size: int, path: Path) -> None:
    limits.check_size(size, limits.NOTEBOOK_BYTES if is_notebook(path) else limits.CODE_SIZE, "bytes")


def _decoded(data: bytes) -> str:
    if b"\0" in data:
        raise Unreadable(
            "this file has null bytes: it is binary or UTF-16, which Python cannot run", "save it as UTF-8"
        )
    try:
        return data.decode(script_encoding(data))
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise Unreadable(f"this file is not valid {error.encoding} text", _SAVE_AS_UTF8, line) from None
    except (SyntaxError, LookupError, ValueError) as error:
        raise Unreadable(f"this file cannot be decoded: {error}", _SAVE_AS_UTF8) from None


def _normalised(text: str) -> str:
    if "\r" in text:
        text = LINE_END.sub("\n", text)
    # JSON can hold half of a surrogate pair, which neither LibCST nor a terminal accepts.
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _script(text: str, path: Path) -> Source:
    limits.check_size(len(text), limits.CODE_SIZE, "characters of code")
    text = _normalised(text)
    if not any(hint in text for hint in _HINTS_OF_CELLS):
        return Source(path, (Cell(None, text, (Section(text, displays_last=False),)),))

    from leaklint.sources import marimo, scripts

    sections, errors = marimo.read_app(text) if marimo.is_app(text) else (scripts.read_script(text), [])
    return Source(path, (Cell(None, text, sections),), tuple(error.problem(path) for error in errors))


def _notebook(data: bytes | str, path: Path) -> Source:
    if not data or data.isspace():
        return Source(path)
    return from_numbered_cells(((cell.number, cell.text) for cell in notebooks.code_cells(data)), path)


def from_numbered_cells(texts: Iterable[tuple[int, str | None]], path: Path) -> Source:
    from leaklint.sources.cells import read_cell

    cells: list[Cell] = []
    problems: list[Problem] = []
    size = 0
    for number, text in texts:
        if text is None:
            error = Unreadable(
                "this cell has an unknown `cell_type`, or no source text",
                "save the notebook again from Jupyter",
            )
            problems.append(error.problem(path, number))
            continue
        try:
            limits.check_size(size + len(text), limits.CODE_SIZE, "characters of code")
        except Unreadable as error:
            problems.append(error.problem(path, number))
            continue
        size += len(text)
        text = _normalised(text)
        cells.append(Cell(number, text, read_cell(text)))
    return Source(path, tuple(cells), tuple(problems))
