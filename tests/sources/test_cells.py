"""The cell reader, against IPython's own and beyond it."""

import ast
import re
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from reading_helpers import NOTEBOOK, calls, cell, places
from traitlets.config import Config

from leaklint.sources import magics
from leaklint.sources.cells import read_cell
from leaklint.sources.reading import from_cells

STATEMENTS = [
    "a = fit(1)",
    "a = fit(1)  # why?",
    "a = b % c",
    "a %= 2",
    "a != b",
    "a = (b\n% c\n)",
    "a = (b\n!= c)",
    "a = f(b\n, c\n/ d)",
    "a = b \\\n% c",
    "a = 'x = !ls'",
    "a = 'what?'",
    'a = """\n%time b\n!ls\nwhy?\n"""',
    "a = f'{b!r:>{c}} = %d ({{'",
    "a = f'''{b:#x}\n!ls'''",
    "# !ls (",
    "# a = %time fit()",
    "",
    "%matplotlib inline",
    "%config A.b = 'c'",
    "%env A=%b",
    "!ls -l",
    "!!ls",
    "!echo don't",
    "!pip install a \\\n  b",
    "a = !ls",
    "a, b = !ls; pwd",
    "a['k='] = !ls",
    "a=%pwd",
    "a?",
    "a.b??",
    "?a",
    "??a.b",
    "np.*load*?",
    "%time?",
    "a[0]?",
    ",f a b",
    ";f a b",
    "/f a b",
    "%time a = fit(1)",
    "%time fit(1)",
    "a = %time fit(1)",
    "if a:\n    !ls",
    "for a in b:\n    %time fit(a)\nelse:\n    c = !ls",
    "def f():\n    %cd a\n    return 1",
]
BROKEN = ["a = = 1", "for a in b", "f()?", "if a: !ls", "a = $b", "pip install a\nimport a", "a\n  b"]
DRESSES = [
    lambda text: text,
    lambda text: "\n\n" + text,
    lambda text: "%%time\n" + text,
    lambda text: "\n%%capture\n" + text,
    lambda text: "  " + text.replace("\n", "\n  "),
    lambda text: "In [1]: " + text.replace("\n", "\n   ...: "),
    lambda text: ">>> " + text.replace("\n", "\n... "),
]


class WithoutShell(ast.NodeTransformer):
    """Reduces both translations to the Python that runs in the user's namespace."""

    def visit_Expr(self, node):
        match node.value:
            case ast.Call(func=ast.Attribute(attr="run_cell_magic"), args=[_, _, body]):
                return ipython_tree(body.value).body
            case ast.Call(func=ast.Attribute(attr="run_line_magic"), args=[ast.Constant("time"), code]):
                return ipython_tree(code.value).body
        is_autocall = re.fullmatch(r"f\((a, b|'a', 'b'|'a b')\)", ast.unparse(node))
        return (
            ast.Pass()
            if is_autocall or ast.unparse(node).startswith("get_ipython()")
            else self.generic_visit(node)
        )

    def visit_Call(self, node):
        match node:
            case ast.Call(func=ast.Attribute(attr="run_line_magic"), args=[ast.Constant("time"), code]):
                return ast.parse(code.value, mode="eval").body
            case ast.Call(func=ast.Attribute(value=ast.Call(func=ast.Name("get_ipython")) as shell)):
                return shell
        return self.generic_visit(node)


def ipython_tree(text):
    with warnings.catch_warnings(action="ignore"):
        return WithoutShell().visit(ast.parse(TransformerManager().transform_cell(text)))


def assert_agrees_with_ipython(text):
    (section,) = read_cell(text)
    assert ast.dump(ast.parse(section.code)) == ast.dump(ipython_tree(text))
    assert section.code.count("\n") == text.count("\n")


@pytest.mark.parametrize("statement", STATEMENTS)
def test_each_form_is_read_as_ipython_reads_it(statement):
    for dress in DRESSES:
        assert_agrees_with_ipython(dress(f"first = 1\n{statement}\nlast = 2"))
    assert_agrees_with_ipython(statement)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(STATEMENTS), max_size=6), st.sampled_from(DRESSES))
def test_mixtures_are_read_as_ipython_reads_them(statements, dress):
    assert_agrees_with_ipython(dress("\n".join(["first = 1", *statements])))


