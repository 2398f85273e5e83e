"""Lists and dictionaries."""

from collections.abc import Sequence
from typing import Any

from leaklint.flow.amounts import ZERO
from leaklint.flow.columns import NO_MARKS, Marks
from leaklint.flow.rows import length
from leaklint.flow.steps import Loop
from leaklint.libraries.call import Call, handler
from leaklint.libraries.frames.rowwise import passed_on
from leaklint.libraries.frames.statistics import statistic
from leaklint.libraries.frames.table import Table, frame_of, known_frame
from leaklint.libraries.learning.choosing import choose, look_up, rank, selection_in, take_first
from leaklint.libraries.learning.estimator import Estimator, cloned
from leaklint.libraries.python.iteration import items_of
from leaklint.libraries.python.numbers import amount_of
from leaklint.runtime.machine import Machine
from leaklint.runtime.objects import Instance, Keywords
from leaklint.runtime.values import (
    NONE,
    Const,
    Dict,
    Items,
    Seq,
    Slice,
    Unknown,
    Value,
    identity,
    join,
    join_all,
    marks_of,
)


def _storable(value: Value, container: Value) -> Value:
    """No container holds itself, so whatever looks inside one comes to an end."""
    is_nested = isinstance(value, Seq | Dict) and container in value.walk()
    return Unknown(value.marks) if is_nested else value


def extend(machine: Machine, sequence: Seq, added: Items) -> None:
    items, loops = sequence.items, machine.context.loops[sequence.loops :]
    is_exact = items.is_exact and added.is_exact and all(loop.unrolled for loop in loops)
    over = items.over or next((loop.over for loop in loops if loop.over), added.over)
    values = (*items.values, *(_storable(value, sequence) for value in added.values))
    # A condition that only keeps or drops a row does not shape its values.
    are_codes = all(isinstance(value, Const) for value in added.values)
    marks = items.marks | added.marks | (machine.guard if are_codes else selection_in(machine.guard))
    sure = frozenset() if is_exact else items.certain | added.certain
    grown = items._replace(values=values, is_exact=is_exact, marks=marks, over=over, sure=sure)
    machine.heap.set(sequence.box, grown.at_most())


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
    marks = (
        items.marks | key.marks | (take_first(machine, items.marks) if position in (0, -1) else frozenset())
    )
    if isinstance(key, Slice):
        bounds: list[Any] = [identity(bound) for bound in (key.start, key.stop, key.stride)]
        if items.is_exact and all(isinstance(bound, int | None) for bound in bounds) and bounds[2] != 0:
            return Seq(items._replace(values=items.values[slice(*bounds)]), is_tuple=sequence.is_tuple)
        return Seq(items.some())
    if isinstance(position, int) and items.is_exact and -len(items.values) <= position < len(items.values):
        return _marked(items.values[position], marks)
    is_mask = isinstance(key, Table | Seq) or (isinstance(key, Unknown) and key.decision)
    if is_mask and not any(item.step for item in items.values):
        return Seq.many(*items.values, marks=marks)
    item = join_all(items.values)
    if isinstance(item, Unknown) and isinstance(key, Const) and not item.reveal:  # each place holds its own
        return Unknown(item.marks | marks, item.step, text=item.text)
    return _marked(item, marks)


def _marked(value: Value, marks: Marks) -> Value:
    """An item, with what decided that it is this one."""
    if marks and isinstance(value, Const | Unknown):
        return Unknown(value.marks | marks)
    return value if isinstance(value, Table) and value.frame.rows else value.marked(marks)


def set_list_item(machine: Machine, sequence: Seq, key: Value, value: Value) -> None:
    items, position = sequence.items, identity(key)
    if isinstance(position, int) and items.is_exact and -len(items.values) <= position < len(items.values):
        values = list(items.values)
        values[position] = _storable(value, sequence)
        machine.heap.set(sequence.box, items._replace(values=tuple(values)))
    else:
        extend(machine, sequence, Items((value,), False))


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
        machine.heap.set(sequence.box, _without(sequence, Items((given,)), selection_in(machine.guard)))
    elif name in ("drop", "difference"):
        return Seq(
            _without(sequence, given.items if isinstance(given, Seq) else Items((given,)), frozenset())
        )
    elif name == "pop":
        machine.heap.set(sequence.box, items.some()._replace(is_partial=bool(machine.context.loops)))
        return join_all(items.values)
    elif name == "sort":
        machine.heap.set(sequence.box, _sorted(machine, items, keywords.get("key")))
    elif name == "index":
        look_up(given.marks)
        return Unknown(given.marks)
    elif name in ("copy", "tolist", "to_list", "to_numpy", "astype", "unique", "ravel"):
        return Seq(items, loops=len(machine.context.loops))
    else:
        return None
    return NONE


def _without(sequence: Seq, removed: Items, guard: Marks) -> Items:
    items, names = sequence.items, set(map(identity, removed.values))
    kept = tuple(item for item in items.values if identity(item) not in names)
    is_exact = items.is_exact and removed.is_exact and all(isinstance(item, Const) for item in removed.values)
    marks = items.marks | guard | selection_in(removed.marks | marks_of(removed.values))
    sure = items.certain - names if removed.is_exact and names <= removed.certain else frozenset()
    return items._replace(values=kept, is_exact=is_exact, marks=marks, sure=sure)


def _ordering(machine: Machine, items: Items, key: Value | None) -> Marks:
    """What decides the order of these items."""
    if key is None:
        return marks_of(
            item.items.values[0] if isinstance(item, Seq) and item.items.values else item
            for item in items.values
        )
    with machine.looping(Loop(items.is_exact)):
        return marks_of([machine.invoke(key, [item]) for item in items.values[:16]])


