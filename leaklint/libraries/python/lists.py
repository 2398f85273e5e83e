"""Lists, tuples and sets."""

from collections.abc import Sequence
from typing import Any

from leaklint.flow.events import selection_in
from leaklint.flow.steps import Loop
from leaklint.flow.taints import Taints
from leaklint.libraries.frames.coercion import frame_of
from leaklint.libraries.frames.table import Table, unexplained_subset
from leaklint.libraries.learning.choosing import keep_choices, rank, take_first
from leaklint.libraries.python.iteration import items_of
from leaklint.values.machine import Machine
from leaklint.values.objects import Keywords
from leaklint.values.values import (
    NONE,
    Const,
    Dict,
    Items,
    Seq,
    Slice,
    Unknown,
    Value,
    identity,
    join_all,
    taints_of,
)


def storable(value: Value, container: Value) -> Value:
    """No container holds itself, so whatever looks inside one comes to an end."""
    is_nested = isinstance(value, Seq | Dict) and container in value.walk()
    return Unknown(value.taints) if is_nested else value


def extend(machine: Machine, sequence: Seq, added: Items) -> None:
    items, loops = sequence.items, machine.context.loops[sequence.loops :]
    is_exact = items.is_exact and added.is_exact and all(loop.unrolled for loop in loops)
    over = items.over or next((loop.over for loop in loops if loop.over), added.over)
    values = (*items.values, *(storable(value, sequence) for value in added.values))
    # A condition that only keeps or drops a row does not shape its values.
    are_codes = all(isinstance(value, Const) for value in added.values)
    taints = (
        items.taints
        | added.taints
        | (machine.control_taints if are_codes else selection_in(machine.control_taints))
    )
    sure = frozenset() if is_exact else items.certain | added.certain
    grown = items._replace(values=values, is_exact=is_exact, taints=taints, over=over, sure=sure)
    machine.heap.set(sequence.cell, grown.at_most())


def is_row_list(machine: Machine, sequence: Seq) -> bool:
    """Whether the list stands for a table, with an item for each row."""
    items = sequence.items
    if items.is_exact:
        return False
    return bool(items.over) or any(
        isinstance(part, Table) and part.frame.is_one_row for part in sequence.walk()
    )


def list_item(machine: Machine, sequence: Seq, key: Value) -> Value:
    items = sequence.items
    if is_row_list(machine, sequence) and (frame := frame_of(machine, sequence)).rows:
        return machine.item(Table(frame._replace(is_array=True)), key)
    position = identity(key)
    taints = (
        items.taints
        | key.taints
        | (take_first(machine, items.taints) if position in (0, -1) else frozenset())
    )
    if isinstance(key, Slice):
        bounds: list[Any] = [identity(bound) for bound in (key.start, key.stop, key.stride)]
        if items.is_exact and all(isinstance(bound, int | None) for bound in bounds) and bounds[2] != 0:
            return Seq(items._replace(values=items.values[slice(*bounds)]), is_tuple=sequence.is_tuple)
        return Seq(items.some())
    if (place := items.place_of(position)) is not None:
        return tainted_item(items.values[place], taints)
    is_mask = isinstance(key, Table | Seq) or (isinstance(key, Unknown) and key.condition)
    if is_mask and not any(item.step for item in items.values):
        return Seq.many(*items.values, taints=taints)
    item = join_all(items.values)
    if isinstance(item, Unknown) and isinstance(key, Const) and not item.reveal:  # each place holds its own
        return Unknown(item.taints | taints, item.step, text=item.text)
    if isinstance(item, Table) and item.frame.holds_data and not items.is_exact:  # and its own rows
        rows = unexplained_subset(machine, item.frame.rows, key=("item", position))
        return Table(item.frame._replace(rows=rows))
    return tainted_item(item, taints)


def tainted_item(value: Value, taints: Taints) -> Value:
    """An item, with what decided that it is this one."""
    if taints and isinstance(value, Const | Unknown):
        return Unknown(value.taints | taints)
    return value if isinstance(value, Table) and value.frame.rows else value.tainted(taints)


def set_list_item(machine: Machine, sequence: Seq, key: Value, value: Value) -> None:
    items = sequence.items
    if (place := items.place_of(identity(key))) is not None:
        values = list(items.values)
        values[place] = storable(value, sequence)
        machine.heap.set(sequence.cell, items._replace(values=tuple(values)))
    else:
        extend(machine, sequence, Items((value,), False))


def _pop(machine: Machine, sequence: Seq, position: object) -> Value:
    items, values = sequence.items, list(sequence.items.values)
    is_once = len(machine.context.loops) <= sequence.loops
    if is_once and (place := items.place_of(position)) is not None:
        taken = values.pop(place)
        machine.heap.set(sequence.cell, items._replace(values=tuple(values)))
        return taken
    machine.heap.set(sequence.cell, items.some()._replace(is_partial=bool(machine.context.loops)))
    return join_all(values)


def list_method(
    machine: Machine, sequence: Seq, name: str, arguments: Sequence[Value], keywords: Keywords
) -> Value | None:
    """None if this is no method of a list."""
    items, given = sequence.items, arguments[-1] if arguments else NONE
    if name in ("append", "add", "insert"):
        extend(machine, sequence, Items((given,)))
    elif name in ("extend", "update"):
        extend(machine, sequence, items_of(machine, given))
    elif name in ("remove", "discard"):
        machine.heap.set(
            sequence.cell, _without(sequence, Items((given,)), selection_in(machine.control_taints))
        )
    elif name in ("drop", "difference"):
        return Seq(
            _without(sequence, given.items if isinstance(given, Seq) else Items((given,)), frozenset())
        )
    elif name == "pop":
        return _pop(machine, sequence, identity(given) if arguments else -1)
    elif name == "sort":
        machine.heap.set(sequence.cell, sorted_items(machine, items, keywords.get("key")))
    elif name == "index":
        keep_choices(given.taints)
        return Unknown(given.taints)
    elif name in ("copy", "tolist", "to_list", "to_numpy", "astype", "unique", "ravel"):
        return Seq(items, loops=len(machine.context.loops))
    else:
        return None
    return NONE


def _without(sequence: Seq, removed: Items, control_taints: Taints) -> Items:
    items, names = sequence.items, set(map(identity, removed.values))
    kept = tuple(item for item in items.values if identity(item) not in names)
    is_exact = items.is_exact and removed.is_exact and all(isinstance(item, Const) for item in removed.values)
    taints = items.taints | control_taints | selection_in(removed.taints | taints_of(removed.values))
    sure = items.certain - names if removed.is_exact and names <= removed.certain else frozenset()
    return items._replace(values=kept, is_exact=is_exact, taints=taints, sure=sure)


def ordering_of(machine: Machine, items: Items, key: Value | None) -> Taints:
    """What decides the order of these items."""
    if key is None:
        return taints_of(
            item.items.values[0] if isinstance(item, Seq) and item.items.values else item
            for item in items.values
        )
    with machine.looping(Loop(items.is_exact)):
        return taints_of([machine.invoke(key, [item]) for item in items.values[:16]])


def sorted_items(machine: Machine, items: Items, key: Value | None) -> Items:
    by = ordering_of(machine, items, key)
    is_exact = items.is_exact and not by and all(isinstance(item, Const) for item in items.values)
    return items._replace(
        is_exact=is_exact,
        taints=items.taints | selection_in(by) | rank(machine, by),
        shuffled=None,
        sure=items.certain,
    )
