"""Data sets and loaders."""

from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, frame_of, new_table
from leaklint.values.unknown import Unknown


@handler
def batches(call: Call) -> Value:
    """A data set or loader: the rows of its first table, whose other tables are their labels."""
    machine = call.machine
    data = call.first.items.values if isinstance(call.first, Seq) and call.first.is_tuple else [call.first]
    frame = frame_of(machine, data[0] if data else Unknown())
    if sampler := call.get("sampler", "indices"):
        frame = frame_of(machine, machine.item(Table(frame._replace(is_array=True)), sampler))
    return new_table(machine, frame._replace(is_array=True))
