"""Arithmetic, comparisons and truth."""

import operator as python
from collections.abc import Callable, Hashable
from typing import Any

from leaklint.flow.columns import detached
from leaklint.flow.events import Evaluation
from leaklint.flow.frames import Frame, Mask
from leaklint.flow.lineage import target_of
from leaklint.flow.linear import ONE, LinearExpr
from leaklint.flow.steps import PathCondition
from leaklint.flow.taints import of_kind
from leaklint.libraries.call import Call, handler
from leaklint.libraries.frames.coercion import as_table, frame_of, known_frame
from leaklint.libraries.frames.expressions import Expression, deferred
from leaklint.libraries.frames.joining import stack
from leaklint.libraries.frames.masks import both, compared, inverted, mask_of
from leaklint.libraries.frames.rowwise import combine
from leaklint.libraries.frames.selecting import drop_rows
from leaklint.libraries.frames.statistics import names_in
from leaklint.libraries.frames.sweeps import rows_swept
from leaklint.libraries.frames.table import Table, new_table
from leaklint.libraries.learning.choosing import contest, keep_choices
from leaklint.libraries.learning.scoring import may_be_truth, record_comparison
from leaklint.libraries.python.lists import is_row_list
from leaklint.libraries.python.numbers import Range, amount_of
from leaklint.libraries.python.strings import concatenated, is_text, percent_formatted
from leaklint.libraries.unknown import derived_unknown
from leaklint.values.machine import Machine
from leaklint.values.values import FALSE, NONE, TRUE, Const, Dict, Items, Seq, Unknown, Value, identity

