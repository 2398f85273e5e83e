"""Arithmetic and comparisons."""

import operator as python
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from leaklint.flow.choices import contest, keep_choices
from leaklint.flow.events import Score
from leaklint.flow.linear import Cursor, LinearExpr, cursor_in
from leaklint.flow.rows import counted_by, union
from leaklint.flow.scores import record_score
from leaklint.flow.taints import NO_TAINTS, of_kind
from leaklint.flow.windows import rows_swept
from leaklint.flow.word_counts import frequency_cut
from leaklint.interpreter.builtins.strings import concatenated, is_text, percent_formatted, with_words_of
from leaklint.interpreter.conditions import TypeOf, conditions_of, is_equal, negated, question, tested
from leaklint.values.base import NONE, TRUE, Const, Items, Method, Value, is_written_zero
from leaklint.values.dictionaries import Dict, OptionalKey
from leaklint.values.hooks import External
from leaklint.values.machine import Machine
from leaklint.values.numbers import Among, Range, Turn, amount_of
from leaklint.values.objects import Instance
from leaklint.values.sequences import Seq, bounded
from leaklint.values.settings import Setting, as_tested, derived
from leaklint.values.tables import Table, frame_of, summary
from leaklint.values.unknown import Unknown, derived_unknown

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
    "in": lambda part, whole: part in whole,
}
_ON_AMOUNTS = {
    "+": LinearExpr.plus,
    "-": LinearExpr.minus,
    "*": LinearExpr.times,
    "/": LinearExpr.over,
    "//": LinearExpr.over,
}
COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
_TESTS = COMPARISONS | {"is", "in"}
_LARGEST = 1e15


def operate(machine: Machine, operator: str, operands: Sequence[Value]) -> Value:
    left, right = operands[0], operands[-1]
    if operator == "not":
        return negated(left)
    if operator in ("is not", "not in"):
        return negated(operate(machine, "is" if operator == "is not" else "in", operands))
    if operator in _TESTS and Setting in (type(left), type(right)):
        left, right = operands = as_tested(machine, operands)
        if operator in ("==", "!=") and isinstance(left, Const):
            left, right = right, left
    if operator in ("is", "==", "!=") and isinstance(left, TypeOf) and isinstance(right, External):
        return negated(left.is_exactly(right)) if operator == "!=" else left.is_exactly(right)
    if operator == "is":
        return _is(left, right)
    if operator == "in":
        return _membership(machine, left, right)
    if len(operands) == 1 and operator != "~":
        return operate(machine, "*", [left, Const(-1)]) if operator == "-" else left
    if operator == "%" and is_text(left):
        return percent_formatted(machine, left, right)
    if operator in ("==", "!=") and isinstance(left, Const) and right.options:
        left, right = right, left
    if operator in ("==", "!=") and left.options and isinstance(right, Const) and not left.taints:
        return _compared(machine, operator, left, right)
    if operator == "==":
        keep_choices(left.taints | right.taints)
    expert = right if right.operator_priority > left.operator_priority else left
    if expert.operator_priority and (value := expert.operate(machine, operator, operands)):
        return with_words_of(operands, operator, value)
    if len(operands) == 1:
        return (
            left.as_table(machine).operate(machine, "~", [left.resolved]) or left
            if isinstance(left, Unknown)
            else left
        )
    if operator in COMPARISONS:
        return _compared(machine, operator, left, right)
    return _arithmetic(machine, operator, left, right)


def _arithmetic(machine: Machine, operator: str, left: Value, right: Value) -> Value:
    if operator in ("+", "/") and (is_text(left) or is_text(right)):
        return concatenated(machine, [left, right] if operator == "+" else [left, Const("/"), right])
    match left, right:
        case Const(), Const():
            return Unknown() if is_text(left) or is_text(right) else _folded(operator, left, right)
        case Dict(), Dict():
            return Dict({**left.entries, **right.entries})
        case (Seq(), _) | (_, Seq()):
            return _on_lists(machine, operator, left, right)
        case (Range() as lags, at) | (at, Range() as lags) if operator == "+" and cursor_in(amount_of(at)):
            return lags.moved_by(amount_of(at))
    if operator == "@" and isinstance(left, Unknown) and left.reveal and _may_be_table(left):
        return machine.operate(operator, left.as_table(machine), right.resolved)
    if operator == "%" and (cursor := cursor_in(amount_of(left))) and not left.taints:
        return _turn(machine, cursor, right)
    value = derived_unknown(machine, [left, right], next(filter(_may_be_table, (left, right)), None))
    if operator in _ON_AMOUNTS:
        value.amount = _ON_AMOUNTS[operator](amount_of(left), amount_of(right))
    return value


