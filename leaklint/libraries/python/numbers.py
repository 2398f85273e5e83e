"""Values as symbolic numbers: lengths, bounds and loop counters."""

from dataclasses import dataclass, field
from itertools import count

from leaklint.flow.linear import LinearExpr
from leaklint.values.values import Const, Unknown, Value


@dataclass(eq=False, slots=True)
class Cursor:
    """The symbol for a loop counter."""

    start: LinearExpr
    stop: LinearExpr
    is_consecutive: bool
    depth: int
    """How many loops enclose the counter, its own included."""
    serial: int = field(default_factory=count().__next__)


class Range(Value):
    def __init__(self, start: LinearExpr, stop: LinearExpr, *, is_consecutive: bool = True) -> None:
        self.start = start
        self.stop = stop
        self.is_consecutive = is_consecutive

    def counter(self, depth: int) -> Unknown:
        return Unknown(amount=LinearExpr.of(Cursor(self.start, self.stop, self.is_consecutive, depth)))


class Shape(Value):
    """A table's `shape`, of which only the number of rows is known."""

    def __init__(self, rows: Value) -> None:
        self.rows = rows


def amount_of(value: Value) -> LinearExpr:
    if isinstance(value, Const) and isinstance(value.value, int | float):
        return LinearExpr(value.value)
    if isinstance(value, Unknown) and value.amount:
        return value.amount
    return LinearExpr.of(value)


def cursor_in(amount: LinearExpr) -> Cursor | None:
    """The innermost loop counter that moves this amount one row at a time."""
    cursors = [symbol for symbol, weight in amount.terms if isinstance(symbol, Cursor) and weight == 1]
    return max(cursors, key=lambda cursor: (cursor.depth, cursor.serial)) if cursors else None


def varies_by_pass(amount: LinearExpr) -> bool:
    return any(isinstance(symbol, Cursor) for symbol in amount.symbols())
