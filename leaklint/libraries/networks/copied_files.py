"""Parts that a script makes by copying files into folders, which are then read as if they had always been.

    for name in test_names:
        shutil.copy(f"raw/{name}", f"data/test/{name}")

A path is known only by the part that it is named for, so a later read of such a folder is merely doubted.
"""

from leaklint.flow.columns import Columns, FileNames
from leaklint.flow.events import resamplings_in
from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Gap, Reason
from leaklint.flow.names import HELD_OUT, Role, role_of_path
from leaklint.flow.relations import surely_overlap
from leaklint.flow.rows import Origin, Rows
from leaklint.flow.steps import Step
from leaklint.libraries.frames.saving import note_saved_part
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Value, taints_of
from leaklint.values.calls import Call
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.unknown import Unknown


class _Copy(Value):
    def __init__(self, at: Step, rows: Rows, role: Role, *, has_repeats: bool) -> None:
        self.at, self.rows, self.role, self.has_repeats = at, rows, role, has_repeats


def _copies(machine: Machine) -> list[_Copy]:
    return [each for each in (machine.state(_Copy).value or NONE).walk() if isinstance(each, _Copy)]


@handler
def copy_file(call: Call) -> Value:
    machine, role = call.machine, role_of_path(call.given("dst").text)
    loop = next((loop for loop in reversed(machine.context.loops) if not loop.unrolled), None)
    if role and loop and loop.over and not machine.context.conditions[loop.outer_conditions :]:
        taints = taints_of(item for item in loop.items if isinstance(item, Value))
        copy = _Copy(machine.step(), loop.over, role, has_repeats=bool(resamplings_in(taints)))
        machine.heap.set(machine.state(_Copy), Seq.many(*_copies(machine), copy))
        note_saved_part(machine, Frame(loop.over, Columns.open(FileNames)), role.value)
    return Unknown()


def doubt_copied_files(machine: Machine, folder: Origin) -> None:
    """A held-out folder is no source of its own if its files may be in the training one too."""
    role = folder.role
    copies = _copies(machine) if role in HELD_OUT else []
    trained = [each.rows for each in copies if each.role is Role.TRAINING]
    for each in (each for each in copies if each.role is role and trained):
        if each.has_repeats or any(surely_overlap(rows, each.rows) for rows in trained):
            folder.gap, folder.is_lost = Gap(Reason.UNTRACKED_ROWS, each.at.site), True
