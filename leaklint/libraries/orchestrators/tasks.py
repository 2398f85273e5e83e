"""Prefect, Airflow's TaskFlow, ZenML and Dagster's ops, whose tasks are wired by calling them."""

from collections.abc import Sequence

from leaklint.libraries.registry import handler
from leaklint.libraries.settings.commands import decorating, parameters_of
from leaklint.values.base import FALSE, TRUE, Items, Keywords, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.joining import join_all
from leaklint.values.machine import Machine
from leaklint.values.objects import Bound, Instance, Routine
from leaklint.values.sequences import Seq
from leaklint.values.unknown import Unknown

_CONFIGURING = ("with_options", "configure", "configured", "override", "alias")
_RUNNING = ("fn", "function", "entrypoint", "run")
_RUNNING_LATER = ("serve", "deploy", "execute_in_process")
_FOR_THE_RUNNER = ("wait_for", "return_state", "upstream_tasks", "after", "id")


class _Future(Value):
    """The result of a task, which has already been run."""

    def __init__(self, result: Value) -> None:
        self.result = result

    @property
    def parts(self) -> Sequence[Value]:
        return [self.result]

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        return _awaited(self.result) if name == "result" else self

    def iterate(self, machine: Machine) -> Items:
        return machine.items_of(self.result)

    def get_item(self, machine: Machine, key: Value) -> Value:
        return machine.item(self.result, key)

    def unpack(self, machine: Machine, names: Sequence[str], starred: int | None) -> Sequence[Value]:
        return self.result.resolved.unpack(machine, names, starred)


def _awaited(value: Value) -> Value:
    value = value.resolved
    if isinstance(value, Seq) and any(isinstance(part, _Future) for part in value.parts):
        return value.holding(value.items._replace(values=tuple(map(_awaited, value.parts))))
    return _awaited(value.result) if isinstance(value, _Future) else value


class _Unmapped(_Future):
    """The same for each run of a mapped task."""


class _Task(Routine):
    def __init__(self, function: Value, *, takes_context: bool = False) -> None:
        self.function = function
        self.takes_context = takes_context

    def bound_to(self, instance: Value | None, owner: Value) -> Value:
        return _Task(self.function.bound_to(instance, owner))

    def call(self, machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Value:
        own = parameters_of(machine, self.function)
        context = [Unknown()] if self.takes_context and next(iter(own), "") == "context" else []
        passed = {k: _awaited(value) for k, value in keywords.items() if k in own or k not in _FOR_THE_RUNNER}
        return machine.invoke(self.function, [*context, *map(_awaited, arguments)], passed)

    def get_attribute(self, machine: Machine, name: str) -> Value:
        if name.startswith("__"):
            return machine.attribute(self.function, name)
        return self if name in _RUNNING else super().get_attribute(machine, name)

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        if name in _CONFIGURING:
            return self
        if name == "partial":
            return _Task(Bound(self.function, (), keywords))
        if name in ("map", "expand"):
            results = self.call(
                machine,
                [_one_of_many(value) for value in arguments],
                {key: _one_of_many(value) for key, value in keywords.items()},
            )
            return _Future(Seq.many(_Future(results))) if name == "map" else Seq.many(results)
        if name in _RUNNING_LATER:
            given = keywords.get("parameters")
            return self.call(machine, (), _named(given) if given else {})
        if name in (*_RUNNING, "submit"):
            result = self.call(machine, arguments, keywords)
            return _Future(result) if name == "submit" else result
        return Unknown()


class _ZenmlPipeline(_Task):
    def call(self, machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Value:
        running = machine.state(_ZenmlPipeline)
        machine.heap.set(running, TRUE)
        result = super().call(machine, arguments, keywords)
        machine.heap.set(running, FALSE)
        return result


class _ZenmlStep(_Task):
    """In `training(load(), fit(config=Config())).run()`, the older style, a call only configures a step."""

    def call(self, machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Value:
        is_in_pipeline = machine.state(_ZenmlPipeline).value is TRUE or machine.context.uncalled
        given = [*arguments, *keywords.values()]
        if is_in_pipeline or not all(isinstance(value.resolved, Instance) for value in given):
            return super().call(machine, arguments, keywords)
        return _Task(Bound(self.function, (), keywords))


def _one_of_many(value: Value) -> Value:
    is_many = not isinstance(value, _Unmapped) and isinstance(_awaited(value), Seq)
    return join_all(_awaited(value).parts) if is_many else value


def _named(values: Value) -> Keywords:
    values = values.resolved
    return {key.text: value for key, value in values.entries.values()} if isinstance(values, Dict) else {}


@handler
def make_task(call: Call) -> Value:
    return decorating(call.arguments, lambda function: _Task(function, takes_context=call.name == "op"))


@handler
def zenml_task(call: Call) -> Value:
    return decorating(call.arguments, _ZenmlStep if call.name == "step" else _ZenmlPipeline)


@handler
def unmapped(call: Call) -> Value:
    return _Unmapped(call.first)


@handler
def python_operator(call: Call) -> Value:
    """Airflow's operators are taken to run in the order in which they are written."""
    if function := call.get("python_callable"):
        call.machine.invoke(function, call.given("op_args").parts, _named(call.given("op_kwargs")))
    return Unknown()
