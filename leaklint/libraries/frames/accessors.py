"""What stands between a table and a method of it: `.str`, `rolling(3)`, `resample("D")`."""

from collections.abc import Callable

from leaklint.flow.frames import Frame
from leaklint.flow.steps import Step
from leaklint.libraries.frames.columns import select_columns
from leaklint.libraries.frames.expressions import on
from leaklint.libraries.registry import handler
from leaklint.values.base import Slice, Value, taints_of
from leaklint.values.calls import Call
from leaklint.values.hooks import LibraryObject
from leaklint.values.machine import Machine
from leaklint.values.tables import Table, new_table
from leaklint.vocabulary import described_by


class Accessor(LibraryObject):
    """Nearly every method of it gives one table: what `result` makes of the one that it was taken from."""

    def __init__(self, interface: str, source: Frame, result: Callable[[Frame], Frame]) -> None:
        self.entry = described_by(interface)
        self.source = source
        self.result = result

    @property
    def step(self) -> Step | None:
        return self.source.step

    def as_table(self, machine: Machine) -> Table:
        return new_table(machine, self.result(self.source))

    def get_attribute(self, machine: Machine, name: str) -> Value:
        return self.as_table(machine)

    def get_item(self, machine: Machine, key: Value) -> Value:
        """`text.str[0]` is a table, while `df.rolling(3)["price"]` is still a window."""
        if isinstance(key, Slice) or isinstance(key.identity, int) or self.source.columns.only:
            return self.as_table(machine)
        return Accessor(self.entry.names[0], select_columns(machine, self.source, key), self.result)


@handler
def accessed(call: Call) -> Value:
    frame = call.frame
    given = (on(Table(frame), value) for value in call.values[1:])
    return call.returning(frame.tainted(taints_of(value for value in given if isinstance(value, Table))))
