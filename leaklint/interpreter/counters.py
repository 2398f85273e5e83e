"""`while` loops that count, and so are `for` loops over a range."""

import libcst as cst

from leaklint.interpreter.state import Interpreter
from leaklint.values.base import Const
from leaklint.values.numbers import Range, amount_of
from leaklint.values.unknown import Unknown


def counter_of(it: Interpreter, node: cst.While) -> tuple[str, Range] | None:
    """The variable and its values in a loop like `while at + width < len(rows): ...; at += stride`."""
    match node.test:
        case cst.Comparison(left, [cst.ComparisonTarget(cst.LessThan() | cst.LessThanEqual(), bound)]):
            pass
        case _:
            return None
    name = left.left if isinstance(left, cst.BinaryOperation) else left
    if not isinstance(name, cst.Name) or (stride := _stride_of(name.value, node.body)) is None:
        return None
    first = it.evaluate(name)
    if not isinstance(first, Const | Unknown):
        return None
    start = amount_of(first)
    stop = amount_of(it.evaluate(bound)).minus(amount_of(it.evaluate(left)).minus(start))
    return name.value, Range(start, stop, amount_of(it.evaluate(stride)))


def _stride_of(name: str, body: cst.BaseSuite) -> cst.BaseExpression | None:
    """What every pass adds to a variable."""
    for line in body.body:
        for statement in line.body if isinstance(line, cst.SimpleStatementLine) else [line]:
            match statement:
                case cst.AugAssign(cst.Name(target), cst.AddAssign(), stride) if target == name:
                    return stride
                case cst.Assign(
                    [cst.AssignTarget(cst.Name(target))],
                    cst.BinaryOperation(cst.Name(old), cst.Add(), stride),
                ) if target == old == name:
                    return stride
    return None
