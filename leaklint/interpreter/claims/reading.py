"""The words and variables that a piece of code is written with."""

from collections.abc import Iterator
from functools import cache

import libcst as cst

from leaklint.flow.names import names_only_a_part, role_of

Key = int | str | None
"""A position or a name that picks a piece of a value. None if it is computed."""

_OPERANDS = (
    *("func", "args", "value", "slice", "elements", "key", "left", "comparisons", "comparator", "right"),
    *("expression", "parts", "elt", "for_in", "inner_for_in", "iter"),
)
_ARMS = ("body", "orelse")
_OWN_OPERANDS: dict[type, tuple[str, ...]] = {cst.If: ("test",), cst.While: ("test",), cst.IfExp: _ARMS}


@cache
def _fields(kind: type, wanted: tuple[str, ...] = ()) -> list[str]:
    return [name for name in wanted or _OWN_OPERANDS.get(kind, _OPERANDS) if name in kind.__annotations__]


def _children(node: cst.CSTNode, fields: list[str]) -> list[cst.CSTNode]:
    children: list[cst.CSTNode] = []
    for field in fields:
        child = getattr(node, field)
        if type(child) is list or type(child) is tuple:
            children += child
        elif child is not None and type(child) is not str:
            children.append(child)
    return children


def operands(node: cst.CSTNode) -> list[cst.CSTNode]:
    """What an expression is computed from, or what a statement evaluates before any block of its own."""
    return _children(node, _fields(type(node)))


def walk(node: cst.CSTNode) -> list[cst.CSTNode]:
    """The node and its operands at any depth, outermost first."""
    found = [node]
    for each in found:
        if type(each) is not cst.Name:
            found += operands(each)
    return found


def statements_in(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """Those in the blocks of a compound statement, at any depth, whether or not they ran."""
    for child in _children(node, _fields(type(node), _ARMS)):
        yield child
        yield from statements_in(child)


def calls_in(node: cst.CSTNode) -> Iterator[cst.Call]:
    return (each for each in walk(node) if type(each) is cst.Call)


def key_of(node: cst.CSTNode) -> Key:
    match node:
        case cst.SimpleString():
            return node.raw_value
        case cst.Integer(value=digits) if digits.isdigit():
            return int(digits)
        case cst.Subscript(slice=[_]):
            return keys_of(node)[0]
    return None


def piece_of(node: cst.CSTNode, key: Key) -> cst.CSTNode | None:
    """The item at a key of a tuple, list or dictionary that is written out."""
    match node:
        case cst.Tuple(elements=items) | cst.List(elements=items) if isinstance(key, int) and key < len(
            items
        ):
            return items[key].value
        case cst.Dict(elements=entries) if key is not None:
            keyed = (each for each in entries if isinstance(each, cst.DictElement))
            return next((each.value for each in keyed if key_of(each.key) == key), None)
    return None


def keywords_of(call: cst.Call) -> list[str]:
    return [argument.keyword.value for argument in call.args if argument.keyword]


def asks_for_a_part(argument: cst.Arg) -> bool:
    """As `is_train=False` and `split="val"` do."""
    if isinstance(argument.value, cst.SimpleString):
        return names_only_a_part(argument.value.raw_value)
    is_a_flag = word_of(argument.value) in ("True", "False")
    return is_a_flag and bool(argument.keyword and role_of(argument.keyword.value))


def keys_of(node: cst.Subscript) -> tuple[Key, ...]:
    """`(None, 1)` for `scores[:, 1]`."""
    indices = (element.slice for element in node.slice)
    return tuple(
        key_of(index.value)
        if isinstance(index, cst.Index) and not isinstance(index.value, cst.Subscript)
        else None
        for index in indices
    )


def word_of(node: cst.CSTNode) -> str:
    """What it is called: `b` for `b`, `a.b`, `a["b"]` and `a.b()`."""
    if type(node) is cst.Name or type(node) is cst.FormattedStringText:
        return node.value
    if type(node) is cst.Attribute:
        return node.attr.value
    if type(node) is cst.Call:
        return word_of(node.func)
    key = key_of(node) if type(node) in (cst.SimpleString, cst.Subscript) else None
    return key if isinstance(key, str) else ""


def words_in(node: cst.CSTNode) -> set[str]:
    return {word_of(each) for each in walk(node)} - {""}


def header_of(loop: cst.CSTNode) -> set[str]:
    """The words in a loop's first line. Any other statement has none."""
    if isinstance(loop, cst.For):
        return words_in(loop) | words_in(loop.target)
    return words_in(loop) if isinstance(loop, cst.While) else set()


def spelling(node: cst.CSTNode) -> str:
    """A variable or a piece of one, such as `self.best.acc` for `self.best["acc"]`. Otherwise empty."""
    match node:
        case cst.Name(value=name):
            return name
        case cst.Attribute(value=owner) | cst.Subscript(value=owner) if whole := spelling(owner):
            return f"{whole}.{word}" if (word := word_of(node)) else whole
    return ""


def variables_in(node: cst.CSTNode) -> dict[str, cst.CSTNode]:
    """By their spelling. Functions that are called are left out."""
    if spelled := spelling(node):
        return {spelled: node}
    inner = operands(node)
    if isinstance(node, cst.Call):
        inner[:1] = operands(node.func)
    return {spelled: variable for each in inner for spelled, variable in variables_in(each).items()}


def stores_in(statement: cst.CSTNode) -> Iterator[tuple[cst.CSTNode, cst.CSTNode, tuple[Key, ...]]]:
    """Each target that it sets, with the value, and the positions in that value that the target takes."""
    if type(statement) is cst.Assign:
        for each in statement.targets:
            yield from _unpacked(each.target, statement.value, ())
    elif type(statement) is cst.For:
        yield from (
            (target, value, ()) for target, value, _ in _unpacked(statement.target, statement.iter, ())
        )
    elif (type(statement) is cst.AugAssign or type(statement) is cst.AnnAssign) and statement.value:
        yield statement.target, statement.value, ()


def _unpacked(
    target: cst.CSTNode, value: cst.CSTNode, path: tuple[Key, ...]
) -> Iterator[tuple[cst.CSTNode, cst.CSTNode, tuple[Key, ...]]]:
    if type(target) is not cst.Tuple and type(target) is not cst.List:
        yield target, value, path
        return
    is_counted = not any(isinstance(element, cst.StarredElement) for element in target.elements)
    for position, element in enumerate(target.elements):
        yield from _unpacked(element.value, value, (*path, position if is_counted else None))
