"""Calls that are not understood."""

from collections.abc import Sequence

from leaklint.flow.columns import Columns
from leaklint.flow.events import Handover
from leaklint.flow.frames import Frame
from leaklint.flow.marks import NO_MARKS, is_prediction, surviving_doubt
from leaklint.flow.roles import role_of
from leaklint.libraries.frames.coercion import frame_of
from leaklint.libraries.frames.table import Table, unexplained_subset
from leaklint.libraries.learning.scoring import may_be_truth, score_of
from leaklint.runtime.machine import Machine
from leaklint.runtime.values import Seq, Unknown, Value, marks_of


def passed_on(machine: Machine, values: Sequence[Value], like: Value | None = None) -> Unknown:
    """An unknown value that depends on these."""
    marks = marks_of(values)
    return Unknown(marks, machine.step() if marks else None, reveal=(lambda: like) if like else None)


def unknown_call(machine: Machine, values: Sequence[Value]) -> Value:
    """It passes on what its inputs learnt, learns nothing, and keeps their rows if they have the same."""
    frames = [part.frame for value in values for part in _shallow(value) if isinstance(part, Table)]
    frames = [frame for frame in frames if frame.holds_data]
    predicted = [frame for frame in frames if is_prediction(frame.columns.marks)]
    if predicted and any(may_be_truth(frame, predicted[0]) for frame in frames if frame not in predicted):
        return score_of(machine, frames)
    if len({frame.rows for frame in frames}) != 1:
        hand_over(machine, values)
        unknowns = [value for value in values if isinstance(value.settled, Unknown) and value.marks]
        kept = Unknown(surviving_doubt(marks_of(values)))
        return passed_on(machine, [kept], unknowns[0] if len(unknowns) == 1 and not frames else None)
    first, step = frames[0], machine.step()
    rows = first.rows if first.is_one_row else unexplained_subset(machine, first.rows)
    marks = NO_MARKS.union(*(frame.columns.uncertain().blended.marks for frame in frames))
    marks |= marks_of(value for value in values if not isinstance(value.settled, Table))
    like = Frame(rows, Columns.open(object()), step, timeline=first.timeline, is_one_row=first.is_one_row)
    return Unknown(marks, step, reveal=lambda: Table(like))


def _shallow(value: Value) -> list[Value]:
    value = value.settled
    return value.walk() if isinstance(value, Seq) else [value]


def hand_over(machine: Machine, values: Sequence[Value]) -> None:
    """Record that the tables among these values go where they cannot be followed."""
    for value in values:
        for part in value.walk():
            if isinstance(part, Unknown) and part.marks and role_of(part.name):
                part = Table(frame_of(machine, part))
            if isinstance(part, Table) and (frame := part.frame).rows and frame.rows[0].role:
                machine.flow.handovers.append(Handover(frame, machine.step(frame.step)))
