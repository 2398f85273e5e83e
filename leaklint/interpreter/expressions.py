"""Expressions."""

import math

import libcst as cst

from leaklint.interpreter.state import Interpreter, evaluates
from leaklint.libraries.python import operators
from leaklint.libraries.python.dictionaries import dictionary_of
from leaklint.libraries.python.iteration import items_of
from leaklint.libraries.python.strings import concatenated
from leaklint.values.objects import Instance, Super
from leaklint.values.values import (
    FALSE,
    NONE,
    TRUE,
    Const,
    Dict,
    Items,
    Seq,
    Slice,
    Unknown,
    Value,
    identity,
    join,
)

_KEYWORDS = {"None": NONE, "True": TRUE, "False": FALSE}
_LONGEST_NUMBER = 18
SYMBOLS: dict[type, str] = {
    **dict.fromkeys((cst.Add, cst.AddAssign, cst.Plus), "+"),
    **dict.fromkeys((cst.Subtract, cst.SubtractAssign, cst.Minus), "-"),
    **dict.fromkeys((cst.Multiply, cst.MultiplyAssign), "*"),
    **dict.fromkeys((cst.Divide, cst.DivideAssign), "/"),
    **dict.fromkeys((cst.FloorDivide, cst.FloorDivideAssign), "//"),
    **dict.fromkeys((cst.BitAnd, cst.BitAndAssign), "&"),
    **dict.fromkeys((cst.BitOr, cst.BitOrAssign), "|"),
    cst.Modulo: "%",
    cst.BitInvert: "~",
    cst.Not: "not",
    cst.Equal: "==",
    cst.NotEqual: "!=",
    cst.LessThan: "<",
    cst.LessThanEqual: "<=",
    cst.GreaterThan: ">",
    cst.GreaterThanEqual: ">=",
    cst.Is: "is",
    cst.IsNot: "is not",
    cst.In: "in",
    cst.NotIn: "not in",
}


@evaluates(cst.Name)
def _name(it: Interpreter, node: cst.Name) -> Value:
    name = node.value
    value = _KEYWORDS.get(name) or it.scope.look_up(name) or it.undefined.get(name)
    if value is None:
        value = it.undefined[name] = it.never_imported(name)
    value = value.resolved
    value.name_as(name)
    return value


@evaluates(cst.Integer, cst.Float)
def _number(it: Interpreter, node: cst.Integer | cst.Float) -> Value:
    if len(node.value) > _LONGEST_NUMBER:
        return Unknown()
    number = float(node.value) if type(node) is cst.Float else int(node.value, 0)
    return Const(number) if math.isfinite(number) else Unknown()


@evaluates(cst.Ellipsis)
def _ellipsis(it: Interpreter, node: cst.Ellipsis) -> Value:
    return Const(...)


def _unescaped(text: str) -> Const:
    """Strings matter only as names and words, so a line break is the one escape worth reading."""
    return Const(text.replace("\\\\", "/").replace("\\n", " ") if "\\" in text else text)


@evaluates(cst.SimpleString)
def _string(it: Interpreter, node: cst.SimpleString) -> Value:
    text = node.value
    is_plain = text[0] in "'\"" and text[1] != text[0]
    return _unescaped(text[1:-1] if is_plain else node.raw_value)


@evaluates(cst.FormattedString)
def _formatted(it: Interpreter, node: cst.FormattedString) -> Value:
    pieces = [
        it.evaluate(part.expression)
        if isinstance(part, cst.FormattedStringExpression)
        else _unescaped(part.value)  # type: ignore[attr-defined]
        for part in node.parts
    ]
    it.begin(node, *pieces)
    return concatenated(it, pieces)


@evaluates(cst.ConcatenatedString)
def _adjacent_strings(it: Interpreter, node: cst.ConcatenatedString) -> Value:
    pieces = [it.evaluate(node.left), it.evaluate(node.right)]
    it.begin(node, *pieces)
    return concatenated(it, pieces)


@evaluates(cst.List, cst.Tuple, cst.Set)
def _sequence(it: Interpreter, node: cst.List | cst.Tuple | cst.Set) -> Value:
    values: list[Value] = []
    is_exact = True
    for element in node.elements:
        value = it.evaluate(element.value)
        if type(element) is cst.StarredElement:
            items = items_of(it, value).at_most()
            values += items.values
            is_exact &= items.is_exact
        else:
            values.append(value)
    return Seq(Items(tuple(values), is_exact), is_tuple=type(node) is cst.Tuple, loops=len(it.context.loops))