def _turn(machine: Machine, counter: Cursor, modulus: Value) -> Value:
    """Each pass of an outer loop deals rows alike, and so does another loop over as many."""
    keys: list[Hashable] = [
        ("turn", *machine.context.callers, machine.site()),
        ("turn", counter.stop, modulus.identity),
    ]
    cells = [machine.state(key) for key in (keys if counted_by(counter.stop) else keys[:1])]
    turn = next(filter(None, (cell.value for cell in cells)), None) or Turn(step=machine.step())
    for cell in cells:
        machine.heap.set(cell, turn)
    return turn


def _on_lists(machine: Machine, operator: str, left: Value, right: Value) -> Value:
    if all(isinstance(side, Seq) and side.is_row_list for side in (left, right)):
        tables = [side.as_table(machine) for side in (left, right)]
        if tables[0].frame.holds_data and tables[1].frame.rows:
            return tables[0].call_method(
                machine, "difference" if operator == "-" else "append", tables[1:], {}
            )
    first, second = (v.items if isinstance(v, Seq) else Items((v,), False, v.taints) for v in (left, right))
    taints, is_exact = first.taints | second.taints, first.is_exact and second.is_exact
    if operator in ("+", "|"):
        values = first.values + second.values
        items = Items(
            values if is_exact else tuple(dict.fromkeys(values)), is_exact, taints, first.over or second.over
        )
        if first.listed and second.listed and set(first.listed).isdisjoint(second.listed):
            items = items._replace(listed=union(first.listed, second.listed))
        return machine.sequence(bounded(items._replace(sure=first.certain | second.certain)))
    are_samples = isinstance(left, Seq) and (left.is_row_list or first.listed)
    if operator == "*" and are_samples and right.identity not in (0, 1):
        return machine.invoke(External("numpy.repeat"), [left.as_table(machine), right, Const(0)])
    if operator == "-":
        if isinstance(left, Seq) and not first.is_exact and first.sure:  # as in `set(df.columns) - {"id"}`
            return machine.call_method(left, "difference", [right])
        removed = {value.identity for value in second.values}
        return Seq(Items(tuple(v for v in first.values if v.identity not in removed), is_exact, taints))
    return Seq.many(*(first if isinstance(left, Seq) else second).values, taints=taints)


def _compared(machine: Machine, operator: str, left: Value, right: Value) -> Value:
    if isinstance(left, Const) and isinstance(right, Const):
        return (
            Const(outcome.value) if isinstance(outcome := _folded(operator, left, right), Const) else outcome
        )
    taints = left.taints | right.taints
    is_ordering = operator not in ("==", "!=")
    if is_ordering and (contested := contest(machine, taints, is_with_zero=is_written_zero(right))):
        return Unknown(taints | contested, machine.step())
    if operator in ("==", "!=") and isinstance(right, Const):
        test = tested(left, lambda value: _equals(value, right), is_equal(left, right.value))
    else:
        test = Unknown(taints | frequency_cut(taints))
        test.condition = question("==" if operator == "!=" else operator, left.identity, right.identity)
    test = negated(test) if operator == "!=" else test
    if isinstance(test, Unknown) and _may_be_table(left):
        test.reveal = lambda: machine.operate(operator, Table(frame_of(machine, left)), right)
    return test


def _equals(value: Value, constant: Const) -> bool | None:
    return value.value == constant.value if isinstance(value, Const) else None


