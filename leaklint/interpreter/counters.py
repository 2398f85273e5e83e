"""Variables that count a loop's passes. A `while` loop that tests one is a `for` loop over a range."""

import re

import libcst as cst

from leaklint.flow.rows import Rows, counted_by
from leaklint.interpreter.state import Interpreter
from leaklint.values.base import Const
from leaklint.values.numbers import Range, amount_of
from leaklint.values.unknown import Unknown


def bind_counters(it: Interpreter, node: cst.While) -> Rows:
    """Make counters of the variables that each pass moves on together, and return the rows that they pass.

    while end <= len(rows):
        windows.append(rows[start:end])
        start += stride
        end += stride
    """
    strides = _strides_in(node.body)
    if not (counted := _tested_counter(it, node.test, strides)):
        return ()
    name, numbers = counted
    counter = numbers.counter(len(it.context.loops) + 1)
    for other, stride in strides.items():
        first = it.scope.look_up(other) if stride.deep_equals(strides[name]) else None
        if other != name and isinstance(first, Const | Unknown) and not first.taints:
            it.bind(other, Unknown(amount=amount_of(counter).plus(amount_of(first)).minus(numbers.start)))
    it.bind(name, counter)
    return () if numbers.start.terms else counted_by(numbers.stop)


def forget_step_counts(it: Interpreter, body: cst.BaseSuite) -> None:
    """Let the pass that stands for all reach what only some do: `if step % 100 == 0`, or `if fold > 1`."""
    text = it.block.cell.text
    for name in _strides_in(body):
        is_tested = isinstance(it.scope.look_up(name), Const) and re.search(
            rf"if .*\b{name}(?:[ +\-1)]*%| *(?:[!=>]=|>) *\d)", text
        )
        if is_tested:
            it.bind(name, Unknown())


def only_repeats(loop: cst.For) -> bool:
    return isinstance(loop.target, cst.Name) and loop.target.value == "_" and not _strides_in(loop.body)


_Strides = dict[str, cst.BaseExpression]


def _tested_counter(it: Interpreter, test: cst.BaseExpression, strides: _Strides) -> tuple[str, Range] | None:
    """The variable and its values under a test like `at + width < len(rows)`."""
    match test:
        case cst.Comparison(left, [cst.ComparisonTarget(cst.LessThan() | cst.LessThanEqual(), bound)]):
            pass
        case _:
            return None
    name = left.left if isinstance(left, cst.BinaryOperation) else left
    if not isinstance(name, cst.Name) or name.value not in strides:
        return None
    first = it.evaluate(name)
    if not isinstance(first, Const | Unknown):
        return None
    start = amount_of(first)
    stop = amount_of(it.evaluate(bound)).minus(amount_of(it.evaluate(left)).minus(start))
    return name.value, Range(start, stop, amount_of(it.evaluate(strides[name.value])))


def _strides_in(body: cst.BaseSuite) -> _Strides:
    """What every pass adds to each variable."""
    strides: _Strides = {}
    for line in body.body:
        for statement in line.body if isinstance(line, cst.SimpleStatementLine) else [line]:
            match statement:
                case cst.AugAssign(cst.Name(target), cst.AddAssign(), stride):
                    strides.setdefault(target, stride)
                case cst.Assign(
                    [cst.AssignTarget(cst.Name(target))],
                    cst.BinaryOperation(cst.Name(old), cst.Add(), stride),
                ) if target == old:
                    strides.setdefault(target, stride)
    return strides
