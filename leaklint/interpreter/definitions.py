"""In a long module, a function or class is parsed and defined when it is first used."""

from collections.abc import Callable, Sequence
from functools import cached_property

import libcst as cst

from leaklint.flow.steps import Context
from leaklint.interpreter.state import Activation, Interpreter
from leaklint.syntax import DeferredBody, Piece
from leaklint.values.base import Value
from leaklint.values.heap import Branch
from leaklint.values.hooks import External
from leaklint.values.objects import Namespace, Routine
from leaklint.values.unknown import Unknown


class Deferred(Value):
    """A definition or an imported name, which is not looked into until it is used."""

    def __init__(self, find: Callable[[], Value]) -> None:
        self._find = find
        self.is_pending = False

    @cached_property
    def _found(self) -> Value:
        self.is_pending = True
        try:
            return self._find().resolved
        finally:
            self.is_pending = False

    @property
    def resolved(self) -> Value:
        return Unknown() if self.is_pending else self._found.resolved


def run_definitions(it: Interpreter, body: Sequence[cst.CSTNode]) -> None:
    """Run the body of a module or a class. A statement that raises does not stop the next."""
    if not isinstance(body, DeferredBody):
        for statement in body:
            it.execute([statement])
        return
    for piece in body.pieces:
        if _can_wait(it, piece):
            it.bind(piece.extent.name, definition := _deferred(it, piece))
            if it.block.path == it.entry_path:
                it.deferred.append((it.scope, piece.extent.name, definition))
        elif piece.extent.decorators:
            _define_and_watch(it, piece)
        else:
            run_definitions(it, piece.statements)


def _can_wait(it: Interpreter, piece: Piece) -> bool:
    """Not if it replaces a name, reads a variable as in `def f(data=df)`, or may be put in a registry."""
    extent, variables = piece.extent, it.scope.variables
    if not extent.name or extent.name in variables:
        return False
    read = (variables[name].value for name in extent.reads if name in variables)
    return all(isinstance(value, Deferred | External | Namespace | Routine) for value in read) and (
        it.scope.is_class_body or it.plain_decorators.issuperset(extent.decorators)
    )


def _define_and_watch(it: Interpreter, piece: Piece) -> None:
    """Decorators that changed nothing this time are taken to change nothing when they are used again."""
    variable = it.scope.variable(piece.extent.name)
    with it.heap.speculate() as changes:
        it.execute(piece.statements)
    it.heap.join([Branch(changes)])
    if changes.keys() <= {variable}:
        it.plain_decorators.update(piece.extent.decorators)


def _deferred(it: Interpreter, piece: Piece) -> Deferred:
    block, scope = it.block, it.scope

    def define() -> Value:
        variable = scope.variable(piece.extent.name)
        bound, running, it.running = variable.value, it.running, []
        try:
            with it.elsewhere(block, scope, Activation()), it.heap.commit():
                it.context = Context()
                it.execute(piece.statements)
            return variable.value or Unknown()
        finally:
            variable.value, it.running = bound, running

    return Deferred(define)