def _sorted(machine: Machine, items: Items, key: Value | None) -> Items:
    by = _ordering(machine, items, key)
    is_exact = items.is_exact and not by and all(isinstance(item, Const) for item in items.values)
    return items._replace(
        is_exact=is_exact,
        marks=items.marks | selection_in(by) | rank(machine, by),
        shuffled=None,
        sure=items.certain,
    )


@handler
def in_order(call: Call) -> Value:
    if isinstance(call.first, Table) and call.first.frame.is_positions:
        return call.first
    return Seq(_sorted(call.machine, items_of(call.machine, call.first), call.get("key")))


@handler
def extreme(call: Call) -> Value:
    """`max` and `min`: of rows a statistic, of candidates a choice, and of numbers a number."""
    machine, key = call.machine, call.get("key")
    if len(call.arguments) > 1:
        return _extreme_of_numbers(machine, call.arguments)
    items = items_of(machine, call.first)
    if key or any(isinstance(item, Seq) for item in items.values):
        return _marked(join_all(items.values), choose(machine, _ordering(machine, items, key)))
    return summed(call)


def _extreme_of_numbers(machine: Machine, numbers: Sequence[Value]) -> Value:
    """A literal among them is a bound, and a variable's first value is the best so far."""
    constants = [number for number in numbers if isinstance(number, Const)]
    chosen = NO_MARKS
    if not any(constant.is_literal for constant in constants):
        chosen = choose(machine, marks_of(numbers), is_kept=False, among_passes=bool(constants))
    value = passed_on(machine, [*numbers, Unknown(chosen)])
    amounts = [amount_of(number) for number in numbers if not isinstance(number, Const)]
    value.amount = amounts[0] if len(amounts) == 1 else None
    return value


@handler
def summed(call: Call) -> Value:
    """A statistic of a table, but of a list of sizes only another size."""
    data = call.first
    if isinstance(data, Seq) and not any(isinstance(part, Table) for part in data.walk()) and not data.marks:
        return Unknown()
    return statistic(call) if known_frame(call.machine, data) or data.marks else Unknown()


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
        return machine.send(value, "count")
    total = length(frame.rows) if frame and not frame.is_one_row else ZERO
    return Unknown(amount=amount_of(machine.symbol(("length", value))) if total == ZERO else total)


def dict_item(dictionary: Dict, key: Value) -> Value | None:
    entries = dictionary.entries
    if entry := entries.get(identity(key)):
        return entry[1]
    is_plain = isinstance(key, Const)
    maybe = [value for name, value in entries.values() if not (is_plain and isinstance(name, Const))]
    if isinstance(key, Table) and key.frame.rows:
        return Table(key.frame._replace(columns=key.frame.columns.marked(dictionary.marks)))
    return _marked(join_all(maybe[-16:]), key.marks) if maybe else None


def set_dict_item(machine: Machine, dictionary: Dict, key: Value, value: Value) -> None:
    machine.heap.set(
        dictionary.box,
        {
            **dictionary.entries,
            identity(key): (_marked(key, selection_in(machine.guard)), _storable(value, dictionary)),
        },
    )


def dict_method(
    machine: Machine, dictionary: Dict, name: str, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    entries, keys = dictionary.entries, items_of(machine, dictionary)
    key, default = [*arguments, NONE, NONE][:2]
    if name == "keys":
        return Seq(keys)
    if name in ("values", "items"):
        values = (Seq.of(*entry) if name == "items" else entry[1] for entry in entries.values())
        return Seq(Items(tuple(values), keys.is_exact))
    if name in ("get", "pop", "setdefault"):
        found = dict_item(dictionary, key)
        if found is None and name == "setdefault":
            set_dict_item(machine, dictionary, key, default)
        if found is None:
            return default if name == "setdefault" else join(default, Unknown())
        return found
    if name == "update":
        machine.heap.set(dictionary.box, {**entries, **dictionary_of(machine, arguments, keywords).entries})
        return NONE
    if name == "copy":
        return Dict(entries)
    if entries and all(isinstance(value, Table) for _, value in entries.values()):
        # A dictionary of data sets passes a method on to each.
        return Dict(
            {
                at: (key, machine.send(value, name, arguments, keywords))
                for at, (key, value) in entries.items()
            }
        )
    return passed_on(machine, [dictionary])


def dictionary_of(machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Dict:
    pairs: list[tuple[Value, Value]] = []
    for given in (argument.settled for argument in arguments):
        if isinstance(given, Dict):
            pairs += given.entries.values()
        elif isinstance(given, Seq):
            rows = [item.items.values if isinstance(item, Seq) else () for item in given.items.values]
            pairs += [
                (row[0], row[1]) if len(row) == 2 else (Unknown(), Unknown(given.marks)) for row in rows
            ]
        else:
            pairs.append((Unknown(), Unknown(given.marks, given.step)))
            members = given.members.items() if isinstance(given, Unknown) else ()
            pairs += [(Const(name), member.value) for name, member in members if member.value]
    pairs += [(Const(name), value) for name, value in keywords.items()]
    return Dict({identity(key): (key, value) for key, value in pairs})


@handler
def make_dict(call: Call) -> Value:
    if isinstance(table := call.first, Table) and table.frame.rows and not table.frame.is_summary:
        return table
    return dictionary_of(call.machine, call.arguments, call.keywords)


@handler
def default_dict(call: Call) -> Value:
    return Dict({}, call.first if call.arguments else None)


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
    return call.machine.send(value, "copy") if isinstance(value, Table | Seq | Dict) else value
