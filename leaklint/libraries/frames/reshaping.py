"""Table methods that drop, rename, reorder or filter."""

from leaklint.flow.amounts import ZERO
from leaklint.flow.columns import Columns, Field
from leaklint.flow.events import Learning, resamplings_in
from leaklint.flow.frames import Mask
from leaklint.flow.relations import share_origin
from leaklint.flow.rows import By, complement, take
from leaklint.libraries.call import Call, handler
from leaklint.libraries.frames.columns import (
    ANY_OTHER_NAME,
    assign_columns,
    drop_columns,
    keys_in,
    name_of,
    names_among,
    names_of,
    select_columns,
)
from leaklint.libraries.frames.expressions import Expression, on
from leaklint.libraries.frames.rowwise import combine, detached, recast, result
from leaklint.libraries.frames.selecting import (
    between,
    compared,
    drop_rows,
    inverted,
    mask_of,
    select_rows,
    unlabelled,
)
from leaklint.libraries.frames.table import (
    Table,
    as_table,
    change,
    frame_of,
    known_frame,
    made,
    positions_of,
    unexplained_subset,
)
from leaklint.libraries.frames.timing import holds_dates, in_time, is_date
from leaklint.libraries.learning.choosing import choose, rank, take_first
from leaklint.libraries.python.numbers import amount_of
from leaklint.runtime.values import NONE, Const, Dict, Items, Seq, Unknown, Value, identity


@handler
def drop(call: Call) -> Value:
    machine, labels = call.machine, call.get("labels", "index")
    frame = frame_of(machine, call.first)
    # Polars and Spark drop columns only, and take them one by one.
    are_names = len(call.arguments) > 1 and all(
        isinstance(identity(name), str) for name in call.arguments[1:]
    )
    if (are_names and not call.get("axis") and not frame.is_summary) or (
        are_names and len(call.arguments) > 2
    ):
        labels = Seq.of(*call.arguments[1:])
    names = call.get("columns") or (labels if call.along_columns or _lists_names(labels) else None)
    if names and not (frame.is_summary and not call.get("columns") and not call.along_columns):
        return result(call, drop_columns(machine, frame, names))
    if labels and call.constant("axis") is ...:
        return result(call, frame._replace(columns=frame.columns.uncertain()))
    return result(call, drop_rows(machine, frame, labels) if labels and frame.rows else frame)


def _lists_names(labels: Value | None) -> bool:
    return labels is not None and any(isinstance(name, str) for name in keys_in(labels))


