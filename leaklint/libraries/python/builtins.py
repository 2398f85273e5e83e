"""Built-in functions of lists, tables and numbers."""

from collections.abc import Sequence

from leaklint.flow.linear import ZERO
from leaklint.flow.rows import length
from leaklint.flow.taints import NO_TAINTS
from leaklint.libraries.call import Call, handler
from leaklint.libraries.frames.coercion import frame_of, known_frame
from leaklint.libraries.frames.statistics import statistic
from leaklint.libraries.frames.table import Table
from leaklint.libraries.learning.choosing import choose
from leaklint.libraries.learning.estimator import Estimator, cloned
from leaklint.libraries.python.iteration import items_of
from leaklint.libraries.python.lists import ordering_of, sorted_items, tainted_item
from leaklint.libraries.python.numbers import amount_of
from leaklint.libraries.unknown import derived_unknown
from leaklint.values.machine import Machine
from leaklint.values.objects import Instance
from leaklint.values.values import Const, Dict, Seq, Unknown, Value, join_all, taints_of


@handler
def in_order(call: Call) -> Value:
    if isinstance(call.first, Table) and call.first.frame.is_positions:
        return call.first
    return Seq(sorted_items(call.machine, items_of(call.machine, call.first), call.get("key")))


@handler
def extreme(call: Call) -> Value:
    """`max` and `min`: of rows a statistic, of candidates a choice, and of numbers a number."""
    machine, key = call.machine, call.get("key")
    if len(call.arguments) > 1:
        return _extreme_of_numbers(machine, call.arguments)
    items = items_of(machine, call.first)
    if key or any(isinstance(item, Seq) for item in items.values):
        return tainted_item(join_all(items.values), choose(machine, ordering_of(machine, items, key)))
    return summed(call)


def _extreme_of_numbers(machine: Machine, numbers: Sequence[Value]) -> Value:
    """A literal among them is a bound, and a variable's first value is the best so far."""
    constants = [number for number in numbers if isinstance(number, Const)]
    chosen = NO_TAINTS
    if not any(constant.is_literal for constant in constants):
        chosen = choose(machine, taints_of(numbers), is_kept=False, among_passes=bool(constants))
    value = derived_unknown(machine, [*numbers, Unknown(chosen)])
    amounts = [amount_of(number) for number in numbers if not isinstance(number, Const)]
    value.amount = amounts[0] if len(amounts) == 1 else None
    return value


@handler
def summed(call: Call) -> Value:
    """A statistic of a table, but of a list of sizes only another size."""
    data = call.first
    if isinstance(data, Seq) and not any(isinstance(part, Table) for part in data.walk()) and not data.taints:
        return Unknown()
    return statistic(call) if known_frame(call.machine, data) or data.taints else Unknown()


@handler
def size(call: Call) -> Value:
    value = call.first
    if isinstance(value, Seq) and value.items.is_exact:
        return Const(len(value.items.values))
    if isinstance(value, Const | Dict) or (isinstance(value, Instance) and not value.parts):
        return Unknown()
    return length_of(call.machine, value)


def length_of(machine: Machine, value: Value) -> Value:
    frame = frame_of(machine, value) if not isinstance(value, Seq) else known_frame(machine, value)
    if frame and frame.is_grouped:
        return machine.call_method(value, "count")
    total = length(frame.rows) if frame and not frame.is_one_row else ZERO
    return Unknown(amount=amount_of(machine.symbol(("length", value))) if total == ZERO else total)


@handler
def number(call: Call) -> Value:
    """`int`, `float` and `round` leave a number much as it was."""
    value = call.first
    if isinstance(value, Const) and isinstance(value.value, int | float):
        return value if call.name == "float" or call.arguments[1:] else Const(int(min(value.value, 1e15)))
    return Unknown() if isinstance(value, Const) else value


@handler
def copied(call: Call) -> Value:
    value = call.first
    if isinstance(value, Instance):
        return value.copy()
    if isinstance(value, Estimator):
        return cloned(value, keeps_fit=True)
    return call.machine.call_method(value, "copy") if isinstance(value, Table | Seq | Dict) else value
