"""Comprehensions and loops that filter a table's column names, most of which are not known."""

import re
from collections.abc import Iterator

import libcst as cst

from leaklint.flow.columns import AllBut, NameTest
from leaklint.flow.dtypes import NOT_NUMBERS, covers_numbers
from leaklint.interpreter.state import Interpreter
from leaklint.values.base import Const
from leaklint.values.sequences import Seq


def note_names_kept(it: Interpreter, node: cst.BaseSimpleComp, names: Seq, result: Seq) -> None:
    """Record what `[name for name in df.columns if name not in ("id", "date")]` surely holds."""
    clause = node.for_in
    if isinstance(node.elt, cst.Name) and node.elt.deep_equals(clause.target) and not clause.inner_for_in:
        _note(it, node.elt, [condition.test for condition in clause.ifs], names, result)


def note_names_appended(it: Interpreter, loop: cst.For, names: Seq) -> None:
    """The same for a loop that only tests each name and appends it."""
    match list(_ways(_statements(loop.body))), loop.target:
        case [
            (tests, [cst.Expr(cst.Call(cst.Attribute(cst.Name() as listed, cst.Name("append")), [added]))])
        ], cst.Name() as name:
            if added.value.deep_equals(name) and isinstance(result := it.evaluate(listed), Seq):
                _note(it, name, tests, names, result)


def _ways(body: list[cst.CSTNode]) -> Iterator[tuple[list[cst.BaseExpression], list[cst.CSTNode]]]:
    """Each way past the tests that open a loop's body: what holds on it, and what is left to run."""
    match body:
        case [cst.If(test, taken, other), *rest] if not isinstance(other, cst.If):
            for holds, arm in (test, taken), (cst.UnaryOperation(cst.Not(), test), other and other.body):
                ways = _ways([*(_statements(arm) if arm else ()), *rest])
                yield from (([holds, *tests], left) for tests, left in ways)
        case [first, *_] if not isinstance(first, cst.Continue):
            yield [], body


def _statements(suite: cst.BaseSuite) -> list[cst.CSTNode]:
    lines = (line.body if isinstance(line, cst.SimpleStatementLine) else [line] for line in suite.body)
    return [statement for line in lines for statement in line if not isinstance(statement, cst.Pass)]


def _without_not(test: cst.BaseExpression) -> cst.BaseExpression:
    match test:
        case cst.UnaryOperation(cst.Not(), cst.UnaryOperation(cst.Not(), inner)):
            return _without_not(inner)
        case cst.UnaryOperation(
            cst.Not(), cst.Comparison(left, [cst.ComparisonTarget(cst.In() | cst.Equal() as sign, right)])
        ):
            opposite = cst.NotIn() if isinstance(sign, cst.In) else cst.NotEqual()
            return cst.Comparison(left, [cst.ComparisonTarget(opposite, right)])
    return test


def _note(it: Interpreter, name: cst.Name, tests: list[cst.BaseExpression], names: Seq, result: Seq) -> None:
    """A test of a form that is not known may leave out any name, so nothing is sure."""
    rest = next((each for each in names.items.sure if isinstance(each, AllBut)), None)
    known = [each for each in names.items.certain if isinstance(each, str)]
    kept = rest or (AllBut(None) if known else None)
    for test in tests:
        kept = kept and _filtered(it, kept, test, name)
    if kept and not result.items.is_exact:
        sure = result.items.sure.union(
            [each for each in known if kept.takes_in(each)], [kept] if rest else []
        )
        it.heap.set(result.cell, result.items._replace(sure=sure))


def _filtered(it: Interpreter, others: AllBut, test: cst.BaseExpression, name: cst.Name) -> AllBut | None:
    if name_test := _name_test(test, name):
        return others._replace(only_named=(*others.only_named, name_test))
    match _without_not(test):
        case cst.BooleanOperation(left, cst.And(), right):
            first = _filtered(it, others, left, name)
            return first and _filtered(it, first, right, name)
        case cst.Call(cst.Name("is_numeric_dtype") | cst.Attribute(attr=cst.Name("is_numeric_dtype"))):
            return others._replace(only_numbers=True)
        case cst.Comparison(left, [cst.ComparisonTarget(cst.In(), cst.List() | cst.Tuple() as types)]):
            is_numeric = _is_a_type(left) and covers_numbers(
                each.identity for each in it.evaluate(types).parts
            )
            return others._replace(only_numbers=True) if is_numeric else None
        case cst.Comparison(left, [cst.ComparisonTarget(cst.NotEqual() | cst.NotIn() as operator, right)]):
            if not isinstance(
                right, cst.Name | cst.Attribute | cst.SimpleString | cst.List | cst.Tuple | cst.Set
            ):
                return None  # evaluating it again might have an effect
            value = it.evaluate(right)
            if _is_a_type(left):
                return others._replace(only_numbers=True) if value.identity in NOT_NUMBERS else None
            is_listed = isinstance(operator, cst.NotIn) and isinstance(value, Seq) and value.items.is_exact
            excluded = value.parts if is_listed else [value]
            is_plain = bool(excluded) and all(isinstance(each, Const) for each in excluded)
            if left.deep_equals(name) and is_plain and is_listed == isinstance(operator, cst.NotIn):
                return others._replace(excluded=others.excluded.union(each.identity for each in excluded))
    return None


def _name_test(test: cst.BaseExpression, name: cst.Name) -> NameTest | None:
    match test:
        case cst.UnaryOperation(cst.Not(), negated) if inner := _name_test(negated, name):
            return inner._replace(is_found=not inner.is_found)
        case cst.BooleanOperation(left, cst.Or(), right):
            first, second = _name_test(left, name), _name_test(right, name)
            if first and second and first.is_found and second.is_found:
                return NameTest(f"{first.pattern}|{second.pattern}")
        case cst.Comparison(
            cst.SimpleString(raw_value=part), [cst.ComparisonTarget(cst.In() | cst.NotIn() as sign, whole)]
        ) if whole.deep_equals(name):
            return NameTest(re.escape(part), isinstance(sign, cst.In))
        case cst.Call(
            cst.Attribute(whole, cst.Name("startswith" | "endswith" as method)),
            [cst.Arg(cst.SimpleString(raw_value=part))],
        ) if whole.deep_equals(name):
            return NameTest(f"^{re.escape(part)}" if method == "startswith" else f"{re.escape(part)}$")
    return None


def _is_a_type(node: cst.BaseExpression) -> bool:
    return isinstance(node, cst.Attribute) and node.attr.value in ("dtype", "dtypes")