@handler
def delete(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    if call.along_columns:
        return made(call.machine, drop_columns(call.machine, frame, Unknown((call.get("obj") or NONE).marks)))
    return made(call.machine, drop_rows(call.machine, frame, call.get("obj") or Unknown()))


@handler
def difference(call: Call) -> Value:
    """The positions or labels that are not among some others."""
    machine, removed = call.machine, call.get("other") or Unknown()
    frame = frame_of(machine, call.first)
    return made(machine, drop_rows(machine, frame, removed))


@handler
def column_by_name(call: Call) -> Value:
    return call.machine.item(call.first, call.get("key") or Unknown())


@handler
def reindex(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    names = call.get("columns") or (call.get("labels") if call.along_columns else None)
    if names:
        return made(call.machine, select_columns(call.machine, frame, names))
    labels = call.get("labels", "index")
    is_subset = (
        isinstance(labels, Table)
        and labels.frame.is_positions
        and share_origin(frame.rows, labels.frame.rows)
    )
    return made(call.machine, select_rows(call.machine, frame, labels) if labels and is_subset else frame)


@handler
def pop(call: Call) -> Value:
    machine, name = call.machine, call.get("item") or Unknown()
    table = as_table(machine, call.first)
    column = made(machine, select_columns(machine, table.frame, name))
    change(machine, table, drop_columns(machine, table.frame, name))
    return column


@handler
def insert(call: Call) -> Value:
    table = as_table(call.machine, call.first)
    name, value = call.get("column") or Unknown(), call.get("value") or Unknown()
    change(call.machine, table, assign_columns(call.machine, table.frame, name, value))
    return NONE


@handler
def rename(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    columns, mapping = frame.columns, call.get("columns", "mapper", "name")
    if isinstance(mapping, Const) and columns.only:
        columns = Columns.single(columns.only, mapping.value)
    elif isinstance(mapping, Dict):
        for old, (_, new) in mapping.entries.items():
            is_present = old in columns.named or columns.rest or frame.is_summary
            if is_present:
                column = select_columns(call.machine, frame, mapping.entries[old][0]).columns.blended
                columns = columns.drop([old]).assign(identity(new), column)
    elif mapping:
        columns = columns.mixed()
    return result(call, frame._replace(columns=columns))


@handler
def reset_index(call: Call) -> Value:
    return rename(call) if call.get("name") else result(call, frame_of(call.machine, call.first))


@handler
def some_columns(call: Call) -> Value:
    machine = call.machine
    table = as_table(machine, call.first)
    condition = call.get("items")
    if isinstance(condition, Expression | Table):
        return made(machine, select_rows(machine, table.frame, on(table, condition)))
    if isinstance(condition, Seq):
        return made(machine, select_columns(machine, table.frame, condition))
    if condition:
        return some_rows(call)
    return made(machine, table.frame._replace(columns=table.frame.columns.uncertain()))


@handler
def some_rows(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    rows = unexplained_subset(call.machine, frame.rows, By.FILTER)
    return result(call, frame._replace(rows=rows, is_grouped=False))


@handler
def thin(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    return result(call, frame._replace(thinned=call.machine.step(), mask=None))


@handler
def deduplicate(call: Call) -> Value:
    machine, frame = call.machine, frame_of(call.machine, call.first)
    if call.constant("keep") is False:  # this takes out of a table the rows that were stacked under it
        columns = frame.columns.each(lambda c: c._replace(marks=c.marks - resamplings_in(c.marks)))
        frame = frame._replace(rows=unexplained_subset(machine, frame.rows[:1]), columns=columns)
    if keys := call.get("subset") or (None if frame.columns.rest else names_of(frame)):
        frame = frame._replace(unique_by=names_among(keys))
    return result(call, frame._replace(thinned=machine.step(), mask=None))


@handler
def dummies(call: Call) -> Value:
    """The encoded columns take new names, so what is dropped afterwards cannot be followed."""
    frame = frame_of(call.machine, call.first)
    columns = frame.columns
    if columns.only:
        columns = Columns.single(columns.only)
    elif encoded := call.get("columns"):
        marks = columns.select(keys_in(encoded)).marks
        columns = columns.drop(keys_in(encoded)).beside(
            Columns.single(columns.get(None)._replace(marks=marks))
        )
    elif columns.rest:
        columns = columns._replace(rest=columns.rest._replace(field=Field.fresh()))
    return made(call.machine, frame._replace(columns=columns, is_array=False))


@handler
def head(call: Call) -> Value:
    machine = call.machine
    frame, size = frame_of(machine, call.first), amount_of(call.get("n") or Const(5))
    if size.constant == 1:
        frame = frame._replace(columns=frame.columns.marked(take_first(machine, frame.columns.marks)))
    if not frame.rows:
        return made(machine, frame)
    if frame.is_grouped:
        return some_rows(call)
    bounds = (size.scaled(-1), None) if call.name == "tail" else (ZERO, size)
    return made(machine, between(machine, frame, *bounds))


@handler
def sort(call: Call) -> Value:
    machine, by = call.machine, call.get("by", "columns")
    frame = frame_of(machine, call.first)
    if by and any(is_date(frame.columns, name) for name in keys_in(by)):
        frame = in_time(machine, frame)._replace(shuffled=None)
    if frame.is_summary or not frame.rows:
        marks = select_columns(machine, frame, by).columns.marks if by else frame.columns.marks
        if call.constant("n") == 1:
            choose(machine, marks)
        learnt = frozenset(mark for mark in marks if isinstance(mark, Learning))
        frame = frame._replace(columns=frame.columns.marked(learnt | rank(machine, marks)))
    elif call.get("n"):
        frame = frame._replace(rows=unexplained_subset(machine, frame.rows))
    return result(call, frame)


@handler
def sort_index(call: Call) -> Value:
    return result(call, frame_of(call.machine, call.first)._replace(shuffled=None))


@handler
def is_among(call: Call) -> Value:
    machine, values = call.machine, call.get("values") or Unknown()
    frame, others = frame_of(machine, call.first), known_frame(machine, values)
    mask = compared(machine, frame, "in", values)
    if others and others.rows and not others.is_summary:
        chosen = take(frame.rows, others.rows)
        if not (frame.is_positions or holds_dates(frame) or share_origin(frame.rows, others.rows)):
            for cut in others.rows[0].cuts:  # it was a list of groups that was split
                cut.split.respects_time = cut.split.respects_groups = True
                cut.split.column = name_of(frame)
        left = complement(frame.rows, chosen)
        mask = Mask(chosen, left) if left and frame.rows != chosen else None
    columns = frame.columns.marked(values.marks if others is None or others.is_summary else frozenset())
    return made(machine, frame._replace(columns=columns, mask=mask, is_positions=False))


@handler
def is_missing(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    mask = unlabelled(frame) if frame.columns.only else None
    if mask is None and frame.columns.only and frame.rows:
        mask = compared(call.machine, frame, "==", Const("<missing>"))
    mask = inverted(mask) if mask and "not" in call.name else mask
    return made(call.machine, frame._replace(columns=detached(frame.columns), mask=mask, is_positions=False))


@handler
def where(call: Call) -> Value:
    """With a condition alone, the positions where it holds."""
    condition = call.first
    if len(call.arguments) > 1 or not isinstance(condition, Table) or not condition.frame.rows:
        return combine(call.machine, call.values)
    chosen = positions_of(condition.frame)._replace(rows=mask_of(call.machine, condition).chosen)
    positions = made(call.machine, chosen)
    return positions if call.name in ("flatnonzero", "argwhere") else Seq.of(positions)


@handler
def take_rows(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    if call.along_columns:
        return made(call.machine, frame._replace(columns=frame.columns.uncertain()))
    return made(
        call.machine, select_rows(call.machine, frame, call.get("indices", "index", "key") or Unknown())
    )


@handler
def to_list(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    if not frame.rows or frame.is_summary:
        return Seq.many(Unknown(frame.columns.marks, frame.step))
    return Seq(Items((Table(frame._replace(is_one_row=True)),), False, over=frame.rows))


@handler
def distinct(call: Call) -> Value:
    """A list of categories teaches nothing. Its length is not the number of rows."""
    frame = known_frame(call.machine, call.first)
    return Unknown(call.first.marks) if frame is None or frame.is_summary or not frame.rows else Unknown()


@handler
def each_row(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    row = Table(frame._replace(is_one_row=bool(frame.rows)))
    label = Table(positions_of(row.frame)) if frame.rows and not frame.is_summary else Unknown(row.marks)
    item = row if call.name in ("itertuples", "iter_rows") else Seq.of(label, row)
    if (
        call.name != "iterrows"
        and item is not row
        and frame.rows
        and not frame.is_summary
        and not frame.columns.only
    ):
        return Seq.many(
            Seq.of(ANY_OTHER_NAME, made(call.machine, select_columns(call.machine, frame, ANY_OTHER_NAME)))
        )
    return Seq(Items((item,), False, over=() if frame.is_summary else frame.rows))


@handler
def align(call: Call) -> Value:
    both = (call.first, call.get("other") or Unknown())
    frames = (frame_of(call.machine, value) for value in both)
    return Seq.of(
        *(made(call.machine, frame._replace(columns=frame.columns.uncertain())) for frame in frames)
    )


@handler
def rearrange(call: Call) -> Value:
    """Rows become columns or columns rows, so that the result is another data set."""
    machine = call.machine
    frame = frame_of(machine, call.first)
    rows = unexplained_subset(machine, frame.rows)
    return made(
        machine, frame._replace(rows=rows, columns=detached(frame.columns.uncertain()).mixed(), mask=None)
    )


@handler
def transpose(call: Call) -> Value:
    """With axes given, it is taken to reorder those within a row."""
    frame = known_frame(call.machine, call.first)
    if frame is None or call.values[1:] or frame.columns.only or isinstance(call.first, Seq):
        return recast(call)
    return made(call.machine, frame._replace(is_transposed=not frame.is_transposed))
