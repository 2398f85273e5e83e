"""Files as users save them."""

import codecs
import json

import pytest
from reading_helpers import INPUTS, NOTEBOOK, SCRIPT, calls, notebook, notebook_bytes, places

import leaklint
from leaklint.sources.reading import from_bytes, from_text, read
from leaklint.syntax import parse, with_deep_stack

EXPECTED = json.loads((INPUTS / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file_gives_its_findings(name):
    findings = leaklint.check([INPUTS / name], cache=False)
    assert [[f.code, f.location.cell, f.location.line] for f in findings] == EXPECTED[name]["findings"]


@pytest.mark.parametrize("name", EXPECTED)
def test_problems_and_leaking_fits_are_where_they_were_written(name):
    expected = EXPECTED[name]["findings"]
    program = parse(read(INPUTS / name))
    problems = [["LK001", p.location.cell, p.location.line] for p in program.problems]
    assert problems == [finding for finding in expected if finding[0] == "LK001"]
    fits = [[at.cell, at.line] for at in with_deep_stack(calls, program, "fit_transform")]
    if name != "no_leak_with_magics.ipynb":
        assert fits == [place for code, *place in expected if code != "LK001"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("python2_prints.py", "Python 2"),
        ("lfs_pointer.ipynb", "Git LFS"),
        ("merge_conflict.ipynb", "merge conflict"),
    ],
)
def test_the_cause_is_named(name, cause):
    (problem,) = parse(read(INPUTS / name)).problems
    assert problem.finding().code == "LK001"
    assert cause in problem.finding().message


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("header", "encoding"), [("#", "utf-8"), ("#", "utf-8-sig"), ("# coding: cp1252", "cp1252")]
)
def test_columns_count_characters_in_any_encoding(header, encoding, newline):
    data = f"{header}{newline}é = '€'; fit(){newline}".encode(encoding)
    assert places(parse(from_bytes(data, SCRIPT))) == [(2, 10)]


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b"a\nb\nc = '\xe9'\n", 3, "not valid utf-8"),
        (b"c = '\xe9'\n", 1, "cannot be decoded"),
        (b"# coding: klingon\n", 1, "klingon"),
        (b"# coding: hex\n", 1, "cannot be decoded"),
        ("a = 1".encode("utf-16"), 1, "UTF-16"),
    ],
)
def test_a_script_that_python_cannot_decode(data, line, cause):
    (problem,) = from_bytes(data, SCRIPT).problems
    assert (problem.location.line, cause in problem.message) == (line, True)


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + notebook_bytes("a\nfit()"),
        notebook_bytes("a\nfit()").decode().encode("utf-16"),
        notebook_bytes(["a\r\n", "fit()"]),
        notebook_bytes("'\ud83d'\nfit()"),
        notebook_bytes("a\nfit()").replace(b": 4", b": NaN"),
    ],
)
def test_notebooks_from_other_writers(data):
    assert places(parse(from_bytes(data, NOTEBOOK))) == [(2, 1)]


@pytest.mark.parametrize(
    "data",
    [b"[]", b"{}", b'{"cells": 3}', b'{"cells": [', b"\xe9{}", b"[" * 200_000, b"<html>"],
    ids=range(7),
)
def test_what_is_no_notebook_is_not_clean(data):
    source = from_bytes(data, NOTEBOOK)
    assert (len(source.problems), source.cells) == (1, ())


def test_a_malformed_cell_costs_only_itself():
    content = notebook(None, [1], "fit()")
    content["cells"][:0] = ["junk", {"cell_type": "Code", "source": "fit()"}]
    program = parse(from_text(json.dumps(content), NOTEBOOK))
    assert [problem.location.cell for problem in program.problems] == [1, 2, 3, 4]
    assert [at.cell for at in calls(program)] == [5]


def test_cells_can_have_a_language_of_their_own():
    content = notebook("SELECT a FROM b", "SELECT c FROM d", "fit()")
    content["cells"][1]["metadata"] = {"language": "sql"}
    content["cells"][0]["metadata"] = {"vscode": {"languageId": "sql"}}
    assert places(parse(from_text(json.dumps(content), NOTEBOOK))) == [(1, 1)]

    scala = {"application/vnd.databricks.v1+notebook": {"language": "scala"}}
    content = notebook("val a = 1", "%python\nfit()", metadata=scala)
    assert places(parse(from_text(json.dumps(content), NOTEBOOK))) == [(2, 1)]
