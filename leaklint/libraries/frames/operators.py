"""Arithmetic and comparisons on tables."""

from leaklint.flow.choices import contest, threshold
from leaklint.flow.columns import Field, FileNames, as_numbers, detached
from leaklint.flow.events import Evaluation, Score
from leaklint.flow.frames import Frame, Mask
from leaklint.flow.lineage import target_of
from leaklint.flow.linear import ONE
from leaklint.flow.passes import ForwardPass
from leaklint.flow.relations import apart
from leaklint.flow.scores import may_be_truth, record_comparison
from leaklint.flow.taints import NO_TAINTS, is_prediction, of_kind
from leaklint.libraries.frames.masks import both, compared, inverted, mask_of
from leaklint.libraries.frames.rowwise import combine, note_numbers
from leaklint.libraries.frames.selecting import drop_rows, grid_of_windows, is_a_position
from leaklint.libraries.frames.statistics import names_in
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Literal, Value, is_written_zero, taints_of
from leaklint.values.calls import Call
from leaklint.values.hooks import DECLINED
from leaklint.values.machine import Machine
from leaklint.values.numbers import Offset, amount_of
from leaklint.values.tables import Table, as_table, frame_of, known_frame, new_table
from leaklint.values.unknown import Unknown

_ARITHMETIC = ("-", "*", "/", "//", "%", "**")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@handler
def table_operator(call: Call) -> Value:
    machine, operator, operands = call.machine, call.name, [value.resolved for value in call.arguments]
    if len(operands) == 1:
        table = as_table(machine, call.first)
        return (
            new_table(machine, table.frame._replace(selector=inverted(mask_of(machine, table))))
            if table.frame.rows
            else table
        )
    left, right = operands
    if operator == ">>" and isinstance(right, Unknown) and right.gap:  # a pipe, as in `df >> drop("y")`
        return machine.unknown_call(operands, right)
    if operator in _MIRRORED or operator in ("==", "!="):
        return _compared(machine, operator, left, right)
    if operator in ("+", "-") and is_a_position(left) and isinstance(right, Const | Unknown):
        return Offset(left, amount_of(right).scaled(1 if operator == "+" else -1))
    has_rows = any((frame := known_frame(machine, value)) and frame.rows for value in operands)
    return (
        _on_tables(machine, operator, left, right)
        if has_rows or not (left.is_collection or right.is_collection)
        else DECLINED
    )


def _compared(machine: Machine, operator: str, left: Value, right: Value) -> Value:
    if isinstance(left, Table) and left.frame.rows:
        may_vary = machine.context.loops and not isinstance(right, Literal)
        for evaluation in of_kind(left.taints, Evaluation) if operator in _MIRRORED and may_vary else ():
            evaluation.is_thresholded = True
        if operator in _MIRRORED and isinstance(right.identity, int | float):
            note_numbers(machine, left.frame)
        if operator in _MIRRORED:
            left = left.tainted(threshold(machine, left.taints, right.taints))
        value = _on_tables(machine, operator, left, right)
        return _masked(frame_of(machine, value), compared(machine, left.frame, operator, right))
    if isinstance(right, Table) and right.frame.rows:
        return _compared(machine, _MIRRORED.get(operator, operator), right, left)
    contested = NO_TAINTS
    if operator in _MIRRORED:
        contested = contest(machine, left.taints | right.taints, is_with_zero=is_written_zero(right))
    return combine(machine, [left, right, Unknown(contested, amount=ONE)])


def _on_tables(machine: Machine, operator: str, left: Value, right: Value) -> Value:
    ranges = [side.frame for side in (left, right) if isinstance(side, Table) and side.frame.is_positions]
    if operator == "-" and len(ranges) == 2:
        return new_table(machine, drop_rows(machine, ranges[0], right))  # as sets
    if operator == "+" and len(ranges) == 2 and (grid := grid_of_windows(machine, *ranges)):
        return new_table(machine, grid)
    if operator == "+" and (_are_two_parts(left, right) or _lists_files(left, right)):
        return machine.call_method(as_table(machine, left), "append", [right])
    if operator == "*" and _lists_files(left) and right.identity not in (0, 1):
        return machine.call_method(left, "repeat", [right, Const(0)])
    value = combine(machine, [left, right])
    if not isinstance(value, Table) or not value.frame.rows:
        return value
    if operator in _ARITHMETIC and value.has_many_rows and not value.frame.columns.blended.is_calendar:
        value = Table(value.frame._replace(columns=as_numbers(value.frame.columns)))
    if operator == "-" and _takes_own_value_out(left, right):
        return Table(value.frame._replace(columns=detached(value.frame.columns)))
    is_overlap = operator in ("*", "+") and _meets_its_labels(left, right)
    if operator in ("-", "==", "!=") or is_overlap or (operator == "&" and _takes_in_the_target(value.frame)):
        value = _with_errors(machine, value, left, right)
    if operator == "*" and of_kind(left.taints, Score) and of_kind(right.taints, Score):
        machine.flow.products_of_errors.append((left.taints, right.taints))
    if operator in ("&", "|") and isinstance(left, Table) and isinstance(right, Table):
        masks = [mask_of(machine, left), mask_of(machine, right)]
        if operator == "&":
            return _masked(value.frame, both(machine, value.frame.rows, *masks))
        return _masked(value.frame, inverted(both(machine, value.frame.rows, *map(inverted, masks))))
    return value


