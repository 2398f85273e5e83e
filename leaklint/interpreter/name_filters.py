"""Comprehensions that filter a table's column names, most of which are not known."""

import re
from collections.abc import Hashable

import libcst as cst

from leaklint.flow.columns import AllBut, NameTest
from leaklint.flow.dtypes import NOT_NUMBERS, covers_numbers
from leaklint.interpreter.state import Interpreter
from leaklint.values.base import Const, Items
from leaklint.values.sequences import Seq


def names_kept(it: Interpreter, node: cst.BaseSimpleComp, names: Items) -> frozenset[Hashable]:
    """What `[name for name in df.columns if name not in ("id", "date")]` surely holds of the unknown names.

    A test of any other form may leave out any name, so nothing is sure.
    """
    clause = node.for_in
    others = next((each for each in names.sure if isinstance(each, AllBut)), None)
    if not (others and isinstance(node.elt, cst.Name) and node.elt.deep_equals(clause.target)):
        return frozenset()
    for condition in clause.ifs:
        others = others and _filtered(it, others, condition.test, node.elt)
    return frozenset({others}) if others and not clause.inner_for_in else frozenset()


def _filtered(it: Interpreter, others: AllBut, test: cst.BaseExpression, name: cst.Name) -> AllBut | None:
    if name_test := _name_test(test, name):
        return others._replace(only_named=(*others.only_named, name_test))
    match test:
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
