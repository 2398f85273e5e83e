"""Selecting, dropping and assigning a table's columns."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from leaklint.flow.columns import UNNAMED, AllBut, Column, Columns, Field, Span
from leaklint.flow.events import Learning, LearningKind, resamplings_in, selection_in
from leaklint.flow.frames import Frame
from leaklint.flow.rows import share_rows
from leaklint.flow.taints import Taints, of_kind, surviving_doubt
from leaklint.values.base import Const, Items, Slice, Value
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.settings import Setting
from leaklint.values.tables import Table, known_frame
from leaklint.values.unknown import Unknown


class _OtherName(Value):
    def tainted(self, taints: Taints) -> Value:
        """The one that won a search is a name of its own."""
        has_won = any(each.kind is LearningKind.SEARCH for each in of_kind(taints, Learning))
        return Unknown(taints) if has_won else self


ANY_OTHER_NAME = _OtherName()
"""In a list of a table's columns, those whose names are not known."""


class _Names(Seq):
    """A table's `columns`. A mask such as `df.columns != "id"` is taken for the names that it keeps."""

    __slots__ = ()
    operator_priority = 1

    def operate(self, machine: Machine, operator: str, operands: Sequence[Value]) -> Value | None:
        if operator == "!=" and isinstance(operands[-1].identity, str):
            return machine.call_method(self, "difference", operands[-1:])
        tables = (each for each in operands if isinstance(each, Table))
        return next((table.operate(machine, operator, operands) for table in tables), None)


def names_of(frame: Frame) -> Seq:
    columns = frame.columns
    names: list[Value] = [Const(name) for name in columns.named if isinstance(name, str)]
    is_exact = len(names) == len(columns.all) and all(column.is_certain for column in columns.all)
    if len(names) < len(columns.all):
        names.append(ANY_OTHER_NAME)
    sure = frozenset(name for name, column in columns.named.items() if column.is_certain)
    if (rest := columns.rest) and rest.field and (rest.is_certain or rest.if_numeric):
        doubted = (name for name, each in columns.named.items() if not (each.is_certain or each.if_numeric))
        sure |= {AllBut(rest.field.table, columns.dropped.union(doubted), only_numbers=not rest.is_certain)}
    return _Names(Items(tuple(names), is_exact, selection_in(columns.taints), sure=sure))


def name_of(frame: Frame) -> Hashable:
    """The name that a single column had in its table."""
    column = frame.columns.only
    return column.field.name if column and column.field else None


def key_of(name: Value) -> Hashable:
    return UNNAMED if name is ANY_OTHER_NAME else name.identity


def keys_in(names: Value) -> list[Hashable]:
    names = names.resolved
    return [key_of(name) for name in (names.items.values if isinstance(names, Seq) else [names])]


def names_among(keys: Value) -> frozenset[str]:
    return frozenset(name for name in keys_in(keys) if isinstance(name, str))


def select_columns(machine: Machine, frame: Frame, key: Value) -> Frame:
    key = key.resolved
    if isinstance(key, Slice):
        return select_positions(machine, frame, key)
    columns = frame.columns.select(keys_in(key))
    if isinstance(key, Seq) and not key.items.is_exact:
        sure = {name: frame.columns.get(name) for name in columns.named if name in key.items.sure}
        doubted = columns.uncertain()
        columns = _with_the_rest(doubted._replace(named={**doubted.named, **sure}), frame.columns, key.items)
    if frame.is_summary:
        named = {name: _about(column, name) for name, column in columns.named.items()}
        columns = columns._replace(named=named)
    return _selected(machine, frame, columns, key)


def _with_the_rest(chosen: Columns, whole: Columns, names: Items) -> Columns:
    """A list such as `[name for name in df.columns if name != "id"]` takes in the columns without names."""
    rest = whole.rest
    for others in (each for each in names.sure if isinstance(each, AllBut)):
        if rest and rest.field and rest.field.table is others.table:
            chosen = chosen._replace(rest=rest, dropped=whole.dropped.union(others.excluded, whole.named))
            if others.only_named:
                kept = rest.doubted if others.only_numbers else rest.among_named(others.only_named)
                return chosen._replace(rest=kept)
            if not others.only_numbers:
                return chosen
            named = {
                name: column
                if column.is_certain or name in others.excluded or not isinstance(name, str)
                else whole.named.get(name, column).among_numbers
                for name, column in chosen.named.items()
            }
            return chosen._replace(named=named, rest=rest.among_numbers)
    return chosen


def _selected(machine: Machine, frame: Frame, columns: Columns, key: Value) -> Frame:
    if settings := [name for name in key.parts or [key] if type(name) is Setting]:
        machine.stage_log.settings.setdefault(machine.step(), []).extend(settings)
    taints = key.taints
    chosen_by = (
        taints if frame.is_summary or not taints else selection_in(taints) | _searched(machine, taints)
    )
    return frame.unmasked._replace(columns=columns.tainted(chosen_by), selected=machine.step())


def _searched(machine: Machine, taints: Taints) -> Taints:
    """Names that won a search which is now over, as in forward selection, were chosen with the labels."""
    return frozenset(
        Learning(LearningKind.SELECTION, search.step, search.data)
        for search in of_kind(taints, Learning)
        if search.kind is LearningKind.SEARCH
        and set(search.step.context.loops).isdisjoint(machine.context.loops)
    )


