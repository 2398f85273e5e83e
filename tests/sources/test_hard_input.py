"""Input that could hang the process, kill it or fill its memory."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from reading_helpers import NOTEBOOK, calls, notebook, places

from leaklint.sources import limits
from leaklint.sources.reading import from_cells, read
from leaklint.syntax import parse

NEARLY = limits.CHAIN_LENGTH - 10
CASES = {
    "huge sum": ("a = " + "+".join("b" * 200_000), "300,000 tokens"),
    "long sum": ("a = " + "+".join("b" * 20_000), "10,000 chained"),
    "sum in an f-string": ("a = f'{" + "+".join("b" * 20_000) + "}'", "10,000 chained"),
    "sums within sums": ("a = " + "(" * 20 + "b" + ("+b" * 1_000 + ")") * 20, "10,000 chained"),
    "calls": ("a" + "()" * 20_000, "10,000 chained"),
    "lambdas": ("lambda a, b: " * 20_000 + "c", "10,000 chained"),
    "strings": ("'a' " * 5_000, "3,000 adjacent strings"),
    "clauses": ("[a " + "for a in b " * 3_001 + "]", "3,000 `for` clauses"),
    "brackets": ("(" * 5_000 + ")" * 5_000, "200 nested brackets"),
    "brackets among strings": ("(')'," * 5_000 + ")" * 5_000, "200 nested brackets"),
    "blocks": ("".join(" " * depth + "if a:\n" for depth in range(101)) + " " * 101 + "b", "100 levels"),
    "elifs": ("if a: b\n" + "elif a: b\n" * 2_001, "2,000 `elif`"),
    "size": ("#" * (limits.CODE_SIZE + 1), "2,000,000 bytes"),
    "allowed sum": ("a = " + "+".join("b" * NEARLY), None),
    "allowed subscripts": ("a" + "[0]" * NEARLY, None),
    "allowed brackets": ("[" * 200 + "]" * 200, None),
    "allowed elifs": ("if a: b\n" + "elif a: b\n" * 2_000, None),
    "allowed branches": ("if a: b\nelif c: d\n" * 3_000, None),
    "allowed list": ("[" + "-1.5, " * 12_000 + "]", None),
    "allowed text": ("'" + "(a+" * 200_000 + "'", None),
}
PARSE_UNDER_A_CAP = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))
from leaklint import process
from leaklint.sources.reading import read
from leaklint.syntax import parse, with_deep_stack
process.claim()
results = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    program = parse(read(path))
    lines = [with_deep_stack(b.locate_statement, b.body[-1]).line for b in program.blocks]
    results[path.stem] = [problem.message for problem in program.problems], lines
print(json.dumps(results))
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on address space")
    folder = tmp_path_factory.mktemp("hard")
    for name, (text, _) in CASES.items():
        (folder / f"{name}.py").write_text(text)
    images = notebook(*["plot()"] * 100)
    for cell in images["cells"]:
        cell["outputs"] = [{"data": {"image/png": "A" * 1_000_000}}]
    (folder / "images.ipynb").write_text(json.dumps(images))
    command = [sys.executable, "-c", PARSE_UNDER_A_CAP, folder]
    output = subprocess.check_output(command, cwd=Path(__file__).parents[2])
    (folder / "images.ipynb").unlink()
    return json.loads(output)


@pytest.mark.parametrize("name", CASES)
def test_code_is_parsed_or_the_limit_is_named(results, name):
    messages, lines = results[name]
    if limit := CASES[name][1]:
        assert [limit in message for message in messages] == [True]
    else:
        assert (messages, len(lines)) == ([], 1)


def test_a_notebook_of_images(results):
    assert results["images"] == [[], [1] * 100]


@pytest.mark.parametrize(
    "huge", ["#" * (limits.CODE_SIZE + 1), "1," * limits.TOKENS, "(" * 300], ids=range(3)
)
def test_one_huge_cell_costs_only_itself(huge):
    program = parse(from_cells([huge, "fit()"], NOTEBOOK))
    assert [("limit" in problem.message, problem.location.cell) for problem in program.problems] == [
        (True, 1)
    ]
    assert [at.cell for at in calls(program)] == [2]


def test_cells_share_the_limit_on_tokens(monkeypatch):
    monkeypatch.setattr(limits, "TOKENS", 10)
    program = parse(from_cells(["fit()"] * 5, NOTEBOOK))
    assert [problem.location.cell for problem in program.problems] == [3]
    assert len(program.blocks) == 2


def test_an_oversized_notebook_is_not_read(tmp_path):
    path = tmp_path / "a.ipynb"
    with path.open("wb") as file:
        file.truncate(limits.NOTEBOOK_BYTES + 1)
    assert "250,000,000 bytes" in read(path).problems[0].message


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and links")
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: os.mkfifo(path), "not a regular file"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (lambda path: path.symlink_to("gone"), "No such file"),
        (lambda path: path.write_bytes(bytes(range(256))), "binary"),
    ],
)
def test_what_is_not_a_text_file(tmp_path, make, cause):
    make(tmp_path / "a.py")
    (problem,) = read(tmp_path / "a.py").problems
    assert cause in problem.message


def test_a_file_without_permission(tmp_path):
    path = tmp_path / "a.py"
    path.write_text("fit()")
    assert places(parse(read(path))) == [(1, 1)]
    path.chmod(0)
    if os.access(path, os.R_OK):
        pytest.skip("this user can read anything")
    assert "Permission denied" in read(path).problems[0].message
