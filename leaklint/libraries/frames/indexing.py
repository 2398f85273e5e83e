"""Reading and writing `table[key]`, also through `.loc` and `.iloc`."""

from collections.abc import Hashable, Sequence

from leaklint.flow.events import Learning, resamplings_in, selection_in
from leaklint.flow.frames import Frame, Mask
from leaklint.flow.gaps import Reason
from leaklint.flow.linear import ZERO
from leaklint.flow.names import names_archive, names_bundled_part, names_row_selector, role_of
from leaklint.flow.relations import contain, share_origin
from leaklint.flow.rows import Length, SplitKind, complement, length
from leaklint.flow.taints import NO_TAINTS, of_kind
from leaklint.flow.windows import filled_by, gathered, pieced_together
from leaklint.libraries.frames.codes import written_under
from leaklint.libraries.frames.coercion import with_rows
from leaklint.libraries.frames.columns import (
    add_to_columns,
    adopt_rows,
    assign_columns,
    drop_columns,
    keys_in,
    select_columns,
    select_positions,
)
from leaklint.libraries.frames.selecting import select_rows
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, TRUE, Const, Keywords, Slice, Value
from leaklint.values.calls import Call
from leaklint.values.machine import Machine
from leaklint.values.numbers import Range, amount_of, note_windows
from leaklint.values.objects import Routine
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, as_table, change, known_frame, new_table
from leaklint.values.unknown import Unknown
from leaklint.vocabulary import described_by

_EVERYTHING = Slice(NONE, NONE)
_PLAIN = described_by("indexer")
_MISSING = ("numpy.nan", "pandas.na")


class Indexer(Value):
    """`table.loc` or `table.iloc`."""

    def __init__(self, table: Table, *, by_position: bool) -> None:
        self.table = table
        self.by_position = by_position

    @property
    def parts(self) -> list[Value]:
        return [self.table]

    def get_item(self, machine: Machine, key: Value) -> Value:
        return machine.hook([_PLAIN], "", [self, key], {}, read_item) or self

    def set_item(self, machine: Machine, key: Value, value: Value) -> None:
        machine.hook([_PLAIN], "", [self, key, value], {}, write_item)


class View(Table):
    """A column taken from a table. Changing it in place changes the table, as its author means it to."""

    __slots__ = ("key", "whole")

    def __init__(self, frame: Frame, whole: Table, key: Value) -> None:
        super().__init__(frame)
        self.whole = whole
        self.key = key

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        before = self.frame.columns
        value = super().call_method(machine, name, arguments, keywords)
        if value is NONE and self.frame.columns is not before:
            write_through(machine, self)
        return value


class Row(Table):
    """The current row of an array. Writing to it writes to the array."""

    __slots__ = ("whole",)

    def __init__(self, frame: Frame, whole: Table) -> None:
        super().__init__(frame)
        self.whole = whole


def write_through(machine: Machine, table: Value) -> None:
    if isinstance(table, Row):
        whole = table.whole.frame
        change(machine, table.whole, whole._replace(columns=whole.columns.written_through(table.taints)))
    if isinstance(table, View):
        change(machine, table.whole, assign_columns(machine, table.whole.frame, table.key, table))


def _axes(target: Table | Indexer, key: Value) -> tuple[Table, Value, Value, bool]:
    """The table, the key of its rows, the key of its columns, and whether that one counts positions."""
    table = target.table if isinstance(target, Indexer) else target
    by_position = target.by_position if isinstance(target, Indexer) else True
    key = key.resolved
    lists_columns = target is table and table.frame.is_grouped
    if isinstance(key, Seq) and key.is_tuple and len(key.items.values) > 1 and not lists_columns:
        rows, *others = (part.resolved for part in key.items.values)
        columns = others[-1]
        if (side := next(filter(_picks_a_side, others), None)) and _is_everything(rows):
            return table, side, _EVERYTHING, by_position
        if rows.identity in (..., None) or (target is table and _picks_from_each_row(rows, columns)):
            rows = _EVERYTHING
        return table, rows, _EVERYTHING if columns is NONE else columns, by_position
    is_labelled_by_columns = target is table or (table.frame.is_one_row and not by_position)
    if is_labelled_by_columns and _names_columns(table.frame, key):
        return table, _EVERYTHING, key, False
    if table.frame.is_summary and not by_position and isinstance(key, Const) and isinstance(key.value, str):
        return table, _EVERYTHING, key, False
    return table, key, _EVERYTHING, by_position


def _is_everything(key: Value) -> bool:
    return key.is_everything if isinstance(key, Slice) else key.identity is ...


