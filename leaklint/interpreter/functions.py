"""The user's functions."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

import libcst as cst

from leaklint.flow import limits
from leaklint.flow.gaps import Gap, Reason
from leaklint.interpreter.allowances import holds_data
from leaklint.interpreter.choices import picked_under
from leaklint.interpreter.repeats import Repeat, hides_data, signature
from leaklint.interpreter.scopes import Scope
from leaklint.interpreter.sites import CodeSite
from leaklint.interpreter.state import Activation, Exit, Interpreter, evaluates, executes
from leaklint.values.base import FALSE, NONE, TRUE, Const, Keywords, Option, Value
from leaklint.values.dictionaries import Dict
from leaklint.values.hooks import External
from leaklint.values.joining import Variable, join_options
from leaklint.values.machine import Machine
from leaklint.values.objects import Bound, Instance, Routine
from leaklint.values.sequences import Seq
from leaklint.values.unknown import Unknown
from leaklint.values.unknown_calls import unknown_call


class Function(Routine):
    def __init__(self, it: Interpreter, node: cst.FunctionDef | cst.Lambda) -> None:
        self.it = it
        self.node = node
        self._repeats: dict[Hashable, Repeat] = defaultdict(Repeat)
        self.block = it.block
        self.statement = it.statement
        self.closure = (it.scope.parent or it.scope) if it.scope.is_class_body else it.scope
        self.of_class = it.scope.of_class
        self.name = node.name.value if isinstance(node, cst.FunctionDef) else "<lambda>"
        self.key = f"{it.block.path}:{self.of_class.name if self.of_class else ''}.{self.name}"
        self.outermost: str = self.of_class.name if self.of_class else self.name
        """The top-level definition that it is written in."""
        if it.running and isinstance(around := it.running[-1], Function) and around.block is self.block:
            self.outermost = around.outermost
        self._is_long = False
        self.was_refused = False
        """Whether a call did not fit its signature."""
        self.is_wrapped = False
        """Whether a decorator that is not understood may change its arguments."""
        parameters = node.params
        self.positional = [*parameters.posonly_params, *parameters.params]
        self.parameters = [*self.positional, *parameters.kwonly_params]
        self.defaults = {p.name.value: it.evaluate(p.default) for p in self.parameters if p.default}

    def get_attribute(self, machine: Machine, name: str) -> Value:
        if name == "__signature__":
            return Dict.of({p.name.value: self.defaults.get(p.name.value, NONE) for p in self.parameters})
        return Const(self.name) if name == "__name__" else super().get_attribute(machine, name)

    def bound_to(self, instance: Value | None, owner: Value) -> Value:
        return Bound(self, [instance]) if instance else self

    def call(self, machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Value:
        it, given = self.it, [*arguments, *keywords.values()]
        if self._refuses(keywords):
            self.was_refused = True
            return it.unknown_call(given)
        if len(it.running) >= limits.CALL_DEPTH or self in it.running:
            limit = "recursion" if self in it.running else f"{limits.CALL_DEPTH} nested calls"
            return unknown_call(it, given, gap=it.gap(Reason.LIMIT, limit))
        repeat = self._repeats[signature(arguments, keywords)]
        if repeat.used >= 1 and not hides_data(given):
            return NONE if repeat.result is NONE else it.unknown(given, Reason.LIMIT)
        if self.is_helper and self._is_not_worth_following(given):
            return unknown_call(it, given, gap=it.gap(Reason.LIMIT, "the steps allowed for one call"))
        if it.context.uncalled != self.key and not self._starts_an_unused_subclass(arguments):
            it.called.add(self.key)
        steps_left = it.steps_left
        with it.allowances.calling(steps_left, is_helper=self.is_helper), repeat.watched(it):
            value = repeat.result = self._run(self._scope(arguments, keywords))
        self._is_long |= steps_left - it.steps_left > limits.HELPER_STEPS
        return value

    @cached_property
    def is_helper(self) -> bool:
        return self.it.allowances.is_helper(self.block.path, self.outermost)

    def _starts_an_unused_subclass(self, arguments: Sequence[Value]) -> bool:
        """`super().__init__(share=1)`, in a class that nothing makes, is not how the base class is used."""
        if self.name != "__init__" or not arguments or not isinstance(made := arguments[0], Instance):
            return False
        alone = self.it.context.uncalled or ""
        return alone.endswith(f":{made.of.name}.__init__")

    def _is_not_worth_following(self, given: Sequence[Value]) -> bool:
        it = self.it
        needs_data = self._is_long or it.allowances.is_in_large_library(self.block.path, self.outermost)
        return it.allowances.is_spent(it.steps_left, given) or (needs_data and not holds_data(given))

    def _run(self, scope: Scope) -> Value:
        it = self.it
        activation = Activation(it.context, self.node if isinstance(self.node, cst.FunctionDef) else None)
        callers = (*it.context.callers, it.site())
        with it.elsewhere(self.block, scope, activation):
            it.context = it.context._replace(callers=callers)
            it.statement = self.statement
            it.running.append(self)
            try:
                if isinstance(self.node, cst.Lambda):
                    _note_return(it, it.evaluate(self.node.body))
                elif it.execute(self.node.body.body) is None:
                    _note_return(it, NONE)
            finally:
                it.running.pop()
        for branch, _ in activation.left_early:  # its own variables are not read again
            for variable in scope.variables.values():
                if variable.born == scope.born:
                    branch.changes.pop(variable, None)
        it.rejoin(activation.left_early)
        return activation.yielded or join_options(activation.returned)

    def _refuses(self, keywords: Keywords) -> bool:
        """A call that does not fit the signature raises before the body runs."""
        if not keywords or self.node.params.star_kwarg or self.is_wrapped:
            return False
        names = {parameter.name.value for parameter in self.parameters}
        return any(name.isidentifier() and name not in names for name in keywords)

    def _scope(self, arguments: Sequence[Value], keywords: Keywords) -> Scope:
        scope = Scope(self.closure)
        scope.of_class = self.of_class
        given = {
            **keywords,
            **{p.name.value: value for p, value in zip(self.positional, arguments, strict=False)},
        }
        for parameter in self.parameters:
            name = parameter.name.value
            value = given.pop(name, None) or self.defaults.get(name) or self._unknown_argument(name)
            scope.variables[name] = Variable(value, scope.born)
        rest, named_rest = self.node.params.star_arg, self.node.params.star_kwarg
        if isinstance(rest, cst.Param):
            scope.variables[rest.name.value] = Variable(
                Seq.of(*arguments[len(self.positional) :]), scope.born
            )
        if named_rest:
            scope.variables[named_rest.name.value] = Variable(Dict.of(given), scope.born)
        return scope

    def _unknown_argument(self, name: str) -> Value:
        site = CodeSite(self.block, self.statement, self.statement, self.it.libraries)
        return Unknown(name=name, gap=Gap(Reason.NO_CALLER, site, name, is_optional=name in self.defaults))

    def unknown_flags(self) -> Keywords:
        """With no caller in sight, a default that is a flag or None says nothing of what is passed."""
        flags = (name for name, value in self.defaults.items() if isinstance(value, Const))
        return {
            name: self._unknown_argument(name) for name in flags if self.defaults[name] in (NONE, TRUE, FALSE)
        }


@executes(cst.FunctionDef)
def _define(it: Interpreter, node: cst.FunctionDef) -> None:
    function = Function(it, node)
    value = decorated(it, node.decorators, function)
    function.is_wrapped = bool(node.decorators) and value is function
    it.bind(function.name, value)
    if it.block.path == it.entry_path:
        (it.inner if it.running else it.defined).append(function)


def decorated(it: Interpreter, decorators: Sequence[cst.Decorator], value: Value) -> Value:
    """What a definition binds. A decorator that is not understood is taken to change nothing."""
    for item in reversed(decorators):
        decorator = it.evaluate(item.decorator)
        if isinstance(decorator, Function) and decorator.is_helper:
            continue  # a library's own, which fills in docstrings or logs
        it.begin(item.decorator, decorator, value)
        result = it.invoke(decorator, [value]).resolved
        value = value if isinstance(result, Unknown | External) else result
    return value


@evaluates(cst.Lambda)
def _lambda(it: Interpreter, node: cst.Lambda) -> Value:
    return Function(it, node)


@executes(cst.Return)
def _return(it: Interpreter, node: cst.Return) -> Exit:
    value = it.evaluate(node.value) if node.value else NONE
    is_a_code = isinstance(value, Const) and value not in (NONE, TRUE, FALSE)
    _note_return(it, picked_under(it.control_taints, value) if is_a_code else value)
    return Exit.RETURN


def _note_return(it: Interpreter, value: Value) -> None:
    conditions = it.context.conditions[len(it.activation.called_in.conditions) :]
    it.activation.returned.append(Option(value, frozenset(conditions)))
