"""Table methods that evaluate expressions: to add columns, to select them, or to filter rows."""

import re
from ast import literal_eval
from collections.abc import Hashable, Sequence
from functools import reduce

from leaklint.flow.columns import Column, Columns, NameTest
from leaklint.flow.frames import Extent, Frame
from leaklint.flow.gaps import Reason
from leaklint.flow.relations import share_origin
from leaklint.flow.steps import Step
from leaklint.libraries.arguments import listed
from leaklint.libraries.frames.columns import add_to_columns, assign_columns, select_columns, under_name
from leaklint.libraries.frames.expressions import Expression, column, on
from leaklint.libraries.frames.row_methods import some_rows
from leaklint.libraries.frames.selecting import select_rows
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.hooks import DECLINED
from leaklint.values.joining import join_all
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, as_table, frame_of, known_frame, new_table
from leaklint.values.unknown import Unknown

_COMPARISON = re.compile(r"""\s*`?(\w+)`?\s*(<=|>=|==|!=|<>|=|<|>)\s*(@\w+|[-.\d]+|'[^']*'|"[^"]*"|)\s*""")
_MADE_BY_UNKNOWN_CODE = (Reason.UNKNOWN_CALL, Reason.UNREADABLE_MODULE)
_SQL_OPERATORS = {"=": "==", "<>": "!="}

Output = tuple[Value | None, Value]
"""A column's name, or None for columns that keep their own, and what it is computed from."""


def outputs_of(call: Call) -> list[Output]:
    """What `with_columns`, `select` or `agg` is asked for."""
    outputs: list[Output] = []
    for part in listed(call.arguments[1:]).parts:
        if isinstance(part, Dict):
            outputs += part.entries.values()
        elif isinstance(part, Table):  # a series, which goes by its own name
            outputs.append((None, part))
        elif isinstance(picked := column(call.machine, part), Expression):
            outputs.append((picked.name, picked))
    return [*outputs, *((Const(name), part) for name, part in call.keywords.items())]


def _written(machine: Machine, frame: Frame, name: Value | None, value: Value) -> Frame:
    given = known_frame(machine, value)
    machine.step(*value.steps)
    if name or given is None:
        return assign_columns(machine, frame, name or Unknown(), value)
    columns = frame.columns
    for kept in given.columns.dropped if given.columns.rest else ():
        if isinstance(kept, str) and kept not in columns.dropped:
            columns = columns.assign(kept, columns.get(kept))
    for key, each in given.columns.named.items():
        if isinstance(key, str) and each.is_certain:
            columns = columns.assign(key, under_name(each, key))
        else:
            columns = add_to_columns(columns, [key], each.taints)
    if given.columns.rest:
        columns = columns.tainted_where_unnamed(given.columns.rest.taints)
    return frame._replace(columns=columns, timeline=frame.timeline or given.timeline)


@handler
def with_columns(call: Call) -> Value:
    """Every expression sees the table as it was."""
    machine, table = call.machine, as_table(call.machine, call.first)
    outputs = [(call.given("name"), call.given("value"))] if call.entry.parameters[1:] else outputs_of(call)
    for part in (part for value in call.values[1:] for part in value.walk()):
        if isinstance(part, Unknown) and part.gap and part.gap.reason in _MADE_BY_UNKNOWN_CODE:
            machine.lose_track(part.gap)  # it may be any expression
    frame = table.frame
    for name, value in [(name, on(table, given)) for name, given in outputs]:
        frame = _written(machine, frame, name, value)
    return new_table(machine, frame)


@handler
def assign_in_turn(call: Call) -> Value:
    """Each function or expression sees the columns that were assigned before it."""
    machine, table = call.machine, as_table(call.machine, call.first)
    for name, given in outputs_of(call):
        computed = on(table, given)
        if computed is given and not isinstance(given, Table | Const | Unknown | Seq):
            computed = machine.invoke(given, [table])
        table = new_table(machine, _written(machine, table.frame, name, computed))
    return table


def columns_computed(machine: Machine, outputs: Sequence[Output]) -> Columns:
    """The columns that evaluated expressions give, side by side."""

    def columns_of(name: Value | None, value: Value) -> Columns:
        frame = known_frame(machine, value)
        machine.step(*value.steps)
        columns = frame.columns if frame else Columns.single(Column(value.taints))
        if name is None or (isinstance(name, Unknown) and name.identity in columns.named):
            return columns
        return Columns.single(under_name(columns.blended, name.identity), name.identity)

    return reduce(Columns.beside, (columns_of(*output) for output in outputs), Columns({}))


