"""Takes the code cells out of a notebook's JSON, in format 3 or 4."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from leaklint.sources.source import Unreadable

_CELL_TYPES = frozenset({"code", "markdown", "raw", "heading", "html", "plaintext"})
_RESAVE = "repair the file, or save it again from Jupyter"
_OTHER_KERNELS = re.compile(
    r"ir$|julia|x?cpp|\.net|scala|spylon|bash|octave|matlab|java|rust|deno", re.IGNORECASE
)
_PYTHON = re.compile(r"python|pyspark|pyodide|sage", re.IGNORECASE)


class CodeCell(NamedTuple):
    number: int
    address: tuple[str | int, ...]
    """The keys and indices that lead to its source in the JSON."""
    text: str | None
    """None if the cell is malformed."""


def code_cells(data: bytes | str) -> list[CodeCell]:
    """The cells that a Python kernel would run."""
    notebook = _load(data)
    language = _language(notebook)
    found = []
    for number, (address, cell) in enumerate(_cells(notebook), 1):
        kind = _text_at(cell, "cell_type")
        if kind not in _CELL_TYPES:
            found.append(CodeCell(number, address, None))
        elif kind == "code" and _runs_python(cell, language):
            key = "input" if "input" in cell else "source"
            found.append(CodeCell(number, (*address, key), _joined(cell.get(key))))
    return found


def _load(data: bytes | str) -> object:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        if error.doc.startswith(("<<<<<<<", "=======", ">>>>>>>"), error.pos):
            raise Unreadable(
                "this notebook has merge conflict markers", "resolve the conflict", error.lineno
            ) from None
        raise Unreadable(
            f"this notebook is not valid JSON: {error.msg}", _RESAVE, error.lineno, error.colno
        ) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Unreadable(
            f"this notebook is not valid {error.encoding} text", "save it as UTF-8", line
        ) from None
    except (RecursionError, ValueError, MemoryError):
        raise Unreadable("this notebook's JSON is too deep or too large to read", _RESAVE) from None


def _cells(notebook: Any) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    match notebook:
        case {"cells": list(cells)}:
            yield from ((("cells", index), cell) for index, cell in enumerate(cells))
        case {"worksheets": list(worksheets)}:
            for index, worksheet in enumerate(worksheets):
                yield from ((("worksheets", index, *address), cell) for address, cell in _cells(worksheet))
        case _:
            raise Unreadable("this JSON is not a notebook: it has no list of cells", _RESAVE)


def _language(notebook: object) -> str:
    kernel = _text_at(notebook, "metadata", "kernelspec", "name")
    return (
        _text_at(notebook, "metadata", "kernelspec", "language")
        or _text_at(notebook, "metadata", "language_info", "name")
        or _text_at(notebook, "metadata", "application/vnd.databricks.v1+notebook", "language")
        or _text_at(notebook, "metadata", "language")
        or (kernel if _OTHER_KERNELS.match(kernel) else "python")
    )


def _runs_python(cell: dict[str, object], language: str) -> bool:
    if not _PYTHON.search(language):
        # In Databricks, any notebook can have Python cells.
        return (_joined(cell.get("source")) or "").startswith("%python\n")
    own = _text_at(cell, "metadata", "vscode", "languageId") or _text_at(cell, "metadata", "language")
    return bool(_PYTHON.search(own or language))


def _text_at(value: object, *keys: str) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def _joined(source: Any) -> str | None:
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        return "".join(source)
    return source if isinstance(source, str) else None