def _is(left: Value, right: Value) -> Value:
    if isinstance(left, Const):
        left, right = right, left
    if not isinstance(right, Const):
        return TRUE if left is right else tested(left, lambda _: None, question("is", left, right))

    def holds(value: Value) -> bool | None:
        is_object = right is NONE and not isinstance(value, Const | Unknown | External | Method)
        return False if is_object else _equals(value, right)

    return tested(left, holds, is_equal(left, right.value))


def _membership(machine: Machine, part: Value, whole: Value) -> Value:
    if isinstance(whole, Instance) and (own := whole.special(machine, "__contains__", part)):
        return own
    if isinstance(part, Const) and isinstance(whole, Const):
        return _folded("in", part, whole)

    def holds(value: Value) -> bool | None:
        if not (isinstance(value, Const) and isinstance(whole, Seq | Dict)):
            return None
        items = whole.iterate(machine)
        if value.value in items.certain:
            return (
                None
                if isinstance(whole, Dict) and isinstance(whole.entries[value.value][0], OptionalKey)
                else True
            )
        is_complete = (
            items.is_exact and items.values and all(isinstance(item, Const) for item in items.values)
        )
        return False if is_complete else None

    is_fixed = isinstance(whole, External) or (isinstance(whole, Seq) and whole.items.is_exact)
    asked = question("in", part.identity, whole.identity if is_fixed else object())
    test = tested(part, holds, asked._replace(subject=_among(machine, part, whole) or asked.subject))
    if isinstance(test, Unknown):
        test.own_taints |= whole.taints if isinstance(whole, Table | Seq | Unknown) else NO_TAINTS
        test.condition, test.implies = None, (conditions_of(test, False), conditions_of(test, True))
    return test


def _among(machine: Machine, part: Value, whole: Value) -> Among | None:
    """As in `at not in test_positions` or `name not in test_files`, in a loop over them all."""
    loops, table = machine.context.loops, whole.resolved
    if not (loops and part in loops[-1].items and isinstance(table, Table) and table.has_many_rows):
        return None
    frame = table.frame
    is_a_position = frame.is_positions and loops[-1].over and cursor_in(amount_of(part))
    row = part.frame if isinstance(part, Table) else None
    is_a_value = row and row.is_array and frame.is_array and row.columns == frame.columns
    return Among(frame.rows) if is_a_position or is_a_value else None


def accumulated(machine: Machine, operator: str, total: Value, added: Value) -> Value:
    """`total += value`. Adding up the rows one by one makes a statistic of them."""
    loops, is_scalar = machine.context.loops, not (isinstance(total, Table) and total.frame.rows)
    adds_rows_up = operator == "+" and is_scalar and not is_text(total) and loops and loops[-1].over
    if adds_rows_up and isinstance(added, Table) and added.frame.is_one_row:
        every_row = added.frame.all_rows._replace(rows=rows_swept(added.frame.rows))
        return machine.call_method(Table(every_row), "sum")
    if operator == "+" and is_scalar and isinstance(added, Const) and (hits := _count_of_hits(machine)):
        return hits
    value = machine.operate(operator, total, added)
    if isinstance(value, Const) and not is_text(value) and not all(loop.unrolled for loop in loops):
        return Range(amount_of(total), amount_of(Unknown()), amount_of(added)).counter(len(loops))
    return value


def _count_of_hits(machine: Machine) -> Value | None:
    """The score that `if guess == label: right += 1` adds up."""
    scores = of_kind(machine.control_taints, Score)
    evaluations = [evaluation for score in scores for evaluation in score.evaluations]
    kept = (taint for taint in machine.control_taints if taint.reaches_scores)
    return summary(machine, frozenset({record_score(machine, evaluations), *kept})) if evaluations else None


def _may_be_table(value: Value) -> bool:
    return isinstance(value, Unknown) and bool(value.reveal or not value.amount)


def _folded(operator: str, left: Const, right: Const) -> Value:
    try:
        value = _ON_CONSTANTS[operator](left.value, right.value)
    except (KeyError, TypeError, ArithmeticError):
        return Unknown()
    return (
        Unknown()
        if isinstance(value, int | float) and not abs(value) < _LARGEST
        else derived(value, (left, right))
    )