def _lists_files(*sides: Value) -> bool:
    tables = (side.frame.columns for side in sides if isinstance(side, Table) and side.has_many_rows)
    is_a_listing = any([column.field for column in each.all] == [Field(FileNames, None)] for each in tables)
    return is_a_listing and not any(isinstance(side, Const) or side.text for side in sides)


def _are_two_parts(*sides: Value) -> bool:
    """Then they are lists, as the columns of some data sets are."""
    frames = [side.frame for side in sides if isinstance(side, Table) and side.has_many_rows]
    roles = {part.role for frame in frames for part in frame.rows}
    are_data = len(frames) == 2 and not is_prediction(taints_of(sides))
    return are_data and len(roles) > 1 and None not in roles and apart(frames[0].rows, frames[1].rows)


def _takes_own_value_out(total: Value, value: Value) -> bool:
    """As in `group_sum - y`, which leaves the sum of the other rows."""
    sums, own = (side.frame.columns.only if isinstance(side, Table) else None for side in (total, value))
    return bool(sums and own and own.field and own.field != sums.field and own.field.key in names_in(sums))


def _meets_its_labels(*operands: Value) -> bool:
    """Whether a network's output meets a piece of its batch other than the input, as in `mask * truth`."""
    batches = [each.frame for each in operands if isinstance(each, Table) and each.frame.is_one_row]
    passes = [this for frame in batches for this in of_kind(frame.columns.taints, ForwardPass)]
    passes = [this for this in passes if not this.step.context.loops or not this.step.context.loops[-1].ended]
    plain = [frame.columns.blended.fields for frame in batches if not is_prediction(frame.columns.taints)]
    given = {field.table for this in passes for field in this.batch.columns.blended.fields}
    return bool(passes and plain) and given.isdisjoint(field.table for field in plain[0])


def _takes_in_the_target(frame: Frame) -> bool:
    """Predictions are also masked by features, which scores nothing."""
    column = frame.columns.blended
    targets = (target_of(evaluation.fit) for evaluation in of_kind(column.taints, Evaluation))
    return any(target is None or target.name is None or target.key in names_in(column) for target in targets)


def _with_errors(machine: Machine, value: Table, *operands: Value) -> Table:
    """Predictions set against the truth are scored, even before the errors are summed up."""
    predicted = [operand for operand in operands if of_kind(operand.taints, Evaluation)]
    if len(predicted) != 1 or any(isinstance(operand, Const) for operand in operands):
        return value
    if any(isinstance(operand, Table) and not operand.frame.rows for operand in operands):
        return value
    frames = [frame_of(machine, operand) for operand in operands]
    if not all(may_be_truth(frame, frame_of(machine, predicted[0])) for frame in frames):
        return value
    score = record_comparison(machine, frames, is_monitored=True)
    score.is_of_residuals = True
    return Table(
        value.frame._replace(columns=value.frame.columns.tainted(frozenset({score, *score.evaluations})))
    )


def _masked(frame: Frame, mask: Mask | None) -> Table:
    flags = frame.columns.each(
        lambda column: column._replace(is_number=False) if column.is_number else column
    )
    return Table(frame._replace(selector=mask, columns=flags))


@handler
def invert(call: Call) -> Value:
    return call.machine.operate("~", call.first)


@handler
def comparison(call: Call) -> Value:
    return call.machine.operate(_BY_NAME[call.name], call.first, call.given("other"))


@handler
def is_between(call: Call) -> Value:
    machine, frame = call.machine, call.frame
    bounds = [(">=", call.given("left")), ("<=", call.given("right"))]
    return machine.operate("&", *(machine.operate(sign, Table(frame), bound) for sign, bound in bounds))


_BY_NAME = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
