"""The user's functions and classes."""

from collections.abc import Sequence

import libcst as cst

from leaklint.interpreter.assignments import last_name
from leaklint.interpreter.scopes import Scope
from leaklint.interpreter.state import Activation, Exit, Interpreter, evaluates, executes
from leaklint.libraries.learning.choosing import picked_under
from leaklint.values.objects import Class, Keywords, Routine
from leaklint.values.values import (
    FALSE,
    NONE,
    TRUE,
    Const,
    Dict,
    Items,
    Seq,
    Unknown,
    Value,
    Variable,
    join_all,
)

_DEEPEST_CALL = 40
_MOST_PLAIN_CALLS = 16


class Function(Routine):
    def __init__(self, it: Interpreter, node: cst.FunctionDef | cst.Lambda) -> None:
        self.it = it
        self.node = node
        self.calls = 0
        self.block = it.block
        self.statement = it.statement
        self.closure = (it.scope.parent or it.scope) if it.scope.is_class_body else it.scope
        self.of_class = it.scope.of_class
        self.name = node.name.value if isinstance(node, cst.FunctionDef) else "<lambda>"
        self.key = f"{it.block.path}:{self.of_class.name if self.of_class else ''}.{self.name}"
        if isinstance(node, cst.FunctionDef) and node.decorators:
            self.decorators = frozenset(last_name(item.decorator) for item in node.decorators)
        parameters = node.params
        self.positional = [*parameters.posonly_params, *parameters.params]
        self.parameters = [*self.positional, *parameters.kwonly_params]
        self.defaults = {p.name.value: it.evaluate(p.default) for p in self.parameters if p.default}

    def call(self, arguments: Sequence[Value], keywords: Keywords) -> Value:
        it = self.it
        self.calls += 1
        if (
            len(it.running) >= _DEEPEST_CALL
            or self in it.running
            or self._refuses(keywords)
            or self._is_not_worth_following([*arguments, *keywords.values()])
        ):
            return Unknown(Seq.of(*arguments).taints)
        if it.context.uncalled != self.key:
            it.called.add(self.key)
        activation = Activation(Seq(Items(()), loops=len(it.context.loops)))
        callers = (*it.context.callers, it.site())
        with it.elsewhere(self.block, self._scope(arguments, keywords), activation):
            it.context = it.context._replace(callers=callers)
            it.running.append(self)
            self._run(activation)
            it.running.pop()
        for changes in activation.left_early:
            it.heap.join([{}, changes])
        return activation.yielded if activation.is_generator else join_all(activation.returned or [NONE])

    def _refuses(self, keywords: Keywords) -> bool:
        """A call that does not fit the signature raises before the body runs."""
        if not keywords or self.node.params.star_kwarg or self.decorators:
            return False
        names = {parameter.name.value for parameter in self.parameters}
        return any(name.isidentifier() and name not in names for name in keywords)

    def _is_not_worth_following(self, given: Sequence[Value]) -> bool:
        """Whether it has been followed many times already, and is now given no data."""
        return self.calls > _MOST_PLAIN_CALLS and not Seq.of(*given).steps

    def _run(self, activation: Activation) -> None:
        it = self.it
        it.statement = self.statement
        if isinstance(self.node, cst.Lambda):
            activation.returned.append(it.evaluate(self.node.body))
        elif it.execute(self.node.body.body) is Exit.RAISE and not activation.returned:
            activation.returned.append(Unknown())

    def _scope(self, arguments: Sequence[Value], keywords: Keywords) -> Scope:
        scope = Scope(self.closure)
        scope.of_class = self.of_class
        given = {
            **keywords,
            **{p.name.value: value for p, value in zip(self.positional, arguments, strict=False)},
        }
        for parameter in self.parameters:
            name = parameter.name.value
            scope.variables[name] = Variable(
                given.pop(name, None) or self.defaults.get(name) or Unknown(name=name)
            )
        rest, named_rest = self.node.params.star_arg, self.node.params.star_kwarg
        if isinstance(rest, cst.Param):
            scope.variables[rest.name.value] = Variable(Seq.of(*arguments[len(self.positional) :]))
        if named_rest:
            scope.variables[named_rest.name.value] = Variable(Dict.of(given))
        return scope

    def unknown_flags(self) -> Keywords:
        """With no caller in sight, a default that is a flag or None says nothing of what is passed."""
        flags = (name for name, value in self.defaults.items() if isinstance(value, Const))
        return {name: Unknown(name=name) for name in flags if self.defaults[name] in (NONE, TRUE, FALSE)}


@executes(cst.FunctionDef)
def _define(it: Interpreter, node: cst.FunctionDef) -> None:
    function = Function(it, node)
    if "setter" not in function.decorators:
        it.bind(function.name, function)


@evaluates(cst.Lambda)
def _lambda(it: Interpreter, node: cst.Lambda) -> Value:
    return Function(it, node)


@executes(cst.Return)
def _return(it: Interpreter, node: cst.Return) -> Exit:
    value = it.evaluate(node.value) if node.value else NONE
    is_a_code = isinstance(value, Const) and value not in (NONE, TRUE, FALSE)
    it.activation.returned.append(picked_under(it.control_taints, value) if is_a_code else value)
    return Exit.RETURN


@executes(cst.ClassDef)
def _define_class(it: Interpreter, node: cst.ClassDef) -> None:
    defined = Class(node.name.value, [it.evaluate(base.value) for base in node.bases])
    scope = Scope(it.scope, defined.members)
    scope.of_class = defined
    with it.elsewhere(it.block, scope, Activation()):
        it.execute(node.body.body)
    it.bind(defined.name, defined)
