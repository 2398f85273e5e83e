"""Dictionaries."""

from collections.abc import Sequence

from leaklint.flow.events import selection_in
from leaklint.libraries.call import Call, handler
from leaklint.libraries.frames.table import Table
from leaklint.libraries.python.iteration import items_of
from leaklint.libraries.python.lists import storable, tainted_item
from leaklint.libraries.unknown import derived_unknown
from leaklint.values.machine import Machine
from leaklint.values.objects import Keywords
from leaklint.values.values import NONE, Const, Dict, Items, Seq, Unknown, Value, identity, join, join_all


def dict_item(dictionary: Dict, key: Value) -> Value | None:
    entries = dictionary.entries
    if entry := entries.get(identity(key)):
        return entry[1]
    is_plain = isinstance(key, Const)
    maybe = [value for name, value in entries.values() if not (is_plain and isinstance(name, Const))]
    if isinstance(key, Table) and key.frame.rows:
        return Table(key.frame._replace(columns=key.frame.columns.tainted(dictionary.taints)))
    return tainted_item(join_all(maybe[-16:]), key.taints) if maybe else None


def set_dict_item(machine: Machine, dictionary: Dict, key: Value, value: Value) -> None:
    machine.heap.set(
        dictionary.cell,
        {
            **dictionary.entries,
            identity(key): (
                tainted_item(key, selection_in(machine.control_taints)),
                storable(value, dictionary),
            ),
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
        machine.heap.set(dictionary.cell, {**entries, **dictionary_of(machine, arguments, keywords).entries})
        return NONE
    if name == "copy":
        return Dict(entries)
    if entries and all(isinstance(value, Table) for _, value in entries.values()):
        # A dictionary of data sets passes a method on to each.
        return Dict(
            {
                at: (key, machine.call_method(value, name, arguments, keywords))
                for at, (key, value) in entries.items()
            }
        )
    return derived_unknown(machine, [dictionary])


def dictionary_of(machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Dict:
    pairs: list[tuple[Value, Value]] = []
    for given in (argument.resolved for argument in arguments):
        if isinstance(given, Dict):
            pairs += given.entries.values()
        elif isinstance(given, Seq):
            rows = [item.items.values if isinstance(item, Seq) else () for item in given.items.values]
            pairs += [
                (row[0], row[1]) if len(row) == 2 else (Unknown(), Unknown(given.taints)) for row in rows
            ]
        else:
            pairs.append((Unknown(), Unknown(given.taints, given.step)))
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
