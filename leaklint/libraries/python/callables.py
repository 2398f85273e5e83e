"""Calls that are made by way of another function."""

from collections.abc import Hashable, Sequence

from leaklint.libraries.call import Call, handler
from leaklint.libraries.learning.estimator import Estimator
from leaklint.values.objects import Instance, Keywords, Routine
from leaklint.values.values import Const, External, Unknown, Value
from leaklint.vocabulary import Kind


class Partial(Routine):
    def __init__(self, given: Call) -> None:
        self.given = given

    def call(self, arguments: Sequence[Value], keywords: Keywords) -> Value:
        given = self.given
        return given.machine.invoke(
            given.first, [*given.arguments[1:], *arguments], {**given.keywords, **keywords}
        )


@handler
def partial(call: Call) -> Value:
    return Partial(call)


@handler
def run_aside(call: Call) -> Value:
    """A thread or process is taken to run at once."""
    if target := call.get("target"):
        call.machine.invoke(target, list((call.given("args")).parts))
    return Unknown()


def _has_attribute(owner: Value, name: Hashable) -> bool | None:
    if isinstance(owner, Instance) and isinstance(name, str):
        found = owner.find(name)
        is_doubtful = isinstance(found, Unknown) or (
            found is None and owner.of.foreign_bases and owner.stand_in
        )
        return None if is_doubtful else found is not None
    if isinstance(owner, Estimator) and owner.entry.kind is Kind.TRANSFORMER and str(name).endswith("_"):
        return owner.fitted.step is not None
    return None


@handler
def has_attribute(call: Call) -> Value:
    has = _has_attribute(call.first, call.constant("name"))
    return Unknown() if has is None else Const(has)


@handler
def attribute_by_name(call: Call) -> Value:
    name = call.constant("name")
    if call.arguments[2:] and _has_attribute(call.first, name) is False:
        return call.arguments[2]
    return call.machine.attribute(call.first, name) if isinstance(name, str) else Unknown()


@handler
def run_in_parallel(call: Call) -> Value:
    """joblib's `Parallel()(tasks)` gives the results of its tasks, which have already been run."""
    return External("builtins.list")