def _about(column: Column, name: Hashable) -> Column:
    """A column picked from a summary of every column is a summary of that one."""
    subjects = frozenset({name})
    taints = (
        replace(taint, subjects=subjects) if isinstance(taint, Learning) and taint.subjects is None else taint
        for taint in column.taints
    )
    return column._replace(taints=frozenset(taints))


def select_positions(machine: Machine, frame: Frame, key: Value) -> Frame:
    columns = frame.columns
    if isinstance(key, Slice) and key.is_everything:
        return frame
    start, stop = (
        (key.start.identity or 0, key.stop.identity) if isinstance(key, Slice) else (key.identity, None)
    )
    if not isinstance(start, int) or not isinstance(stop, int | None):
        span = Span(None, start, stop) if isinstance(key, Slice) else None
        return _selected(machine, frame, columns.uncertain()._replace(span=span), key)
    names = list(columns.named)
    if not frame.rows and names == list(range(len(names))) and key.identity in range(-len(names), len(names)):
        return _selected(machine, frame, Columns.single(columns.named[names[start]]), key)
    if key.identity == 0 and len(columns.all) == 1 and columns.only and isinstance(names[0], str):
        return _selected(machine, frame, columns, key)
    is_closed = len(names) > 1 and columns.rest is None and all(isinstance(name, str) for name in names)
    if is_closed and all(column.is_certain for column in columns.all):
        chosen = names[start:stop] if isinstance(key, Slice) else names[start:][:1]
        return _selected(machine, frame, columns.select(chosen), key)
    layout = _layout(columns)
    some = columns.uncertain()
    if isinstance(key, Slice):
        return _selected(machine, frame, some._replace(span=Span(layout, start, stop)), key)
    return _selected(machine, frame, Columns.single(Column(some.blended.taints, Field(layout, start))), key)


def _layout(columns: Columns) -> object:
    """Equal for tables whose columns are at the same positions."""
    if columns.rest is None or columns.rest.field is None or not columns.rest.is_certain:
        return object()
    if not columns.named and not columns.dropped:
        return columns.rest.field.table
    return columns.rest.field.table, tuple(columns.named), columns.dropped


def drop_columns(machine: Machine, frame: Frame, names: Value) -> Frame:
    return _selected(
        machine,
        frame,
        frame.columns.drop(keys_in(names)).tainted(selection_in(machine.control_taints)),
        names,
    )


def assign_columns(machine: Machine, frame: Frame, key: Value, value: Value) -> Frame:
    """`frame[key] = value`, for one column or several."""
    given = known_frame(machine, value)
    names, columns = keys_in(key), frame.columns
    column = given.columns.blended if given else Column(value.taints, Field.fresh())
    if given and (not given.rows or (given.is_summary and given.rows != frame.rows)):
        # One row for each group does not line up with the table's rows, so the column is left empty.
        is_misaligned = given.rows and frame.holds_data
        column = Column(frozenset() if is_misaligned else column.taints, Field.fresh())
    if frame.rows and not resamplings_in(frame.columns.taints):
        column = column._replace(taints=column.taints - resamplings_in(column.taints))
    if isinstance(value, Const):
        column = column._replace(constants=((value.value, frame.rows),))
    is_exact = not isinstance(key, Seq) or key.items.is_exact
    if not is_exact or not any(isinstance(name, str) for name in names):
        return adopt_rows(frame._replace(columns=add_to_columns(columns, names, column.taints)), given)
    is_certain = not any(loop.is_in_doubt for loop in machine.context.loops)
    matching = list(given.columns.all) if given and given.columns.rest is None else []
    for position, name in enumerate(names):
        if len(names) == len(matching) > 1:
            column = matching[position]
        if isinstance(name, str):
            own = under_name(column if len(names) in (1, len(matching)) else _part(column), name)
            old = columns.named.get(name)
            is_recoded = old is not None and old.is_certain and old.fields <= own.fields
            columns = columns.assign(name, own._replace(is_certain=is_certain or is_recoded))
        else:
            columns = add_to_columns(columns, [name], column.taints)
    return adopt_rows(frame._replace(columns=columns), given)


def _part(column: Column) -> Column:
    """One of several columns that were assigned together, with no telling which."""
    return Column(column.taints, Field.fresh())


def under_name(column: Column, name: Hashable) -> Column:
    field = column.field
    if field is None or field.name is None:
        field = Field(field.table if field else object(), name)
    return column._replace(field=field)


def add_to_columns(columns: Columns, names: Iterable[Hashable], taints: Taints) -> Columns:
    """After a write that may leave some of these columns' values as they were."""
    # What a write through an unknown name took from one of the columns does not spread to the others.
    new = surviving_doubt(taints - columns.taints)
    for name in names:
        if isinstance(name, str):
            columns = columns.assign(name, columns.get(name).tainted(taints))
        elif name is UNNAMED:
            columns = columns.tainted_where_unnamed(new)
        elif taints:
            columns = columns.tainted(new).assign(
                name, Column(taints, Field(object(), name), is_certain=False)
            )
    return columns


def adopt_rows(frame: Frame, given: Frame | None) -> Frame:
    """An empty table takes the rows of what is first written to it, and any table its place in time."""
    if given is None or given.is_summary:
        return frame
    if not frame.rows and not given.is_one_row:
        return given._replace(columns=frame.columns, selector=None, groups=None, is_array=frame.is_array)
    if not all(part.origin.root.is_known for part in frame.rows):
        share_rows(given.rows, frame.rows)
    return frame._replace(timeline=frame.timeline or given.timeline)
