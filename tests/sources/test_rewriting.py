"""Lines of a notebook's JSON, and edits to bytes."""

import codecs
import json

import pytest
from reading_helpers import INPUTS, NOTEBOOK, SCRIPT, notebook_bytes

from leaklint.findings import Edit, Location
from leaklint.sources.notebook_lines import json_line
from leaklint.sources.reading import read
from leaklint.sources.rewriting import rewritten

NOTEBOOKS = [path for path in sorted(INPUTS.glob("*.ipynb")) if read(path).cells]


def edit(cell, line, column, end_column, replacement):
    return Edit(Location(NOTEBOOK if cell else SCRIPT, cell, line, column, line, end_column), replacement)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_each_line_is_found_in_the_json(path):
    file_lines = path.read_text().split("\n")
    for cell in read(path).cells:
        for number, line in enumerate(cell.lines, 1):
            assert json.dumps(line)[1:-1] in file_lines[json_line(path, cell.number, number) - 1]


def test_lines_that_are_stored_together_or_in_pieces(tmp_path):
    path = tmp_path / "a.ipynb"
    path.write_bytes(notebook_bytes(["a\nb", "b\n", "", "c"], [], indent=1))
    assert [json_line(path, 1, line) for line in (1, 2, 3, 99)] == [6, 6, 9, 9]
    assert [json_line(path, 2, 1), json_line(path, 3, 1), json_line(tmp_path / "gone.ipynb", 1, 1)] == [
        14,
        1,
        1,
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("header", "encoding"), [("#", "utf-8"), ("#", "utf-8-sig"), ("# coding: latin-1", "latin-1")]
)
def test_a_script_keeps_its_encoding_and_line_ends(header, encoding, newline):
    def saved(text):
        return (header + text).replace("\n", newline).encode(encoding)

    edits = [edit(None, 3, 5, 6, "new"), edit(None, 2, 1, 1, "import a\n"), edit(None, 2, 1, 1, "import a\n")]
    assert rewritten(saved("\n\f\né = b"), SCRIPT, edits) == saved("\nimport a\n\f\né = new")


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlap"):
        rewritten(b"abcd", SCRIPT, [edit(None, 1, 1, 3, ""), edit(None, 1, 2, 4, "")])


@pytest.mark.parametrize(
    "layout", [{}, {"indent": 1, "ensure_ascii": False}, {"indent": "\t"}, {"separators": (",", ":")}]
)
@pytest.mark.parametrize("store", [str, lambda text: text.splitlines(keepends=True)])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_notebook_is_saved_as_its_own_writer_would(layout, store, newline):
    def saved(*texts):
        return codecs.BOM_UTF8 + notebook_bytes(*map(store, texts), **layout).replace(b"\n", newline)

    edits = [edit(2, 2, 5, 6, '"ü"\nc = 1'), edit(3, 2, 2, 2, "\nf")]
    before, after = saved("a", "é\nb = 0\nd", "e\ne"), saved("a", 'é\nb = "ü"\nc = 1\nd', "e\ne\nf")
    assert rewritten(before, NOTEBOOK, edits) == after


def test_a_cell_of_one_line_grows_in_the_notebooks_layout():
    before, after = notebook_bytes(["a"], indent=1), notebook_bytes(["b\n", "a"], indent=1)
    assert rewritten(before, NOTEBOOK, [edit(1, 1, 1, 1, "b\n")]) == after


def test_other_lines_keep_their_escapes():
    data = rb'{"cells": [{"cell_type": "code", "source": "a \u003c b \/ c\nd = 1"}], "x": 1.50}'
    assert rewritten(data, NOTEBOOK, [edit(1, 2, 5, 6, "2")]) == data.replace(b"d = 1", b"d = 2")