def _picks_from_each_row(rows: Value, columns: Value) -> bool:
    """As in `probabilities[np.arange(count), labels]`, where the range cuts nothing off."""
    is_array = isinstance(columns, Table) or (isinstance(columns, Unknown) and not columns.amount)
    return is_array and isinstance(rows, Range) and rows.start == ZERO


def _picks_a_side(key: Value) -> bool:
    """Whether it is like `x[:, train]` or `x[:, : int(0.8 * n)]`, so that the samples lie along that axis."""
    if isinstance(key, Slice):
        return any(amount_of(bound).is_a_share for bound in (key.start, key.stop))
    if isinstance(key, Unknown):
        return role_of(key.name) is not None and names_row_selector(key.name) and not key.amount
    if not (isinstance(key, Table) and key.frame.selector and key.has_many_rows):
        return False
    rows = key.frame.mask.chosen if key.frame.mask else key.frame.rows
    return all(part.side and part.side.role for part in rows)


def _names_columns(frame: Frame, key: Value) -> bool:
    """Whether `table[key]` picks columns, as opposed to rows."""
    if isinstance(key, Const):
        return isinstance(key.value, str)
    if isinstance(key, Seq) and any(isinstance(name, str) for name in keys_in(key)):
        return True
    is_mask = isinstance(key, Table) and key.frame.mask and key.frame.rows == frame.rows
    if (
        is_mask
        or isinstance(key, Slice | Range)
        or frame.is_array
        or (frame.columns.only and not frame.is_grouped)
    ):
        return False
    if tables := [part.frame for part in key.walk() if isinstance(part, Table) and part.frame.holds_data]:
        return all(_is_list_of_names(table, frame) for table in tables)
    if isinstance(key, Unknown):
        return not key.amount and not key.condition and not names_row_selector(key.name)
    return bool(frame.rows) or not isinstance(key, Table)


def _is_list_of_names(key: Frame, frame: Frame) -> bool:
    """The values in another file, as opposed to a mask or positions. A single row has only names."""
    if frame.is_one_row and key.is_one_row:
        return True
    is_a_file = all(part.origin.root.is_known for part in key.rows)
    return is_a_file and not key.mask and not key.is_positions and not share_origin(key.rows, frame.rows)


def read(machine: Machine, target: Table | Indexer, key: Value) -> Value:
    table, rows, columns, by_position = _axes(target, key)
    frame = table.frame
    note_windows(machine, key.resolved)
    if columns is not _EVERYTHING:
        frame = (select_positions if by_position else select_columns)(machine, frame, columns)
    if rows is _EVERYTHING and not by_position and not isinstance(columns, Seq | Slice):
        return View(frame._replace(step=machine.step()), table, columns)
    frame = select_rows(machine, frame, rows)
    if frame.rows and selection_in(rows.taints) and not isinstance(rows, Table):
        frame = frame.tainted(selection_in(rows.taints))
    value = new_table(machine, frame.unmasked)
    return Row(value.frame, table) if frame.is_one_row and frame.is_array else value


def write(machine: Machine, target: Table | Indexer, key: Value, value: Value) -> None:
    table, rows, columns, by_position = _axes(target, key)
    frame = table.frame
    if isinstance(rows, Slice) and rows.is_everything and not by_position and not isinstance(columns, Slice):
        change(machine, table, assign_columns(machine, frame, columns, value))
        return
    if value is TRUE and frame.rows and _is_blank(frame) and not frame.mask and columns is _EVERYTHING:
        change(machine, table, _set_to_true(machine, frame, rows))
        return
    frame, given = frame.unmasked, known_frame(machine, value)
    # Values that are blanked are about to be dropped, or filled by a step of their own.
    is_blanked = value is NONE or str(value.identity).lower() in _MISSING
    taints = (given.columns.blended.taints if given else value.taints) | (
        NO_TAINTS if is_blanked else rows.taints
    )
    taints -= resamplings_in(taints)
    _note_fold_pieces(machine, rows, value)
    if by_position or isinstance(columns, Slice):
        lineage = (
            frame.columns.tainted(taints) if frame.columns.only else frame.columns.written_through(taints)
        )
    else:
        lineage = add_to_columns(frame.columns, keys_in(columns), taints)
        is_a_code = isinstance(value, Const) and not is_blanked and isinstance(columns.identity, str)
        if is_a_code and isinstance(rows, Table) and rows.frame.mask:
            coded = written_under(lineage.get(columns.identity), rows.frame)
            lineage = lineage.assign(columns.identity, coded)
        elif isinstance(columns.identity, str) and given and _is_for_the_same_rows(given, rows):
            written_to = lineage.get(columns.identity)
            sources = written_to.sources | given.columns.blended.fields
            lineage = lineage.assign(columns.identity, written_to._replace(sources=sources))
    filling = [loop for loop in machine.context.loops if loop.began > table.cell.born]
    if given and given.is_one_row and not given.is_summary:
        given = gathered(given)
        frame = frame._replace(rows=()) if _was_counted_on(given, frame) else frame
    elif given and given.is_summary and selection_in(taints):
        pass  # one score for each column, which makes no rows
    elif given and not frame.rows and not (isinstance(rows, Slice) and rows.is_everything):
        outer_loops = len(machine.context.loops) - len(filling)
        is_counted = isinstance(rows, Slice) or (isinstance(rows, Unknown) and not rows.condition)
        given = (
            pieced_together(machine, given, outer_loops, table) if is_counted and given.holds_data else None
        )
        lineage = given.columns.tainted(frame.columns.taints) if given else lineage
    elif given and frame.is_array and not given.is_summary and isinstance(rows, Const | Unknown):
        given = None  # a vector that fills one row runs along the columns
    written = adopt_rows(frame._replace(columns=lineage), given)
    if isinstance(columns, Slice) and columns.is_everything and not isinstance(rows, Slice | Seq):
        written = filled_by(written, filling)
    change(machine, table, written if given and given.is_summary else with_rows(machine, written, table))
    write_through(machine, table)