@handler
def select_expressions(call: Call) -> Value:
    machine, table = call.machine, as_table(call.machine, call.first)
    given = listed(call.arguments[1:])
    if any(isinstance(part, Table) and part.frame.is_positions for part in given.parts):
        return machine.item(table, join_all(given.parts))
    frame = table.frame._replace(is_array=False)
    if not call.keywords and not any(isinstance(p, Expression) or p.identity == "*" for p in given.parts):
        return machine.item(Table(frame), given)
    outputs = [(name, on(table, value)) for name, value in outputs_of(call)]
    columns = columns_computed(machine, outputs).tainted(given.items.taints)
    results = [result for _, value in outputs if (result := known_frame(machine, value))]
    if results and all(result.is_summary for result in results):
        return new_table(machine, Frame((), columns, extent=Extent.SUMMARY))
    main = next((result for result in results if result.holds_data), frame)
    timeline = next(filter(None, (result.timeline for result in results)), None)
    columns = columns if given.items.is_exact else columns.uncertain()
    selected = frame.with_values(columns)._replace(rows=main.rows, timeline=timeline, selected=machine.step())
    return new_table(machine, selected)


@handler
def filtered(call: Call) -> Value:
    """The rows that meet every condition. Given names or a pattern, pandas filters the columns."""
    machine, table = call.machine, as_table(call.machine, call.first)
    conditions = [_parsed(machine, part) for part in listed(call.arguments[1:]).parts]
    if not call.arguments[1:] and call.keywords.keys().isdisjoint(call.entry.parameters):
        conditions = [
            machine.operate("==", column(machine, Const(name)), value)
            for name, value in call.keywords.items()
        ]
    if conditions and all(isinstance(condition, Expression | Table) for condition in conditions):
        frame = table.frame
        for mask in [on(table, condition) for condition in conditions]:
            machine.step(*mask.steps)
            frame = select_rows(machine, frame, mask)
        return new_table(machine, frame)
    if isinstance(names := call.get("items"), Seq):
        return new_table(machine, select_columns(machine, table.frame, names))
    if names:
        return some_rows(call)
    return new_table(machine, _named_like(table.frame, call.constant("like"), machine.step()))


def _named_like(frame: Frame, part: Hashable, step: Step) -> Frame:
    """The columns that `filter(like=part)` keeps. Of those whose names are not known it keeps some."""
    doubted = frame.columns.uncertain()
    if not isinstance(part, str):
        return frame._replace(columns=doubted)
    others = {key: column for key, column in doubted.named.items() if not isinstance(key, str)}
    kept = {key: each for key, each in frame.columns.named.items() if isinstance(key, str) and part in key}
    rest = frame.columns.rest and frame.columns.rest.among_named((NameTest(re.escape(part)),))
    dropped = doubted.dropped.union(name for name in doubted.named if isinstance(name, str))
    return frame._replace(columns=Columns(others | kept, rest, dropped), selected=step)


def _parsed(machine: Machine, condition: Value) -> Value:
    """The expression that a string such as `"year < 2020"` holds, if it is one comparison."""
    found = _COMPARISON.fullmatch(condition.text) if isinstance(condition, Const | Unknown) else None
    if found is None:
        return condition
    name, operator, written = found.groups()
    value: Value | None = _literal(written) if isinstance(condition, Const) else None
    if value is None:  # `@year` or `{year}`: the same variables are taken to hold the same value
        variables = [argument.names for argument in machine.site().arguments.values()]
        value = machine.symbol((written, *variables, machine.context.loops))
    return machine.operate(_SQL_OPERATORS.get(operator, operator), column(machine, Const(name)), value)


def _literal(text: str) -> Const | None:
    try:
        return Const(literal_eval(text))
    except (SyntaxError, ValueError):
        return None


@handler
def queried(call: Call) -> Value:
    machine, table = call.machine, as_table(call.machine, call.first)
    condition = _parsed(machine, call.given("expr"))
    if not isinstance(condition, Expression) or table.frame.is_summary:
        return some_rows(call)
    return call.returning(select_rows(machine, table.frame, on(table, condition)))


@handler
def rows_where(call: Call) -> Value:
    """Spark's `where` filters. So in effect does pandas', which blanks whole rows if given only a mask."""
    condition, frame = call.last, call.frame
    if len(call.values) != 2 or frame.columns.only or not frame.holds_data:
        return DECLINED
    is_mask = isinstance(condition, Table) and condition.frame.columns.only
    return filtered(call) if is_mask or isinstance(condition, Expression | Const) else DECLINED


@handler
def removed_rows(call: Call) -> Value:
    machine, table = call.machine, as_table(call.machine, call.first)
    if not isinstance(call.last, Expression):
        return DECLINED
    masks = (on(table, condition) for condition in call.arguments[1:])
    mask = reduce(lambda first, second: machine.operate("&", first, second), masks)
    return new_table(machine, select_rows(machine, table.frame, machine.operate("~", mask)))


@handler
def without_rows_of(call: Call) -> Value:
    """Spark's `subtract` takes out some of a table's own rows. That of pandas is arithmetic."""
    frame, other = call.frame, frame_of(call.machine, call.last)
    is_a_part = other.holds_data and other.rows != frame.rows and share_origin(frame.rows, other.rows)
    if not is_a_part or frame.columns.only or other.is_one_row:
        return DECLINED
    return call.machine.call_method(call.first, "difference", [call.last])
