"""Assignments, deletions, and the other statements that do not branch."""

import libcst as cst

from leaklint.interpreter.expressions import SYMBOLS, subscript_key
from leaklint.interpreter.naming import give_name
from leaklint.interpreter.operators import accumulated
from leaklint.interpreter.state import Exit, Interpreter, executes
from leaklint.values.base import Const, Value
from leaklint.values.sequences import Seq


def last_name(target: cst.CSTNode) -> str:
    if type(target) is cst.Name:
        return target.value
    return target.attr.value if type(target) is cst.Attribute else ""


def assign(it: Interpreter, target: cst.CSTNode, value: Value, *, names_it: bool = True) -> None:
    """Bind a target. A loop's variable does not name the things that it goes over."""
    if names_it and (name := last_name(target)):
        give_name(it, value, name)
    if type(target) is cst.Name:
        it.bind(target.value, value)
    elif type(target) is cst.Tuple or type(target) is cst.List:
        elements = target.elements
        starred = next(
            (at for at, element in enumerate(elements) if type(element) is cst.StarredElement), None
        )
        it.begin(target, value)
        parts = value.resolved.unpack(it, [last_name(element.value) for element in elements], starred)
        for element, part in zip(elements, parts, strict=True):
            assign(it, element.value, part, names_it=names_it or part.step is None)
    elif type(target) is cst.Attribute:
        owner = it.evaluate(target.value)
        it.begin(target, value)
        owner.set_attribute(it, target.attr.value, value)
    elif type(target) is cst.Subscript:
        owner, key = it.evaluate(target.value), subscript_key(it, target)
        if isinstance(key, Const) and isinstance(key.value, str):
            give_name(it, value, key.value, is_key=True)
        it.begin(target, key, value)
        owner.set_item(it, key.resolved, value)


@executes(cst.SimpleStatementLine)
def _line(it: Interpreter, node: cst.SimpleStatementLine) -> Exit | None:
    return it.execute(node.body)


@executes(cst.Assign)
def _assign(it: Interpreter, node: cst.Assign) -> None:
    value = it.evaluate(node.value)
    for target in node.targets:
        assign(it, target.target, value)


@executes(cst.AnnAssign)
def _annotated(it: Interpreter, node: cst.AnnAssign) -> None:
    if it.scope.of_class and it.scope.is_class_body:
        it.scope.of_class.fields.append(last_name(node.target))
    if node.value:
        assign(it, node.target, it.evaluate(node.value))


@executes(cst.AugAssign)
def _augmented(it: Interpreter, node: cst.AugAssign) -> None:
    old, given = it.evaluate(node.target), it.evaluate(node.value)
    it.begin(node, old, given)
    symbol = SYMBOLS.get(type(node.operator), "other")
    if symbol == "+" and isinstance(old, Seq) and not old.is_tuple:
        old.extend(it, it.items_of(given))
        return
    assign(it, node.target, accumulated(it, symbol, old, given))


@executes(cst.Expr)
def _expression(it: Interpreter, node: cst.Expr) -> Exit | None:
    it.discarded = node.value
    it.evaluate(node.value)
    # An exit that nothing guards is mostly left over from debugging, so the code below it is still checked.
    return Exit.RAISE if it.context.conditions and _is_an_exit(node.value) else None


def _is_an_exit(node: cst.BaseExpression) -> bool:
    match node:
        case cst.Call(cst.Name("exit" | "quit") | cst.Attribute(cst.Name("sys"), cst.Name("exit"))):
            return True
    return False


@executes(cst.Del)
def _delete(it: Interpreter, node: cst.Del) -> None:
    is_many = isinstance(node.target, cst.Tuple | cst.List)
    for target in [element.value for element in node.target.elements] if is_many else [node.target]:  # type: ignore[attr-defined]
        if isinstance(target, cst.Subscript):
            owner, key = it.evaluate(target.value), subscript_key(it, target)
            it.begin(target, owner)
            owner.delete_item(it, key)


@executes(cst.Global, cst.Nonlocal)
def _share(it: Interpreter, node: cst.Global | cst.Nonlocal) -> None:
    for item in node.names:
        it.scope.share(item.name.value, is_global=isinstance(node, cst.Global))