def _is_for_the_same_rows(given: Frame, rows: Value) -> bool:
    """As in `df.loc[mask, "mean"] = df.loc[mask, "points"].rolling(5).mean()`."""
    mask = rows.frame.mask if isinstance(rows, Table) else None
    return mask is not None and given.columns.only is not None and given.rows == mask.chosen


def _is_blank(frame: Frame) -> bool:
    return frame.is_array and not any(column.field for column in frame.columns.all)


def _set_to_true(machine: Machine, blank: Frame, key: Value) -> Frame:
    """The mask that `mask[train_index] = True` makes of an array of zeros."""
    selected = select_rows(machine, blank, key)
    chosen = machine.opaque_subset(blank.rows) if selected.is_one_row else selected.rows
    others = complement(blank.rows, chosen)
    return blank.tainted(key.taints)._replace(selector=Mask(chosen, others) if others else None)


def _was_counted_on(given: Frame, blank: Frame) -> bool:
    """A length does not tell `rows` from `rows[800:]`, but what then fills an array of that length does."""
    return (
        _is_blank(blank)
        and contain(blank.rows, given.rows)
        and length(given.rows).only(Length) == length(blank.rows).only(Length)
    )


def _note_fold_pieces(machine: Machine, rows: Value, value: Value) -> None:
    """What is learnt for one fold and written to its rows ends up, over all the folds, in every row."""
    selector = known_frame(machine, rows)
    if selector is None or not selector.rows:
        return
    chosen = selector.mask.chosen if selector.mask else selector.rows
    splits = (cut.split for part in chosen[:1] for cut in part.cuts)
    folds = {split.key or split for split in splits if split.kind is SplitKind.FOLDS}
    for learning in of_kind(value.taints, Learning):
        if any((cut.split.key or cut.split) in folds for part in learning.rows for cut in part.cuts):
            learning.spans_folds = True


@handler
def read_item(call: Call) -> Value:
    machine, (target, key) = call.machine, call.arguments
    assert isinstance(target, Table | Indexer)
    if isinstance(target, Table) and _is_bundle(target.frame, key.identity):
        return machine.symbol(target.frame.rows, Reason.DYNAMIC_LOOKUP).member(machine, key, Unknown)
    if isinstance(key, Routine):  # as in `df[lambda rows: rows.year < 2020]`
        key = machine.invoke(key, [target.table if isinstance(target, Indexer) else target])
        return machine.item(target, Unknown() if isinstance(key, Routine) else key)
    return read(machine, target, key)


def _is_bundle(frame: Frame, key: Hashable) -> bool:
    """Whether what was taken for a table holds several, as in `loadmat(path)["Xval"]`."""
    if not (isinstance(key, str) and names_bundled_part(key)):
        return False
    may_be_one = all(
        not cuts and (not origin.root.is_known or names_archive(origin.name)) for origin, cuts in frame.rows
    )
    return may_be_one and frame.columns.rest is not None and key not in frame.columns.named


@handler
def write_item(call: Call) -> Value:
    target, key, value = call.arguments
    assert isinstance(target, Table | Indexer)
    write(call.machine, target, key.resolved, value.resolved)
    return NONE


@handler
def delete_column(call: Call) -> Value:
    table = as_table(call.machine, call.first)
    change(call.machine, table, drop_columns(call.machine, table.frame, call.arguments[1]))
    return NONE
