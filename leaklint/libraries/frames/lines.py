"""Text files that hold a row on each line."""

from leaklint.flow.names import role_of
from leaklint.flow.windows import gathered
from leaklint.libraries.frames.saving import file_name, note_saved_part
from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.hooks import DECLINED
from leaklint.values.tables import Table
from leaklint.values.unknown_calls import escape, name_part


@handler
def write_current_row(call: Call) -> Value:
    """A loop over rows that writes to a file named for a part saves those rows as that part."""
    machine, name = call.machine, file_name(call.first)
    items = (item for loop in machine.context.loops for item in loop.items if isinstance(item, Value))
    parts = (part for item in items for part in item.walk()) if role_of(name) else ()
    rows = (part.frame for part in parts if isinstance(part, Table) and part.frame.is_one_row)
    if row := next((frame for frame in rows if not frame.is_positions), None):
        saved = gathered(row)
        name_part(saved, name)
        escape(machine, [Table(saved)])
        if not any(machine.context.conditions[loop.outer_conditions :] for loop in machine.context.loops):
            note_saved_part(machine, saved, name)
    return DECLINED