@pytest.mark.parametrize("text", BROKEN)
def test_what_ipython_refuses_is_a_problem(text):
    with pytest.raises(SyntaxError):
        ipython_tree(text)
    assert len(cell(text).problems) == 1


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    config = Config({"HistoryManager": {"enabled": False}})
    return InteractiveShell(config=config, ipython_dir=str(tmp_path_factory.mktemp("ipython")))


@pytest.mark.parametrize(
    "text",
    [
        "pip install a",
        "%%capture\npip install a",
        "cd ../a",
        "ls -l",
        "env A=1",
        "run a.txt",
        "run = 1",
        "time, a = b",
        "dog a",
    ],
)
def test_automagics_are_those_of_ipython(shell, text):
    is_magic = "run_line_magic" in shell.transform_cell(text)
    assert (read_cell(text)[0].code == "pass") == is_magic


def test_every_magic_of_ipython_is_known(shell):
    known = shell.magics_manager.lsmagic()
    assert set(known["line"]) <= magics.AUTOMAGICS
    assert set(known["cell"]) - {"code_wrap"} <= magics.FOREIGN_CELLS | magics.RUN_PYTHON.keys()


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("%time a = fit()", (1, 11)),
        ("a = %time fit()", (1, 11)),
        ("time fit()", (1, 6)),
        ("%time --no-raise-error fit()", (1, 24)),
        ("%timeit -n 3 -r2 -q fit()", (1, 21)),
        ("%prun -s cumulative fit()", (1, 21)),
        ("%time a = fit(1,\n  2)", (1, 11)),
        ("if a:\n    %time fit()", (2, 11)),
        ("\n  %%time\n  a = fit()", (3, 7)),
        ("%%time\n  a = fit()", (2, 7)),
        ("%%capture\n%%time\nfit()", (3, 1)),
        ("#@title Train\n%%time\nfit()", (3, 1)),
        ("%%timeit\na = fit()", (2, 5)),
        ("%%in_house_profiler -v\nfit()", (2, 1)),
        ("%python\nfit()", (2, 1)),
        ("%sql SELECT 1\nfit()", (2, 1)),
        (">>> if a:\n...     fit()", (2, 9)),
        ("In [12]: fit()", (1, 10)),
        ('a = f"{b["("]}"\n!ls\nfit()', (3, 1)),
        ('def f():\n    """\n    >>> fit(\n    """\n    fit()', (5, 5)),
    ],
)
def test_code_keeps_its_line_and_column(text, place):
    assert places(cell(text)) == [place]


@pytest.mark.parametrize(
    "text",
    [
        "%%bash\nfit()",
        "# @title Serve\n%%writefile a.py\nfit()",
        "%%time\n%%sql\nfit()",
        "%%unheard_of\nSELECT fit() FROM a",
        "%sql\nfit()",
        "%sql SELECT a,\n fit() FROM b",
        "%md # Title\nfit()",
        "%scala\nval a = fit()",
        "!echo fit()",
        "%time !fit()",
    ],
)
def test_other_languages_are_passed_over(text):
    assert places(cell(text)) == []


@pytest.mark.parametrize("text", ["%timeit a = fit()", "%%timeit -n 1\na = fit()"])
def test_timeit_keeps_no_variables(text):
    program = cell(text)
    assert len(calls(program)) == 1
    assert [type(statement).__name__ for statement in program.blocks[0].body] == ["FunctionDef"]


def test_run_brings_in_the_names_of_a_script():
    assert from_cells(["%run -i lib/prepare.py"], NOTEBOOK).cells[0].code == "from lib.prepare import *"


@pytest.mark.parametrize(
    ("text", "shown"), [("a", True), ("%%time\na", True), ("a;", False), ("%%capture\na", False)]
)
def test_whether_the_last_value_is_shown(text, shown):
    assert cell(text).blocks[0].displays_last == shown


@pytest.mark.parametrize(
    ("text", "verbatim"), [("  fit()", True), ("%%time\nfit()", True), (">>> fit()", False)]
)
def test_only_plain_lines_are_safe_to_edit(text, verbatim):
    program = cell(text)
    assert program.blocks[0].is_verbatim(*calls(program)) == verbatim
