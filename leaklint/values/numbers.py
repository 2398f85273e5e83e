"""Values as symbolic numbers: lengths, bounds and loop counters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from leaklint.flow import limits
from leaklint.flow.linear import ONE, Cursor, LinearExpr, cursor_in
from leaklint.flow.rows import Interval, counted_by
from leaklint.flow.windows import sliding_cursor
from leaklint.values.base import NONE, Const, Items, Keywords, Slice, Value
from leaklint.values.tables import Table
from leaklint.values.unknown import Unknown

if TYPE_CHECKING:
    from leaklint.values.machine import Machine


class Range(Value):
    is_lazy = True

    def __init__(self, start: LinearExpr, stop: LinearExpr, stride: LinearExpr = ONE) -> None:
        self.start = start
        self.stop = stop
        self.stride = stride
        self.is_consecutive = stride == ONE

    def counter(self, depth: int) -> Unknown:
        return Unknown(amount=LinearExpr.of(Cursor(self.start, self.stop, self.stride, depth)))

    def iterate(self, machine: Machine) -> Items:
        count = self.stop.minus(self.start)
        is_known = self.is_consecutive and not (self.start.terms or count.terms)
        if is_known and 0 < count.constant <= limits.UNROLLED_NUMBERS:
            return Items(tuple(map(Const, range(int(self.start.constant), int(self.stop.constant)))))
        over = () if self.start.terms else counted_by(self.stop)
        return Items((self.counter(len(machine.context.loops) + 1),), False, over=over)

    def get_item(self, machine: Machine, key: Value) -> Value:
        return self.as_table(machine).get_item(machine, key) if isinstance(key, Slice | Table) else Unknown()

    def length(self, machine: Machine) -> Value:
        return self.as_table(machine).length(machine)

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        """It has methods only if NumPy made it, as in `np.arange(n).reshape(-1, 1)`."""
        return self.as_table(machine).call_method(machine, name, arguments, keywords)


class Shape(Value):
    """A table's `shape`, of which only the number of rows is known."""

    def __init__(self, rows: Value) -> None:
        self.rows = rows

    def get_item(self, machine: Machine, key: Value) -> Value:
        return self.rows if key.identity == 0 else Unknown()

    def unpack(self, machine: Machine, names: Sequence[str], starred: int | None) -> Sequence[Value]:
        return [self.rows, *(Unknown() for _ in names[1:])]


def amount_of(value: Value) -> LinearExpr:
    if isinstance(value, Const) and isinstance(value.value, int | float):
        return LinearExpr(value.value)
    if isinstance(value, Unknown) and value.amount:
        return value.amount
    return LinearExpr.of(value)


def note_windows(machine: Machine, key: Value) -> None:
    """Record it if a key, along any axis, cuts windows that overlap from one pass of a loop to the next."""
    loops = machine.context.loops
    for each in (key, *key.parts) if loops else ():
        if isinstance(each, Slice) and NONE not in (each.start, each.stop):
            cursor = sliding_cursor(Interval(amount_of(each.start), amount_of(each.stop)))
            if cursor and cursor.depth <= len(loops) and not (loop := loops[cursor.depth - 1]).windows:
                loop.windows = machine.step()
                machine.flow.window_cuts.add(loop.windows)


def note_pick(machine: Machine, key: Value, item: Value) -> None:
    """A loop that reads `folds[number]` goes over those items, just as if it named them."""
    cursor = cursor_in(key.amount) if isinstance(key, Unknown) and key.amount else None
    if cursor and cursor.depth <= len(loops := machine.context.loops):
        loops[cursor.depth - 1].picked.add(item)


class Turn(Unknown):
    """A loop counter's remainder, by which rows are dealt out in turn: `position % 5`."""

    __slots__ = ()
