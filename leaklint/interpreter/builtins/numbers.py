"""Functions of numbers, and sizes."""

from leaklint.interpreter.builtins.registry import builtin
from leaklint.values.base import NONE, Const, Slice, Value
from leaklint.values.calls import Call
from leaklint.values.unknown import Unknown


@builtin("len")
def size(call: Call) -> Value:
    return call.first.length(call.machine)


@builtin("int", "float", "round", "math.floor", "math.ceil")
def number(call: Call) -> Value:
    """These leave a number much as it was."""
    value = call.first
    if isinstance(value, Const) and isinstance(value.value, int | float):
        return value if call.name == "float" or call.arguments[1:] else Const(int(min(value.value, 1e15)))
    return Unknown() if isinstance(value, Const) else value


@builtin("slice")
def make_slice(call: Call) -> Value:
    bounds = [argument.resolved for argument in call.arguments[:3]]
    return Slice(*bounds) if len(bounds) > 1 else Slice(NONE, call.first)
