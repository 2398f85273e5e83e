"""The methods of lists and sets."""

from leaklint.flow.choices import keep_choices, rank
from leaklint.flow.columns import AllBut
from leaklint.flow.events import selection_in
from leaklint.flow.steps import Loop
from leaklint.flow.taints import NO_TAINTS, Taints
from leaklint.interpreter.builtins.registry import builtin
from leaklint.values.base import NONE, Const, Items, Value, taints_of
from leaklint.values.calls import Call
from leaklint.values.joining import join_all
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq


@builtin("list.append", "list.add", holds_arguments=True)
def append(call: Call) -> Value:
    _receiver(call).extend(call.machine, Items(tuple(call.arguments[1:])))
    return NONE


@builtin("list.insert", parameters=("self", "index", "item"), holds_arguments=True)
def insert(call: Call) -> Value:
    machine, sequence, place = call.machine, _receiver(call), call.constant("index")
    sequence.extend(machine, Items((call.last,)))
    items = sequence.items
    if items.is_exact and isinstance(place, int):
        *values, added = items.values
        values.insert(place, added)
        items = items._replace(values=tuple(values))
    else:
        items = items._replace(is_exact=False, sure=items.certain)
    machine.heap.set(sequence.cell, items)
    return NONE


@builtin("list.extend", "list.update", holds_arguments=True)
def extend(call: Call) -> Value:
    for given in call.arguments[1:]:
        _receiver(call).extend(call.machine, call.machine.items_of(given))
    return NONE


@builtin("list.remove", "list.discard", holds_arguments=True)
def remove(call: Call) -> Value:
    machine, sequence = call.machine, _receiver(call)
    control = selection_in(machine.control_taints)
    machine.heap.set(sequence.cell, _without(sequence, Items((call.last,)), control))
    return NONE


@builtin("list.difference", holds_arguments=True)
def difference(call: Call) -> Value:
    given = call.last
    return Seq(
        _without(_receiver(call), given.items if isinstance(given, Seq) else Items((given,)), NO_TAINTS)
    )


@builtin("list.pop", parameters=("self", "index"), holds_arguments=True)
def pop(call: Call) -> Value:
    machine, sequence = call.machine, _receiver(call)
    items, values = sequence.items, list(sequence.parts)
    is_once = len(machine.context.loops) <= sequence.loops
    if is_once and (place := items.place_of(call.constant("index", -1))) is not None:
        taken = values.pop(place)
        machine.heap.set(sequence.cell, items._replace(values=tuple(values)))
        return taken
    machine.heap.set(sequence.cell, items.some()._replace(is_partial=bool(machine.context.loops)))
    return join_all(values)


@builtin("list.clear", holds_arguments=True)
def clear(call: Call) -> Value:
    call.machine.heap.set(_receiver(call).cell, Items(()))
    return NONE


@builtin("list.reverse", holds_arguments=True)
def reverse(call: Call) -> Value:
    sequence = _receiver(call)
    call.machine.heap.set(sequence.cell, sequence.items._replace(values=sequence.items.values[::-1]))
    return NONE


@builtin("list.sort", holds_arguments=True)
def sort(call: Call) -> Value:
    machine, sequence = call.machine, _receiver(call)
    machine.heap.set(sequence.cell, sorted_items(machine, sequence.items, call.get("key")))
    return NONE


@builtin("list.index", holds_arguments=True)
def index(call: Call) -> Value:
    keep_choices(call.last.taints)
    return call.machine.unknown(call.arguments[1:])


@builtin("list.copy", holds_arguments=True)
def copy(call: Call) -> Value:
    return call.machine.sequence(_receiver(call).items)


def _receiver(call: Call) -> Seq:
    """The list, or a new one if the method was called through the class on something else."""
    return call.first if isinstance(call.first, Seq) else Seq.many()


def _without(sequence: Seq, removed: Items, control_taints: Taints) -> Items:
    items, names = sequence.items, {value.identity for value in removed.values}
    kept = tuple(item for item in items.values if item.identity not in names)
    is_exact = items.is_exact and removed.is_exact and all(isinstance(item, Const) for item in removed.values)
    taints = items.taints | control_taints | selection_in(removed.taints | taints_of(removed.values))
    sure = items.certain - names if removed.is_exact and names <= removed.certain else frozenset()
    if removed.is_exact and all(isinstance(item, Const) for item in removed.values):
        others = (each for each in items.sure if isinstance(each, AllBut))
        sure = frozenset(name for name in sure if not isinstance(name, AllBut))
        sure |= {each._replace(excluded=each.excluded | names) for each in others}
    return items._replace(values=kept, is_exact=is_exact, taints=taints, sure=sure)


def ordering_of(machine: Machine, items: Items, key: Value | None) -> Taints:
    """What decides the order of these items."""
    if key is None:
        return taints_of(
            item.items.values[0] if isinstance(item, Seq) and item.items.values else item
            for item in items.values
        )
    with machine.looping(Loop(items.is_exact)):
        return taints_of([machine.invoke(key, [item]) for item in items.values])


def sorted_items(machine: Machine, items: Items, key: Value | None) -> Items:
    by = ordering_of(machine, items, key)
    is_exact = items.is_exact and not by and all(isinstance(item, Const) for item in items.values)
    return items._replace(
        is_exact=is_exact,
        taints=items.taints | selection_in(by) | rank(machine, by),
        shuffled=None,
        sure=items.certain,
    )
