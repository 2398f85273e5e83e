import ast
import sysconfig
from pathlib import Path

import pytest

from leaklint.sources.imports import Import, outline
from leaklint.sources.reading import from_cells, from_text, read


def scan(text):
    return outline(from_text(text, Path("script.py")))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import a, b.c as d", [Import("a"), Import("b.c")]),
        ("from a.b import c as d, e  # f, g", [Import("a.b", 0, ("c", "e"))]),
        ("from .. import a", [Import("", 2, ("a",))]),
        ("from .a import*", [Import("a", 1, ("*",))]),
        ("from.import a", [Import("", 1, ("a",))]),
        ("from a import (\n    b,  # (see c)\n    d,\n)", [Import("a", 0, ("b", "d"))]),
        ("from a \\\n    import b, \\\n    c", [Import("a", 0, ("b", "c"))]),
        ("x = 1  # C:\\\nimport a", [Import("a")]),
        ("x = '#'; import a; from b import c", [Import("a"), Import("b", 0, ("c",))]),
        ("try: import a\nexcept ImportError: from b import a", [Import("a"), Import("b", 0, ("a",))]),
        ("def f():\n\timport données", [Import("données")]),
        ("# import a\n# old: import b\nreimport = important", []),
    ],
)
def test_statements(text, expected):
    assert list(scan(text).imports) == expected


def test_an_open_bracket_does_not_hide_the_next_cell():
    source = from_cells(["from a import (b,", "%%time\nimport c"], Path("a.ipynb"))
    assert Import("c") in outline(source).imports


def test_an_import_in_an_exported_magic():
    assert Import("a") in scan("get_ipython().run_cell_magic('time', '', 'x = 1\\nimport a\\n')").imports


def test_modules_that_a_statement_may_load():
    assert Import("a.b", 0, ("c", "*")).modules() == ["a", "a.b", "a.b.c"]
    assert Import("", 1, ("c",)).modules() == ["", "c"]


def test_search_paths():
    text = "sys.path.append('../lib')\nsys.path.insert(0, os.path.join(dirname(__file__), '..', 'tools'))"
    assert scan(text).search_paths == ("../lib", "../tools")


@pytest.mark.parametrize("package", ["asyncio", "email", "importlib", "multiprocessing"])
def test_no_import_that_python_sees_is_missed(package):
    expected, found = set(), set()
    for path in Path(sysconfig.get_path("stdlib"), package).rglob("*.py"):
        found |= {(path, statement) for statement in outline(read(path)).imports}
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                expected |= {(path, Import(alias.name)) for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                expected.add((path, Import(node.module or "", node.level, tuple(a.name for a in node.names))))
    assert expected
    assert expected - found == set()
