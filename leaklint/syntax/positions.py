"""Works out where nodes are, one statement at a time and only on demand.

LibCST's `PositionProvider` costs three times the parse. Here a walk over the statements alone pairs each with
its logical line, and the tokens of just that statement are then matched against the text.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import libcst as cst

from leaklint.sources import scanning
from leaklint.syntax.libcst_internals import Ruler, Span


class Tree:
    """A module and the code that it was parsed from. Spans are offsets into that code."""

    def __init__(self, code: str, module: cst.Module) -> None:
        self.code = code
        self.module = module
        self._spans: dict[int, Span] = {}

    def span(self, node: cst.CSTNode, statement: cst.CSTNode) -> Span:
        if id(node) not in self._spans:
            first = self._order.get(id(node), self._order.get(id(statement), 0))
            # The node is in its statement's first line, unless it is in a later clause such as `except`.
            for index in chain(range(first, len(self._clauses)), range(first)):
                clause, start = self._clauses[index]
                if id(clause) not in self._spans:
                    self._spans.update(Ruler(self.code, start).measure(clause))
                if id(node) in self._spans:
                    break
        return self._spans[id(node)]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.code.split("\n"))]

    @cached_property
    def _clauses(self) -> list[tuple[cst.CSTNode, int]]:
        """Each simple statement and each clause of a compound one, with the offset at which it starts."""
        starts = (start for start, _ in scanning.statements(self.code))
        clauses = []
        for clause in _in_written_order(self.module.body):
            clauses.append((clause, next(starts)))
            for _ in getattr(clause, "decorators", ()):
                next(starts)
        return clauses

    @cached_property
    def _order(self) -> dict[int, int]:
        return {id(clause): index for index, (clause, _) in enumerate(self._clauses)}


def _in_written_order(body: Sequence[cst.CSTNode]) -> Iterator[cst.CSTNode]:
    pending: list[Any] = list(reversed(body))
    while pending:
        clause = pending.pop()
        yield clause
        if type(clause) is cst.Match:
            pending += reversed(clause.cases)
        elif type(clause) is not cst.SimpleStatementLine:
            pending += filter(None, (getattr(clause, "finalbody", None), getattr(clause, "orelse", None)))
            pending += reversed(getattr(clause, "handlers", ()))
            if type(clause.body) is cst.IndentedBlock:
                pending += reversed(clause.body.body)
