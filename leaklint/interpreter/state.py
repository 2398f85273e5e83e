"""The interpreter's state, and its dispatch on the type of a node."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, TypeVar

import libcst as cst

from leaklint.interpreter.scopes import Scope
from leaklint.interpreter.sites import CodeSite
from leaklint.libraries.catalogue import Catalogue
from leaklint.libraries.dispatch import Dispatcher
from leaklint.sources.project import Project
from leaklint.sources.source import Problem
from leaklint.syntax import Block
from leaklint.values.heap import Changes
from leaklint.values.objects import Namespace, Routine
from leaklint.values.values import Seq, Unknown, Value

STEP_BUDGET = 150_000
_WHOLE_STATEMENTS = frozenset({cst.SimpleStatementLine, *cst.BaseCompoundStatement.__subclasses__()})


class OutOfSteps(Exception):
    pass


class Exit(Enum):
    """How a statement ends, other than by going on to the next."""

    JUMP = auto()
    RETURN = auto()
    RAISE = auto()


@dataclass
class Activation:
    """One call of a function."""

    yielded: Seq = field(default_factory=Seq.of)
    is_generator: bool = False
    returned: list[Value] = field(default_factory=list)
    left_early: list[Changes] = field(default_factory=list)
    """What the branches that returned had changed."""


Evaluator = Callable[["Interpreter", Any], Value]
Executor = Callable[["Interpreter", Any], Exit | None]
_EVALUATORS: dict[type, Evaluator] = {}
_EXECUTORS: dict[type, Executor] = {}
F = TypeVar("F", bound=Callable[..., Any])


def _registrar(table: dict[type, Any], kinds: Sequence[type]) -> Callable[[F], F]:
    def register(function: F) -> F:
        table.update(dict.fromkeys(kinds, function))
        return function

    return register


def evaluates(*kinds: type) -> Callable[[F], F]:
    return _registrar(_EVALUATORS, kinds)


def executes(*kinds: type) -> Callable[[F], F]:
    return _registrar(_EXECUTORS, kinds)


class Interpreter(Dispatcher):
    block: Block
    statement: cst.CSTNode
    node: cst.CSTNode

    def __init__(self, project: Project, catalogue: Catalogue, block: Block) -> None:
        super().__init__(catalogue)
        self.project = project
        self.block = block
        self.statement = self.node = block.body[0]
        self.scope = Scope()
        self.activation = Activation()
        self.jumped: list[Changes] = []
        """What the branches that left the current pass of a loop had changed."""
        self.running: list[Routine] = []
        self.repeats = 1
        """How many times unrolled loops repeat the current statement."""
        self.steps_left = STEP_BUDGET
        self.modules: dict[Path, Namespace] = {}
        self.called: set[str] = set()
        self.problems: list[Problem] = []
        self.undefined: dict[str, Value] = {}

    def site(self) -> CodeSite:
        return CodeSite(self.block, self.statement, self.node)

    def begin(self, node: cst.CSTNode, *operands: Value) -> None:
        """Start an operation, whose operands have been evaluated."""
        self.node = node
        self.operands = operands
        self.current = None
        self.spend()

    def spend(self) -> None:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise OutOfSteps

    def evaluate(self, node: cst.CSTNode) -> Value:
        evaluator = _EVALUATORS.get(type(node))
        return evaluator(self, node) if evaluator else Unknown()

    def execute(self, body: Sequence[cst.CSTNode]) -> Exit | None:
        for statement in body:
            self.spend()
            kind = type(statement)
            if kind in _WHOLE_STATEMENTS:
                self.statement = statement
            if (executor := _EXECUTORS.get(kind)) and (ending := executor(self, statement)):
                return ending
        return None

    def bind(self, name: str, value: Value) -> None:
        self.heap.set(self.scope.variable(name), value)

    @contextmanager
    def elsewhere(self, block: Block, scope: Scope, activation: Activation) -> Iterator[None]:
        """Run other code, and then go on with the current operation."""
        place = self.block, self.statement, self.node, self.scope, self.activation
        operation = self.operands, self.current, self.context
        self.block, self.scope, self.activation = block, scope, activation
        try:
            yield
        finally:
            self.block, self.statement, self.node, self.scope, self.activation = place
            self.operands, self.current, self.context = operation
