"""Printing, logging and drawing."""

from collections.abc import Sequence

from leaklint.flow.gaps import Reason
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Items, Value
from leaklint.values.calls import Call
from leaklint.values.hooks import External
from leaklint.values.machine import Machine
from leaklint.values.showing import show
from leaklint.values.unknown import Unknown


class _Drawing(External):
    """A figure or its axes. Its items are drawings too, and its methods draw."""

    def get_item(self, machine: Machine, key: Value) -> Value:
        return self

    def iterate(self, machine: Machine) -> Items:
        return Items((self,), False)

    def unpack(self, machine: Machine, names: Sequence[str], starred: int | None) -> Sequence[Value]:
        return [self] * len(names)


_DRAWING = _Drawing("matplotlib.drawing")


@handler
def report(call: Call) -> Value:
    show(call.machine, [*call.values[call.entry.is_member :], *map(Const, call.keywords)])
    return Unknown(gap=call.machine.gap(Reason.RUN_TIME_INPUT))  # a widget gives back what its user chose


@handler
def draw(call: Call) -> Value:
    show(call.machine, call.values, is_drawn=True)
    return _DRAWING