_ON_CONSTANTS: dict[str, Callable[[Any, Any], Hashable]] = {
    "+": python.add,
    "-": python.sub,
    "*": python.mul,
    "/": python.truediv,
    "//": python.floordiv,
    "%": python.mod,
    "==": python.eq,
    "!=": python.ne,
    "<": python.lt,
    "<=": python.le,
    ">": python.gt,
    ">=": python.ge,
    "is": python.eq,
    "in": lambda part, whole: part in whole,
}
_ON_AMOUNTS = {
    "+": LinearExpr.plus,
    "-": LinearExpr.minus,
    "*": LinearExpr.times,
    "/": LinearExpr.over,
    "//": LinearExpr.over,
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_BY_NAME = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_LARGEST = 1e15


def binary(machine: Machine, operator: str, left: Value, right: Value) -> Value:
    left, right = left.resolved, right.resolved
    if isinstance(left, Expression) or isinstance(right, Expression):
        return deferred(machine, [left, right], lambda values: binary(machine, operator, *values))
    has_table = isinstance(left, Table) or isinstance(right, Table)
    if operator == "%" and is_text(left):
        return percent_formatted(machine, left, right)
    if operator in ("+", "/") and (is_text(left) or is_text(right)) and not has_table:
        return concatenated(machine, [left, right] if operator == "+" else [left, Const("/"), right])
    if isinstance(left, Const) and isinstance(right, Const):
        return Unknown() if is_text(left) or is_text(right) else _folded(operator, left, right)
    if isinstance(left, Dict) and isinstance(right, Dict):
        return Dict({**left.entries, **right.entries})
    if isinstance(left, Seq) or isinstance(right, Seq):
        return _on_lists(machine, operator, left, right)
    if has_table:
        return _on_tables(machine, operator, left, right)
    value = derived_unknown(
        machine, [left, right], next((v for v in (left, right) if _may_be_table(v)), None)
    )
    if operator in _ON_AMOUNTS:
        value.amount = _ON_AMOUNTS[operator](amount_of(left), amount_of(right))
    return value


def accumulated(machine: Machine, operator: str, total: Value, added: Value) -> Value:
    """`total += value`. Adding up the rows one by one makes a statistic of them."""
    loops, is_scalar = machine.context.loops, not (isinstance(total, Table) and total.frame.rows)
    adds_rows_up = operator == "+" and is_scalar and not is_text(total) and loops and loops[-1].over
    if adds_rows_up and isinstance(added, Table) and added.frame.is_one_row:
        every_row = added.frame._replace(rows=rows_swept(added.frame.rows), is_one_row=False)
        return machine.call_method(Table(every_row), "sum")
    value = binary(machine, operator, total, added)
    if isinstance(value, Const) and not is_text(value) and not all(loop.unrolled for loop in loops):
        return Range(amount_of(total), amount_of(Unknown())).counter(len(loops))
    return value


def _may_be_table(value: Value) -> bool:
    return isinstance(value, Unknown) and bool(value.reveal or not value.amount)


def _folded(operator: str, left: Const, right: Const) -> Value:
    try:
        value = _ON_CONSTANTS[operator](left.value, right.value)
    except (KeyError, TypeError, ArithmeticError):
        return Unknown()
    return Unknown() if isinstance(value, int | float) and not abs(value) < _LARGEST else Const(value)


def _on_lists(machine: Machine, operator: str, left: Value, right: Value) -> Value:
    frames = [frame for value in (left, right) if (frame := known_frame(machine, value)) and frame.rows]
    are_row_lists = all(isinstance(value, Seq) and is_row_list(machine, value) for value in (left, right))
    if len(frames) == 2 and are_row_lists and not frames[0].is_summary:
        if operator == "-":
            return new_table(machine, drop_rows(machine, frames[0], right))
        return new_table(machine, stack(machine, frames))
    if frames and (isinstance(left, Table) or isinstance(right, Table)):
        return _on_tables(machine, operator, left, right)
    first, second = (v.items if isinstance(v, Seq) else Items((v,), False, v.taints) for v in (left, right))
    taints = first.taints | second.taints
    if operator in ("+", "|"):
        is_exact = first.is_exact and second.is_exact
        values = first.values + second.values
        items = Items(
            values if is_exact else tuple(dict.fromkeys(values)), is_exact, taints, first.over or second.over
        )
        return Seq(
            items._replace(sure=first.certain | second.certain).at_most(), loops=len(machine.context.loops)
        )
    if operator == "-":
        removed = set(map(identity, second.values))
        kept = tuple(value for value in first.values if identity(value) not in removed)
        return Seq(Items(kept, first.is_exact and second.is_exact, taints))
    return Seq.many(*(first if isinstance(left, Seq) else second).values, taints=taints)


def _on_tables(machine: Machine, operator: str, left: Value, right: Value) -> Value:
    if operator == "-" and all(isinstance(side, Table) and side.frame.is_positions for side in (left, right)):
        return new_table(machine, drop_rows(machine, frame_of(machine, left), right))  # as sets
    value = combine(machine, [left, right])
    if not isinstance(value, Table) or not value.frame.rows:
        return value
    if operator == "-" and _takes_own_value_out(left, right):
        return Table(value.frame._replace(columns=detached(value.frame.columns)))
    if operator in ("-", "==", "!=") or (operator == "&" and _takes_in_the_target(value.frame)):
        value = _with_errors(machine, value, left, right)
    if operator in ("&", "|") and isinstance(left, Table) and isinstance(right, Table):
        masks = [mask_of(machine, left), mask_of(machine, right)]
        if operator == "&":
            return _masked(value.frame, both(machine, value.frame.rows, *masks))
        return _masked(value.frame, inverted(both(machine, value.frame.rows, *map(inverted, masks))))
    return value


def _takes_own_value_out(total: Value, value: Value) -> bool:
    """As in `group_sum - y`, which leaves the sum of the other rows."""
    sums, own = (side.frame.columns.only if isinstance(side, Table) else None for side in (total, value))
    return bool(sums and own and own.field and own.field != sums.field and own.field.key in names_in(sums))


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
    return Table(value.frame._replace(columns=value.frame.columns.tainted(frozenset({score}))))


def _masked(frame: Frame, mask: Mask | None) -> Table:
    return Table(frame._replace(mask=mask))


def unary(machine: Machine, operator: str, operand: Value) -> Value:
    operand = operand.resolved
    if operator == "not":
        return _negated(operand)
    if operator == "-":
        return binary(machine, "*", operand, Const(-1))
    if isinstance(operand, Expression):
        return deferred(machine, [operand], lambda values: unary(machine, operator, *values))
    if operator == "~" and isinstance(operand, Unknown):
        operand = as_table(machine, operand)
    if operator == "~" and isinstance(operand, Table) and operand.frame.rows:
        return new_table(machine, operand.frame._replace(mask=inverted(mask_of(machine, operand))))
    return operand


def _negated(operand: Value) -> Value:
    if (known := truth(operand)) is not None:
        return FALSE if known else TRUE
    condition = condition_of(operand)
    value = Unknown(operand.taints, operand.step)
    value.condition = condition._replace(holds=not condition.holds)
    return value


def compare(machine: Machine, operator: str, left: Value, right: Value) -> Value:
    left, right = left.resolved, right.resolved
    if operator in ("is not", "not in"):
        return _negated(compare(machine, "is" if operator == "is not" else "in", left, right))
    if isinstance(left, Const) and isinstance(right, Const):
        return _folded(operator, left, right)
    if operator == "in":
        return _membership(left, right)
    if operator == "is":
        is_object = NONE in (left, right) and not isinstance(left, Unknown) and not isinstance(right, Unknown)
        return FALSE if is_object else _test(left, right, holds=True)
    if isinstance(left, Expression) or isinstance(right, Expression):
        return deferred(machine, [left, right], lambda values: compare(machine, operator, *values))
    if operator == "==":
        keep_choices(left.taints | right.taints)
    if isinstance(right, Table) and right.frame.rows and not (isinstance(left, Table) and left.frame.rows):
        return compare(machine, _MIRRORED.get(operator, operator), right, left)
    if isinstance(left, Table) and left.frame.rows:
        for evaluation in of_kind(left.taints, Evaluation) if operator in _MIRRORED else ():
            evaluation.is_thresholded = True
        value = _on_tables(machine, operator, left, right)
        return _masked(frame_of(machine, value), compared(machine, left.frame, operator, right))
    if isinstance(left, Table) or isinstance(right, Table):
        contested = contest(machine, left.taints | right.taints) if operator in _MIRRORED else frozenset()
        return combine(machine, [left, right, Unknown(contested, amount=ONE)])
    test = (
        _test(left, right, holds=operator == "==")
        if operator in ("==", "!=")
        else _test(left, left, holds=True)
    )
    if operator in _MIRRORED and (contested := contest(machine, test.taints)):
        return Unknown(test.taints | contested)
    if _may_be_table(left):
        test.reveal = lambda: compare(machine, operator, Table(frame_of(machine, left)), right)
    return test


def _test(left: Value, right: Value, *, holds: bool) -> Unknown:
    test = Unknown(left.taints | right.taints)
    test.condition = (
        PathCondition(left, right.value, holds)
        if isinstance(right, Const)
        else PathCondition(test, True, True)
    )
    return test


def _membership(part: Value, whole: Value) -> Value:
    if isinstance(part, Const) and isinstance(whole, Seq | Dict):
        items = whole.items if isinstance(whole, Seq) else whole.keys
        if part.value in items.certain:
            return Unknown() if isinstance(whole, Dict) and whole.is_one_of_two else TRUE
        if items.is_exact and items.values and all(isinstance(item, Const) for item in items.values):
            return FALSE
    return Unknown(part.taints | (whole.taints if isinstance(whole, Table | Seq | Unknown) else frozenset()))


def truth(value: Value) -> bool | None:
    """Whether a value is true, if that is known."""
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Seq) and value.items.is_exact and value.items.values:
        return True
    return None


def condition_of(test: Value) -> PathCondition:
    return test.condition if isinstance(test, Unknown) and test.condition else PathCondition(test, True, True)


@handler
def invert(call: Call) -> Value:
    return unary(call.machine, "~", call.first)


@handler
def comparison(call: Call) -> Value:
    return compare(call.machine, _BY_NAME[call.name], call.first, call.given("other"))
