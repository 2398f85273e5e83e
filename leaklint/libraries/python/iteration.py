"""Iterating over values and unpacking them."""

from collections.abc import Sequence
from dataclasses import replace

from leaklint.flow.columns import Columns
from leaklint.flow.linear import ONE, ZERO
from leaklint.flow.names import role_of
from leaklint.flow.rows import EACH_GROUP, Cut, SplitKind, counted_by, length
from leaklint.libraries.call import Call, handler
from leaklint.libraries.frames.coercion import frame_of, known_frame
from leaklint.libraries.frames.columns import names_of
from leaklint.libraries.frames.indexing import Row
from leaklint.libraries.frames.table import Table, new_table, unexplained_subset
from leaklint.libraries.learning.estimator import Estimator
from leaklint.libraries.learning.splitting import Folds, fold_positions, side_of
from leaklint.libraries.python.numbers import Range, Shape, amount_of
from leaklint.libraries.showing import DRAWING
from leaklint.values.machine import Machine
from leaklint.values.values import NONE, Const, Dict, Items, OneOf, Seq, Unknown, Value, join_all
from leaklint.vocabulary import Kind

_SHORT_RANGE = 4


def items_of(machine: Machine, value: Value) -> Items:
    """What a loop over the value sees."""
    value = value.resolved
    if isinstance(value, Seq):
        return value.items
    if isinstance(value, Dict):
        return value.keys
    if isinstance(value, Range):
        count = value.stop.minus(value.start)
        if (
            value.is_consecutive
            and not (value.start.terms or count.terms)
            and 0 < count.constant <= _SHORT_RANGE
        ):
            return Items(tuple(map(Const, range(int(value.start.constant), int(value.stop.constant)))))
        return Items(
            (value.counter(len(machine.context.loops) + 1),),
            False,
            over=counted_by(value.stop) if not value.start.terms else (),
        )
    if isinstance(value, Table):
        return _items_of_table(machine, value)
    if isinstance(value, Folds):
        return Items((value.one,), False)
    if isinstance(value, OneOf):
        return items_of(machine, value.options[0])
    if isinstance(value, Estimator) and value.entry.kind is Kind.SPLITTER:
        size = value.setting("n")
        data = Range(ZERO, amount_of(size)) if size else value.setting("y", "labels") or Unknown()
        return fold_positions(machine, value, [data], None).items
    return Items((value if value is DRAWING else Unknown(value.taints, value.step),), False)


def passes_over(machine: Machine, value: Value, most: int) -> Items:
    """The items for which a loop's body is run: each of a few, or one that stands for many."""
    items = items_of(machine, value)
    are_numbers = all(
        isinstance(item, Const) and isinstance(item.value, int | float) for item in items.values
    )
    if 0 < len(items.values) <= (min(most, _SHORT_RANGE) if are_numbers else most) or len(items.values) == 1:
        return items
    return items.some()._replace(values=(join_all(items.values),))


def _items_of_table(machine: Machine, table: Table) -> Items:
    frame = table.frame
    if frame.is_grouped:
        rows = unexplained_subset(machine, frame.rows, SplitKind.FILTER, EACH_GROUP)
        return Items(
            (Seq.of(Unknown(), new_table(machine, frame._replace(rows=rows, is_grouped=False))),), False
        )
    if not frame.rows or frame.is_summary:
        return Items((table,), False, table.taints)
    if not frame.is_array and not frame.columns.only:
        return names_of(frame).items
    row = Row(frame._replace(is_one_row=True, mask=None), table)
    return Items((row,), False, over=() if frame.is_one_row else frame.rows)


def unpack(
    machine: Machine, value: Value, names: Sequence[str], starred: int | None = None
) -> Sequence[Value]:
    """The values for a row of targets, which have these names where they are plain."""
    value, count = value.resolved, len(names)
    if isinstance(value, Seq) and value.items.values:
        items = value.items.values
        if not value.items.is_exact:
            return (
                [join_all(items)] * count if not value.items.over else [Unknown(value.taints) for _ in names]
            )
        if starred is not None and len(items) >= count - 1:
            after = len(items) - (count - starred - 1)
            return [*items[:starred], Seq(Items(items[starred:after])), *items[after:]]
        if len(items) == count:
            return items
    if isinstance(value, Table):
        frame = value.frame
        if not frame.rows or frame.is_summary:
            return [Table(frame) for _ in names]
        if frame.is_one_row or (count == 2 and all(names) and len(set(map(role_of, names))) == 1):
            taints = frame.columns.uncertain().blended.taints
            return [
                Table(frame._replace(columns=Columns.open(object(), taints).mixed(), is_array=True))
                for _ in names
            ]
    if isinstance(value, Shape):
        return [value.rows, *(Unknown() for _ in names[1:])]
    if isinstance(value, Folds):
        split = replace(value.split, kind=SplitKind.HOLDOUT, respects_time=not value.split.is_random)
        return [Table(side_of(value.frame, Cut(split, piece))) for piece in range(count)]
    return [value if value is DRAWING else Unknown(value.taints, value.step) for _ in names]


