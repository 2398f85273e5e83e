"""The statements of a run, indexed so that a variable can be followed back to where it was set."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache, cached_property
from itertools import islice, takewhile
from typing import NamedTuple

import libcst as cst

from leaklint.flow import limits
from leaklint.flow.steps import Step
from leaklint.interpreter.claims.reading import Key, asks_for_a_part, calls_in, keys_of, stores_in, word_of
from leaklint.interpreter.scopes import Scope
from leaklint.interpreter.sites import CodeSite
from leaklint.interpreter.state import Execution, Interpreter
from leaklint.values.base import Const, Value
from leaklint.values.dictionaries import Dict
from leaklint.values.objects import Class, Instance

_CALLED_BY_ANOTHER_NAME = ("__init__", "__call__", "forward")


class Write(NamedTuple):
    at: Execution
    value: cst.CSTNode
    taken: tuple[Key, ...] = ()
    """The piece of the value that is stored, as by unpacking."""
    under: tuple[Key, ...] = ()
    """The piece of the variable that is set, as in `scores["test"] = ...`."""
    adds: bool = False
    """It keeps what the variable held, as `+=` and `meter.update(loss)` do."""

    @property
    def replaces(self) -> bool:
        return not (self.under or self.adds)


class History:
    def __init__(self, it: Interpreter) -> None:
        self._it = it
        self.executions = it.executions
        self.calls_in = cache(lambda node: list(calls_in(node)))
        """A statement may run thousands of times."""

    @cached_property
    def _first_in(self) -> dict[Scope, Execution]:
        return {at.scope: at for at in reversed(self.executions)}

    @cached_property
    def _writes(self) -> dict[Hashable, list[Write]]:
        """By variable, or for what is returned, by call. Few programs come to need it."""
        writes = defaultdict[Hashable, list[Write]](list)
        for at in self.executions:
            for key, write in self._writes_of(at):
                writes[key].append(write)
        return writes

    def _writes_of(self, at: Execution) -> Iterator[tuple[Hashable, Write]]:
        for target, value, taken in stores_in(at.node):
            yield from self._stored(target, Write(at, value, taken, adds=isinstance(at.node, cst.AugAssign)))
        match at.node:
            case cst.Expr(
                value=cst.Call(func=cst.Attribute(value=receiver, attr=cst.Name(value="append")), args=[item])
            ):
                yield from self._stored(receiver, Write(at, item.value, under=(None,)))
            case cst.Expr(value=cst.Call(func=cst.Attribute(value=receiver), args=arguments)):
                for given in [each.value for each in arguments] or [cst.Ellipsis()]:
                    yield from self._stored(receiver, Write(at, given, adds=True))
            case cst.Return(value=result) if result and (call := self._call_of(at.scope)):
                yield call, Write(at, result)

    def _stored(self, target: cst.CSTNode, write: Write) -> Iterator[tuple[Hashable, Write]]:
        if variable := self.variable(target, write.at):
            yield variable, write
        elif isinstance(target, cst.Attribute | cst.Subscript):
            keys = (target.attr.value,) if isinstance(target, cst.Attribute) else keys_of(target)
            yield from self._stored(target.value, write._replace(under=(*keys, *write.under)))

    def variable(self, node: cst.CSTNode, at: Execution) -> Hashable:
        """What identifies `name` or `self.name`. None for any other expression."""
        match node:
            case cst.Name(value=name) if scope := _owner(name, at.scope):
                return scope.variables[name]
            case cst.Attribute(value=cst.Name(value="self"), attr=cst.Name(value=name)):
                return (receiver, name) if (receiver := _receiver_in(at.scope)) else None
        return None

    def writes(self, node: cst.CSTNode, at: Execution) -> list[Write]:
        """All that may have made a variable what it is at a statement, latest first."""
        found, conditions = [], set(at.context.conditions)
        for write in reversed(self.all_writes(node, at)):
            # The methods of a class that nothing makes are run one after another, on one instance.
            is_in_this_run = write.at.context.uncalled in (None, at.context.uncalled) or isinstance(
                node, cst.Attribute
            )
            if write.at.index < at.index and is_in_this_run and not write.at.excludes(at):
                found.append(write)
                if write.replaces and conditions.issuperset(write.at.context.conditions):
                    return found
        return [*found, *self._argument(node.value, at)] if isinstance(node, cst.Name) else found

    def value_of(self, node: cst.CSTNode, at: Execution) -> Value | None:
        """What a variable, or a plain member of one, held when the run was over."""
        match node:
            case cst.Name(value=name) if scope := _owner(name, at.scope):
                return scope.variables[name].value
            case cst.Attribute(value=owner) | cst.Subscript(value=owner) if name := word_of(node):
                whole = self.value_of(owner, at)
                if isinstance(whole, Dict):
                    return whole.entries[name][1] if name in whole.entries else None
                return whole.find(name) if isinstance(whole, Instance | Class) else None
        return None

    def writes_by_its_class(self, node: cst.Attribute, at: Execution) -> list[Write]:
        """For `data.val_set`, the statements that set `self.val_set` in that object's methods."""
        owner = self.value_of(node.value, at)
        writes = self._writes.get((owner, node.attr.value), []) if isinstance(owner, Instance) else []
        return [write for write in writes if write.at.index < at.index and not write.at.excludes(at)]

    def arms_run(self, choice: cst.IfExp, at: Execution) -> list[cst.CSTNode]:
        """One of them, if a flag such as `is_train` or `split == "train"` decides."""
        truth = self._truth(choice.test, at)
        return [choice.body, choice.orelse] if truth is None else [choice.body if truth else choice.orelse]

    def _truth(self, test: cst.CSTNode, at: Execution) -> bool | None:
        match test:
            case cst.UnaryOperation(cst.Not(), negated):
                truth = self._truth(negated, at)
                return None if truth is None else not truth
            case cst.Comparison(
                left, [cst.ComparisonTarget(cst.Equal() | cst.NotEqual() as sign, cst.SimpleString() as text)]
            ):
                flag = self.steady_value(left, at)
                return (flag.value == text.raw_value) == isinstance(sign, cst.Equal) if flag else None
        flag = self.steady_value(test, at)
        return bool(flag.value) if flag else None

    def steady_value(self, node: cst.CSTNode, at: Execution) -> Const | None:
        """The constant that a variable held throughout, as a loop's variable did not."""
        value, writes = self.value_of(node, at), self.all_writes(node, at)
        is_looped = any(write.at.context.loops or isinstance(write.at.node, cst.For) for write in writes)
        is_steady = len(writes) < 2 and not is_looped
        return value if isinstance(value, Const) and value.truth is not None and is_steady else None

    @cached_property
    def constructions(self) -> dict[tuple[Execution, cst.Call], Execution]:
        """Each call that ran an `__init__`, with the first statement of that."""
        return {
            call: first
            for scope, first in self._first_in.items()
            if first.activation.function and first.activation.function.name.value == "__init__"
            if (call := self._call_of(scope))
        }

    def serves_items(self, constructor: Execution) -> bool:
        made = _receiver_in(constructor.scope)
        return bool(made and made.find("__getitem__"))

    def idle_flags(self, call: cst.Call, at: Execution) -> list[cst.Arg]:
        """The keywords that ask a data set for a part, and by which it picks no rows."""
        first = self.constructions.get((at, call))
        if not (first and (made := _receiver_in(first.scope))):
            return []
        flags = (each for each in call.args if each.keyword and asks_for_a_part(each))
        return [
            each
            for each in flags
            if each.keyword and self._it.surroundings.is_idle(made.of, each.keyword.value)
        ]

    def rest_of_call(self, first: Execution) -> Iterator[Execution]:
        """A function's statements from its first, and those of whatever it called."""
        later, callers = islice(self.executions, first.index, None), first.context.callers
        return takewhile(lambda each: each.context.callers[: len(callers)] == callers, later)

    def all_writes(self, node: cst.CSTNode, at: Execution) -> list[Write]:
        return self._writes.get(self.variable(node, at), [])

    def variables_set_by(self, at: Execution) -> set[Hashable]:
        return {key for key, _ in self._writes_of(at)}

    def caller_of(self, at: Execution) -> Execution | None:
        return self._first_in[at.scope].within

    def returned(self, call: cst.Call, at: Execution) -> list[Write]:
        """What a call gave back, if it was followed."""
        return self._writes.get((at, call), [])

    def _call_of(self, scope: Scope) -> tuple[Execution, cst.Call] | None:
        """The call that started a function, unless a library called it back."""
        first = self._first_in.get(scope)
        if not (first and first.within and first.activation.function and first.context.callers):
            return None
        site, name = first.context.callers[-1], first.activation.function.name.value
        call = site.node if isinstance(site, CodeSite) else None
        is_direct = isinstance(call, cst.Call) and name in (word_of(call), *_CALLED_BY_ANOTHER_NAME)
        return (first.within, call) if is_direct and isinstance(call, cst.Call) else None

    def _argument(self, name: str, at: Execution) -> Iterator[Write]:
        scope = _owner(name, at.scope)
        if not scope or not (called := self._call_of(scope)):
            return
        (caller, call), function = called, self._first_in[scope].activation.function
        assert function
        parameters = [each.name.value for each in (*function.params.posonly_params, *function.params.params)]
        if parameters[:1] in (["self"], ["cls"]) and not (
            call.args and word_of(call.args[0].value) == "self"
        ):
            del parameters[0]
        for position, argument in enumerate(call.args):
            if argument.star:
                parameters = []
            elif [name] == ([argument.keyword.value] if argument.keyword else parameters[position:][:1]):
                yield Write(caller, argument.value)

    def inside(self, outer: Execution) -> list[Execution]:
        """What ran as part of a statement, in its blocks and in the functions that it called."""
        found = {outer: None}
        for at in islice(self.executions, outer.index + 1, None):
            if at.within not in found:
                break
            found[at] = None
        return list(found)

    def after(self, outer: Execution) -> list[Execution]:
        later = self.executions[self.inside(outer)[-1].index + 1 :]
        return [
            at for at in later if at.context.uncalled == outer.context.uncalled and not at.excludes(outer)
        ]

    def next_after(self, outer: Execution) -> list[Execution]:
        """The few statements of the same function that follow one, where its result is summed up."""
        later = islice(self.executions, self.inside(outer)[-1].index + 1, None)
        return list(islice((at for at in later if at.scope is outer.scope), limits.SUMMING_UP))

    @property
    def early_stops(self) -> list[Execution]:
        """The statements whose fit picks a round of training by rows that it watches."""
        stops = (choice.step for choice in self._it.flow.choices if choice.stops_early)
        lines = {step.site.enclosing for step in stops if isinstance(step.site, CodeSite)}
        return [at for at in self.executions if at.statement in lines] if lines else []

    def steps_of(self, at: Execution) -> range:
        """The indices of the steps that a statement made."""
        later = self.executions[self.inside(at)[-1].index + 1 :]
        return range(at.first_step, later[0].first_step if later else len(self._it.flow.steps))

    def step(self, at: Execution, node: cst.CSTNode) -> Step:
        """A place for a trace to point at. It is no node of the graph."""
        return Step(CodeSite(at.block, at.statement, node, self._it.libraries), at.first_step, [], at.context)


def around(at: Execution) -> Iterator[Execution]:
    """The compound statements and calls that a statement runs inside, innermost first."""
    while at.within:
        yield (at := at.within)


def _owner(name: str, scope: Scope | None) -> Scope | None:
    while scope and name not in scope.variables:
        scope = scope.parent
    return scope


def _receiver_in(scope: Scope) -> Instance | None:
    owner = _owner("self", scope)
    receiver = owner.variables["self"].value if owner else None
    return receiver if isinstance(receiver, Instance) else None
