"""Positions and syntax errors."""

import sys
from itertools import product

import libcst as cst
import pytest
from libcst.metadata import MetadataWrapper, PositionProvider
from reading_helpers import NOTEBOOK, calls, cell, nodes, places, script

from leaklint.sources.reading import from_cells
from leaklint.syntax import parse, with_deep_stack

EVERY_KIND = '''\
# fit(a)
import a.b as c; from . import (d,
    e)

@first(1)
# def fit
@second
async def fit(a, /, b: int = (1), *c, **d) -> "é":
    """fit(
    a)"""
    async with a as b, (c) as d:  # a
        await (  # b
            b
        )
    return [a for a in b if a]  # a

class A(B, metaclass=C): x = 1; y = 2
if a: b
elif (c):
\td = lambda e=1: e \\
  + 1
else: f(*a, k=-1)
for a in b:
    while not a: break
    else:
        del a[1:2, ...]
try:
    a = f"{b["("]!r:>{c}} {{ " 'd' rf'\\{e:#x}'
except (A, B) as e:
    raise C from e
else:
    a = f"{
        b  # it's
    }"
finally:
    assert a, {1: 2, **b}
match a:
    # first
    case [1, *b] if b: pass
    case {"k": C(d=1)}:
        type T[U] = list[U]
last(1)
'''


def test_positions_are_those_of_libcst():
    program = script(EVERY_KIND)
    (block,) = program.blocks
    ranges = MetadataWrapper(block.module, unsafe_skip_copy=True).resolve(PositionProvider)
    kinds = (cst.BaseExpression, cst.Arg, cst.BaseSmallStatement, cst.SimpleStatementLine)
    compared = [(node, statement) for _, node, statement in nodes(program) if isinstance(node, kinds)]
    assert len(compared) > 100
    for node, statement in reversed(compared):
        start, end = ranges[node].start, ranges[node].end
        assert block.locate(node, statement)[2:] == (start.line, start.column + 1, end.line, end.column + 1)


def test_a_compound_statement_is_located_by_its_header():
    headers = []
    for block, node, _ in nodes(script(EVERY_KIND)):
        if isinstance(node, cst.FunctionDef | cst.If | cst.Try | cst.With | cst.Match):
            at = block.locate_statement(node)
            headers.append(block.excerpt(at)[at.column - 1 : at.end_column - 1])
    assert headers == [
        'async def fit(a, /, b: int = (1), *c, **d) -> "é":',
        "async with a as b, (c) as d:",
        "if a: b",
        "elif (c):",
        "try:",
        "match a:",
    ]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("a = b if c else(d if e else fit())", (1, 29)),
        ("def f():\n    return(a if b else c)if d else.5+fit()", (2, 38)),
        ("a\n\\\nfit()", (3, 1)),
        ("try: a\nexcept A : fit()", (2, 12)),
        ("def f():\n    for a in b:\n\t    fit()\n    c", (3, 6)),
        ("if a:\n \tif b:\n\t\t\t'''\n\t'''\n\\\n \tfit()", (6, 3)),
        ("a\n\f\n\ffit()", (3, 2)),
    ],
)
def test_valid_layouts_that_libcst_refuses_or_reprints(text, place):
    assert places(script(text)) == [place]


def test_cells_with_the_same_text_keep_their_own_places():
    program = parse(from_cells(["fit()", "fit()", "  fit()"], NOTEBOOK))
    assert [(at.cell, at.column) for at in calls(program)] == [(1, 1), (2, 1), (3, 3)]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a\nb = 'c\nd\n", 2, "closing quote"),
        ("a\nb = 1 +\n\n# c\nd\n", 2, "expected an expression"),
        ("a\nb = (1\n\n\n", 2, "syntax error"),
        ("if a:\n    b\n  c\n", 3, "unindent"),
        ("a\nb = 'c' b'd'\n", 2, "bytes"),
        ("a\nb\xa0", 2, "U+00A0"),
        ("a\nb =\xa01\n", 2, "U+00A0"),
        ("a\n<<<<<<< HEAD\nb\n=======\n", 2, "merge conflict"),
        ("a\nif b: print 'c'\n", 2, "Python 2"),
        ("a\nb = 10L\n", 2, "Python 2"),
        ("a\nraise B, 'c'\n", 2, "Python 2"),
        ("if a:\n\tb\n        c\nprint d\n", 3, "Python 2"),
        ("'''\nprint a\n'''\nb c\n", 4, "syntax error"),
    ],
)
def test_errors_are_on_their_line_and_name_the_cause(text, line, cause):
    (problem,) = script(text).problems
    assert (problem.location.line, problem.excerpt) == (line, text.split("\n")[line - 1])
    assert cause in problem.message


def test_an_error_under_a_magic_has_its_written_column():
    (problem,) = cell("  a\n  %time b = = 1").problems
    assert problem.location[1:4] == (1, 2, 13)


def test_a_deep_stack_is_lent_and_taken_back():
    def depth(levels):
        return levels and 1 + max(map(depth, [levels - 1]))

    limit = sys.getrecursionlimit()
    assert with_deep_stack(with_deep_stack, depth, 10_000) == 10_000
    with pytest.raises(RecursionError):
        with_deep_stack(depth, 10**7)
    assert sys.getrecursionlimit() == limit


def test_tabs_and_spaces_are_accepted_whenever_python_accepts_them():
    indents = ["".join(each) for size in (1, 2, 3) for each in product(" \t", repeat=size)]
    valid = 0
    for outer, inner, back in product(indents, repeat=3):
        text = f"if a:\n{outer}if b:\n{inner}c\n{back}fit()"
        try:
            compile(text, "text", "exec")
        except SyntaxError:
            continue
        valid += 1
        assert places(script(text)) == [(4, len(back) + 1)]
    assert valid > 50
