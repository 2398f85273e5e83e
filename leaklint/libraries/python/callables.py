"""Calls that are made by way of another function."""

from collections.abc import Sequence

from leaklint.libraries.call import Call, handler
from leaklint.runtime.objects import Keywords, Routine
from leaklint.runtime.values import External, Unknown, Value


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
        call.machine.invoke(target, list((call.get("args") or Unknown()).parts))
    return Unknown()


@handler
def attribute_by_name(call: Call) -> Value:
    name = call.constant("name")
    return call.machine.attribute(call.first, name) if isinstance(name, str) else Unknown()


@handler
def run_in_parallel(call: Call) -> Value:
    """joblib's `Parallel()(tasks)` gives the results of its tasks, which have already been run."""
    return External("builtins.list")
