"""Cuts a long module at its definitions, so that each is parsed only when it is needed.

Python's own parser finds the cuts and shows that the text is valid, in a sixth of LibCST's time.
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from leaklint.sources.validity import python_tree

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Extent(NamedTuple):
    """Whole lines that hold one definition, or else the other statements between two."""

    start: int
    end: int
    name: str = ""
    decorators: tuple[str, ...] = ()
    """Each without its arguments."""
    reads: frozenset[str] = frozenset()
    """The names that it looks up when it is defined, and not only when it is called."""
    members: tuple["Extent", ...] = ()
    """The body of a class."""


def cut(code: str) -> tuple[Extent, ...]:
    """Nothing if the running Python rejects the code. LibCST knows newer syntax, and words the errors."""
    if (module := python_tree(code)) is None:
        return ()
    line_ends = [0, *accumulate(len(line) + 1 for line in code.split("\n"))]
    return tuple(_extents(module.body, 0, line_ends))


def _extents(body: Sequence[ast.stmt], start: int, line_ends: Sequence[int]) -> Iterator[Extent]:
    end = start
    for statement in body:
        if isinstance(statement, _Definition):
            if start < end:
                yield Extent(start, end)
            start = line_ends[statement.end_lineno or 0]
            yield _definition(statement, end, start, line_ends)
        end = line_ends[statement.end_lineno or 0]
    if start < end:
        yield Extent(start, end)


def _definition(node: _Definition, start: int, end: int, line_ends: Sequence[int]) -> Extent:
    decorators = tuple(ast.unparse(getattr(each, "func", each)) for each in node.decorator_list)
    if not isinstance(node, ast.ClassDef):
        defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        return Extent(start, end, node.name, decorators, _names_in([*node.decorator_list, *defaults]))
    members: tuple[Extent, ...] = ()
    first = node.body[0]
    # A body that is on the line of the header has no definitions.
    if any(isinstance(each, _Definition) for each in node.body):
        first_line = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
        members = tuple(_extents(node.body, line_ends[first_line - 1], line_ends))
    others = [each for each in node.body if not isinstance(each, _Definition)]
    reads = _names_in([*node.decorator_list, *node.bases, *others]).union(*(each.reads for each in members))
    return Extent(start, end, node.name, decorators, reads, members)


def _names_in(nodes: Sequence[ast.AST]) -> frozenset[str]:
    walked = (each for node in nodes if not isinstance(node, ast.Constant) for each in ast.walk(node))
    return frozenset(each.id for each in walked if isinstance(each, ast.Name))