@handler
def make_range(call: Call) -> Value:
    if any(isinstance(value, Const) and isinstance(value.value, float) for value in call.arguments):
        return Unknown()
    bounds = [amount_of(value) for value in call.arguments]
    start, stop = bounds[:2] if len(bounds) > 1 else (ZERO, amount_of(call.first))
    return Range(start, stop, is_consecutive=len(bounds) < 3 or bounds[2] == ONE)


@handler
def range_array(call: Call) -> Value:
    numbers = make_range(call)
    if isinstance(numbers, Range) and numbers.is_consecutive and counted_by(numbers.stop):
        return call.returning(frame_of(call.machine, numbers)._replace(is_array=True))
    return numbers


@handler
def enumerated(call: Call) -> Value:
    items = items_of(call.machine, call.first)
    start = call.constant("start", 0)
    if items.is_exact and isinstance(start, int):
        pairs = tuple(Seq.of(Const(number), item) for number, item in enumerate(items.values, start))
    else:
        stop = length(items.over) if items.over else amount_of(Unknown())
        counter = Range(ZERO, stop).counter(len(call.machine.context.loops) + 1)
        pairs = tuple(Seq.of(counter, item) for item in items.values)
    return Seq(items._replace(values=pairs))


@handler
def zipped(call: Call) -> Value:
    columns = [items_of(call.machine, value) for value in call.arguments]
    exact = [len(items.values) for items in columns if items.is_exact]
    if not exact or any(items.over for items in columns):
        return combinations_of(call)
    padded = [items.values if items.is_exact else [join_all(items.values)] * min(exact) for items in columns]
    return Seq(Items(tuple(Seq.of(*row) for row in zip(*padded, strict=False))))


@handler
def combinations_of(call: Call) -> Value:
    columns = [items_of(call.machine, value) for value in call.arguments]
    row = Seq.of(*(join_all(items.values) for items in columns))
    return Seq(Items((row,), False, over=next((items.over for items in columns if items.over), ())))


@handler
def mapped(call: Call) -> Value:
    items = items_of(call.machine, call.arguments[-1] if call.arguments else NONE).at_most()
    values = tuple(call.machine.invoke(call.first, [item]) for item in items.values)
    return Seq(items._replace(values=values, sure=frozenset()))


@handler
def filtered(call: Call) -> Value:
    items = items_of(call.machine, call.arguments[-1] if call.arguments else NONE)
    return Seq(items.some()._replace(is_partial=True))


@handler
def first_item(call: Call) -> Value:
    first = [*items_of(call.machine, call.first).values, Unknown()][0]
    positions = (part.frame for part in first.parts if isinstance(part, Table) and part.frame.is_positions)
    for cut in (cut for frame in positions for part in frame.rows for cut in part.cuts[-1:]):
        cut.split.key = cut.split.seed = None  # one fold does not keep step with a loop over them all
    return first


@handler
def listed(call: Call) -> Value:
    """A list of positions is still a table of them."""
    machine, value = call.machine, call.first if call.arguments else Seq.of()
    if isinstance(value, Range) and counted_by(value.stop):
        value = new_table(machine, frame_of(machine, value))
    if isinstance(value, Table) and value.frame.is_positions:
        return new_table(machine, value.frame)
    if isinstance(value, Unknown | Range | Folds):
        return value
    return Seq(items_of(machine, value), loops=len(machine.context.loops))


@handler
def make_set(call: Call) -> Value:
    """The set of a column's values is only a list of categories."""
    frame = known_frame(call.machine, call.first)
    return Unknown() if frame and frame.holds_data and not frame.is_positions else listed(call)
