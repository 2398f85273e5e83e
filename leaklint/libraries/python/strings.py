"""Strings, as far as they name columns and files or label a score."""

import re
from collections.abc import Sequence
from itertools import chain, count, zip_longest

from leaklint.libraries.call import Call, handler
from leaklint.libraries.showing import text_of
from leaklint.libraries.unknown import derived_unknown
from leaklint.values.machine import Machine
from leaklint.values.objects import Keywords
from leaklint.values.values import Const, Items, Seq, Unknown, Value, identity

_LONGEST = 2000
_PERCENT_FIELD = re.compile(r"%[-+ #0-9.]*[a-zA-Z]")
_BRACE_FIELD = re.compile(r"\{(\w*)[^{}]*\}")
_PURE_METHODS = frozenset(
    {
        "endswith",
        "lower",
        "lstrip",
        "removeprefix",
        "removesuffix",
        "rstrip",
        "startswith",
        "strip",
        "title",
        "upper",
    }
)


def is_text(value: Value) -> bool:
    return (
        isinstance(value.value, str)
        if isinstance(value, Const)
        else isinstance(value, Unknown) and bool(value.text)
    )


def concatenated(machine: Machine, pieces: Sequence[Value]) -> Value:
    pieces = [piece.resolved for piece in pieces]
    text = "".join(str(piece.value) if isinstance(piece, Const) else _words(piece) for piece in pieces)
    if len(text) <= _LONGEST and all(isinstance(piece, Const) for piece in pieces):
        return Const(text)
    value = derived_unknown(machine, pieces)
    if not value.taints:
        value = machine.symbol(tuple(map(identity, pieces)))
    value.text = text[-_LONGEST:] or " "
    return value


def _words(piece: Value) -> str:
    return piece.text or " " if isinstance(piece, Unknown) else " "


def percent_formatted(machine: Machine, template: Value, given: Value) -> Value:
    values = given.items.values if isinstance(given, Seq) and given.is_tuple else (given,)
    if not isinstance(template, Const):
        return concatenated(machine, [template, *values])
    literals = map(Const, _PERCENT_FIELD.split(text_of(template)))
    return concatenated(machine, [piece for piece in chain(*zip_longest(literals, values)) if piece])


def string_method(
    machine: Machine, string: Const, name: str, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    text = text_of(string)
    words = [
        argument.value
        for argument in arguments
        if isinstance(argument, Const) and isinstance(argument.value, str)
    ]
    if name == "format":
        return _formatted(machine, text, arguments, keywords)
    if name == "join" and arguments and isinstance(items := arguments[0], Seq) and items.items.is_exact:
        return concatenated(machine, [piece for item in items.items.values for piece in (string, item)][1:])
    if len(words) == len(arguments) and not keywords and "" not in words:
        if name in _PURE_METHODS and len(words) == int(name.startswith(("remove", "starts", "ends"))):
            return Const(getattr(text, name)(*words))
        if name == "replace" and len(words) == 2:
            return concatenated(machine, [Const(text.replace(words[0], words[1]))])
        if name == "split" and len(words) < 2:
            return Seq(Items(tuple(map(Const, text.split(*words[:1])))))  # type: ignore[arg-type]
    return derived_unknown(machine, arguments, arguments[0] if name == "join" and arguments else None)


def _formatted(machine: Machine, template: str, arguments: Sequence[Value], keywords: Keywords) -> Value:
    given = {**{str(number): value for number, value in enumerate(arguments)}, **keywords}
    automatic = map(str, count())
    pieces = [
        given.pop(piece or next(automatic), Unknown()) if number % 2 else Const(piece)
        for number, piece in enumerate(_BRACE_FIELD.split(template))
    ]
    return concatenated(machine, [*pieces, *(value for value in given.values() if value.taints)])


@handler
def to_text(call: Call) -> Value:
    return concatenated(call.machine, call.arguments[:1]) if not call.first.step else call.first


@handler
def join_path(call: Call) -> Value:
    pieces = [piece for argument in call.arguments for piece in (Const("/"), argument)][1:]
    return pieces[0] if len(pieces) == 1 else concatenated(call.machine, pieces)
