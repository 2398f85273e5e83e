"""Groups of rows, and their aggregates."""

from collections.abc import Hashable

from leaklint.flow.columns import Column, Columns
from leaklint.flow.events import Evaluation, Grouping
from leaklint.flow.frames import Frame, Groups
from leaklint.flow.scores import scored
from leaklint.flow.taints import of_kind
from leaklint.libraries.arguments import listed
from leaklint.libraries.frames.accessors import Accessor
from leaklint.libraries.frames.columns import keys_in, select_columns
from leaklint.libraries.frames.expressions import Expression, names_picked, on
from leaklint.libraries.frames.projection import columns_computed, outputs_of
from leaklint.libraries.frames.reshaping import rearrange
from leaklint.libraries.frames.statistics import across_columns, summarised, summary_of
from leaklint.libraries.frames.time_series import is_date
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Value, constant_of, taints_of
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.hooks import DECLINED
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, as_table, frame_of, new_table, summary
from leaklint.values.unknown import Unknown

_COUNTS = ("count", "size", "len")


@handler
def group(call: Call) -> Value:
    machine = call.machine
    frame = call.frame
    # The first level of an index gathers again the pieces that one row was exploded or stacked into.
    if call.along_columns or call.constant("level") == 0:
        return Accessor("elements", frame, lambda each: each._replace(columns=each.columns.uncertain()))
    keys = [
        name for name in keys_in(names_picked(listed([call.get("by") or Seq.of()]))) if isinstance(name, str)
    ]
    machine.flow.groupings += [Grouping(machine.step(), frame.rows, name) for name in keys]
    by_date = len(keys) == 1 and is_date(frame.columns, keys[0])
    return new_table(
        machine, frame._replace(groups=Groups(frozenset(keys), machine.step() if by_date else None))
    )


@handler
def aggregate(call: Call) -> Value:
    machine = call.machine
    table = as_table(machine, call.first)
    frame, how = table.frame, call.get("func")
    if call.along_columns:
        return across_columns(machine, frame)
    named: dict[Hashable, Column] = {}
    if isinstance(how, Dict):
        for name, (key, functions) in how.entries.items():
            named[name] = _aggregated(machine, select_columns(machine, frame, key), functions).blended
    if _has_expressions(call):
        columns = columns_computed(machine, [(name, on(table, each)) for name, each in outputs_of(call)])
        return summary_of(machine, frame, columns)
    for name, recipe in call.keywords.items():
        if isinstance(recipe, Seq) and len(recipe.items.values) == 2:
            column, function = recipe.items.values
            named[name] = _aggregated(machine, select_columns(machine, frame, column), function).blended
        elif how is None:
            named[name] = _aggregated(machine, frame, recipe).blended
    if isinstance(how, Seq) and frame.columns.only:
        named = {
            function.identity: _aggregated(machine, frame, function).blended for function in how.items.values
        }
    columns = Columns(named) if named else _aggregated(machine, frame, how or Const("mean"))
    return summary_of(machine, frame, columns) if frame.rows else summary(machine, frame.columns.taints)


def _has_expressions(call: Call) -> bool:
    return any(isinstance(part, Expression) for value in call.values[1:] for part in value.walk())


@handler
def aggregate_windows(call: Call) -> Value:
    """Expressions over each window or period, in which a statistic is of a row and its neighbours."""
    machine, windows = call.machine, call.first
    if not (isinstance(windows, Accessor) and _has_expressions(call)):
        return DECLINED
    row = Table(windows.source.one_row)
    columns = columns_computed(machine, [(name, on(row, each)) for name, each in outputs_of(call)])
    return call.returning(windows.result(windows.source.with_values(columns)))


@handler
def each_group(call: Call) -> Value:
    groups = call.machine.items_of(group(call)).values[0]
    if call.is_set("as_dict"):
        return Dict({object(): (groups.parts[0], groups.parts[1])})
    return Seq.many(*groups.parts[1:])


def _aggregated(machine: Machine, frame: Frame, function: Value) -> Columns:
    return summarised(machine, frame, of_values=constant_of(function) not in _COUNTS)


@handler
def pivot(call: Call) -> Value:
    if call.get("columns"):
        return rearrange(call)
    frame = call.frame._replace(groups=Groups())
    if values := call.get("values"):
        frame = select_columns(call.machine, frame, values)
    return summary_of(call.machine, frame, summarised(call.machine, frame).mixed())


@handler
def cross_table(call: Call) -> Value:
    """Counts of one column against another: of predictions, a confusion matrix."""
    machine = call.machine
    frames = [frame_of(machine, value) for value in call.values[:2]]
    if of_kind(taints_of(call.values), Evaluation):
        return summary(machine, scored(machine, frames))
    frame = frames[-1]._replace(groups=Groups()) if frames else frame_of(machine, Unknown())
    return summary_of(machine, frame, summarised(machine, frame).mixed())