@evaluates(cst.Dict)
def _dictionary(it: Interpreter, node: cst.Dict) -> Value:
    entries = {}
    for element in node.elements:
        if isinstance(element, cst.DictElement):
            key = it.evaluate(element.key)
            entries[identity(key)] = (key, it.evaluate(element.value))
        else:
            entries.update(dictionary_of(it, [it.evaluate(element.value)], {}).entries)
    return Dict(entries)


@evaluates(cst.Attribute)
def _attribute(it: Interpreter, node: cst.Attribute) -> Value:
    owner = it.evaluate(node.value)
    it.begin(node, owner)
    return it.attribute(owner, node.attr.value).resolved


def subscript_key(it: Interpreter, node: cst.Subscript) -> Value:
    keys = [it.evaluate(element.slice) for element in node.slice]
    return keys[0] if len(keys) == 1 else Seq.of(*keys)


@evaluates(cst.Index)
def _index(it: Interpreter, node: cst.Index) -> Value:
    return it.evaluate(node.value)


@evaluates(cst.Slice)
def _slice(it: Interpreter, node: cst.Slice) -> Value:
    return Slice(*(it.evaluate(bound) if bound else NONE for bound in (node.lower, node.upper, node.step)))


@evaluates(cst.Subscript)
def _subscript(it: Interpreter, node: cst.Subscript) -> Value:
    owner, key = it.evaluate(node.value), subscript_key(it, node)
    it.begin(node, owner, key)
    return it.item(owner, key).resolved


@evaluates(cst.BinaryOperation)
def _binary(it: Interpreter, node: cst.BinaryOperation) -> Value:
    left, right = it.evaluate(node.left), it.evaluate(node.right)
    it.begin(node, left, right)
    return operators.binary(it, SYMBOLS.get(type(node.operator), "other"), left, right)


@evaluates(cst.UnaryOperation)
def _unary(it: Interpreter, node: cst.UnaryOperation) -> Value:
    operand = it.evaluate(node.expression)
    it.begin(node, operand)
    return operators.unary(it, SYMBOLS[type(node.operator)], operand)


@evaluates(cst.Comparison)
def _comparison(it: Interpreter, node: cst.Comparison) -> Value:
    values = [it.evaluate(part) for part in (node.left, *(target.comparator for target in node.comparisons))]
    it.begin(node, *values)
    if len(values) > 2:
        return Unknown(Seq.of(*values).taints)
    return operators.compare(it, SYMBOLS[type(node.comparisons[0].operator)], *values)


@evaluates(cst.BooleanOperation)
def _boolean(it: Interpreter, node: cst.BooleanOperation) -> Value:
    left = it.evaluate(node.left)
    settles_on = isinstance(node.operator, cst.Or)
    known = operators.truth(left)
    if known is settles_on:
        return left
    right = it.evaluate(node.right)
    if known is not None or (not settles_on and operators.truth(right) is False):
        return right
    if isinstance(left, Unknown) and isinstance(right, Const | Unknown):
        return Unknown(left.taints | right.taints, left.step or right.step)
    return join(left, right)


@evaluates(cst.Await)
def _await(it: Interpreter, node: cst.Await) -> Value:
    return it.evaluate(node.expression)


@evaluates(cst.NamedExpr)
def _walrus(it: Interpreter, node: cst.NamedExpr) -> Value:
    value = it.evaluate(node.value)
    if isinstance(node.target, cst.Name):
        it.bind(node.target.value, value)
    return value


@evaluates(cst.Call)
def _call(it: Interpreter, node: cst.Call) -> Value:
    function = node.func
    if type(function) is cst.Name and function.value == "super":
        return _super(it)
    target = it.evaluate(function.value if type(function) is cst.Attribute else function)
    arguments, keywords = _arguments(it, node)
    it.begin(node, target, *arguments, *keywords.values())
    if type(function) is cst.Attribute:
        return it.call_method(target, function.attr.value, arguments, keywords).resolved
    return it.invoke(target, arguments, keywords).resolved


def _arguments(it: Interpreter, node: cst.Call) -> tuple[list[Value], dict[str, Value]]:
    arguments: list[Value] = []
    keywords: dict[str, Value] = {}
    for argument in node.args:
        value = it.evaluate(argument.value)
        if argument.keyword:
            keywords[argument.keyword.value] = value
        elif argument.star == "*":
            arguments += items_of(it, value).at_most().values
        elif argument.star:
            for name, (_, given) in dictionary_of(it, [value], {}).entries.items():
                keywords[name if isinstance(name, str) else f"**{len(keywords)}"] = given
        else:
            arguments.append(value)
    return arguments, keywords


def _super(it: Interpreter) -> Value:
    scope = it.scope
    receiver = next(iter(scope.variables.values()), None)
    if scope.of_class and receiver and isinstance(receiver.value, Instance):
        return Super(receiver.value, scope.of_class)
    return Unknown()
