"""Works out where nodes are, one statement at a time and only on demand.

LibCST's `PositionProvider` costs three times the parse. Here a walk over the statements alone pairs each with
its logical line, and the tokens of just that statement are then matched against the text.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import libcst as cst

from leaklint.sources import scanning

Span = tuple[int, int]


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
                    self._spans.update(_Ruler(self.code, start).measure(clause))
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


class _EndOfClause(Exception):
    pass


class _Ruler:
    """Stands in for LibCST's code generator, and finds each token in the code instead of printing it."""

    default_indent = default_newline = ""

    def __init__(self, code: str, start: int) -> None:
        self._code = code
        self._start = self._position = start
        self._tokens: list[Span] = []
        self._open: list[tuple[cst.CSTNode, int]] = []
        self._spans: dict[int, Span] = {}

    def measure(self, clause: cst.CSTNode) -> dict[int, Span]:
        self._clause = clause
        with suppress(_EndOfClause):
            clause._codegen(self)  # type: ignore[arg-type]
        # Out of its place, an `elif` prints itself as `if`.
        start = self._tokens[0][0]
        if isinstance(clause, cst.If) and self._code.endswith("el", self._start, start):
            start -= len("el")
        elif decorators := getattr(clause, "decorators", None):
            start = next(begin for begin, _ in self._tokens if begin >= self._spans[id(decorators[-1])][1])
        self._spans[id(clause)] = start, self._tokens[-1][1]
        return self._spans

    def add_token(self, token: str) -> None:
        if token and (token := token.strip()) and (self._tokens or token[0] != "#"):
            start = self._code.find(token, self._position)
            if start >= 0:
                self._position = start + len(token)
                if type(self._open[-1][0]) not in (cst.Comment, cst.SimpleWhitespace):
                    self._tokens.append((start, self._position))

    def before_codegen(self, node: cst.CSTNode) -> None:
        if type(node) in (cst.IndentedBlock, cst.MatchCase) and node is not self._clause:
            raise _EndOfClause
        self._open.append((node, len(self._tokens)))

    def after_codegen(self, node: cst.CSTNode) -> None:
        self.__exit__()
        if type(node) is cst.SimpleStatementSuite:
            raise _EndOfClause

    def record_syntactic_position(self, node: cst.CSTNode, **_: object) -> "_Ruler":
        """LibCST opens this around a node without its parentheses. It closes first, so its span is kept."""
        self._open.append((node, len(self._tokens)))
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        node, first = self._open.pop()
        if first < len(self._tokens) and id(node) not in self._spans:
            self._spans[id(node)] = self._tokens[first][0], self._tokens[-1][1]

    def add_indent_tokens(self) -> None:
        pass

    def increase_indent(self, indent: str) -> None:
        pass
