"""Sources that hand their rows over piece by piece: a file in chunks, or a database's cursor."""

from leaklint.libraries.frames.files import reader
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Items, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator
from leaklint.values.hooks import DECLINED
from leaklint.values.machine import Machine
from leaklint.values.tables import Table, frame_of, new_table


class _Chunks(Table):
    __slots__ = ()

    def iterate(self, machine: Machine) -> Items:
        """Each loop or `next` gets rows of its own, since an earlier one may have taken some."""
        chunk = self.frame._replace(rows=machine.opaque_subset(self.frame.rows))
        return Items((new_table(machine, chunk),), False)


@handler
def read_whole_or_in_chunks(call: Call) -> Value:
    table = reader(call)
    return _Chunks(frame_of(call.machine, table)) if call.get("chunksize") else table


@handler
def part_of_database(call: Call) -> Value:
    """`client["shop"].orders`, which remembers the names that led to it."""
    owner, name = call.first, call.last if call.values[1:] else Const(call.name)
    if not isinstance(owner, Estimator):
        return DECLINED
    return Estimator(
        owner.entry, Dict({**owner.settings.entries, name.identity: (name, name)}), owner.made_at
    )


@handler
def documents_found(call: Call) -> Value:
    """Each collection, and each query of it, is a source of its own."""
    machine, collection = call.machine, call.first
    if not isinstance(collection, Estimator):
        return DECLINED
    asked = [part.identity for value in call.values[1:] for part in value.walk() if not part.parts]
    name = "".join(part.text for part in collection.settings.parts[-1:])
    found = machine.source((*collection.settings.entries, *asked), name, is_known=True)
    return machine.call_method(new_table(machine, found), "itertuples")
