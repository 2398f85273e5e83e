"""Calls that are not understood."""

from collections.abc import Sequence

from leaklint.flow.columns import Columns
from leaklint.flow.events import Escape
from leaklint.flow.frames import Frame
from leaklint.flow.names import role_of
from leaklint.flow.taints import NO_TAINTS, is_prediction, surviving_doubt
from leaklint.libraries.frames.coercion import frame_of
from leaklint.libraries.frames.table import Table, unexplained_subset
from leaklint.libraries.learning.scoring import may_be_truth, score_of
from leaklint.values.machine import Machine
from leaklint.values.values import Seq, Unknown, Value, taints_of


def derived_unknown(machine: Machine, values: Sequence[Value], like: Value | None = None) -> Unknown:
    """An unknown value that depends on these."""
    taints = taints_of(values)
    return Unknown(taints, machine.step() if taints else None, reveal=(lambda: like) if like else None)


def unknown_call(machine: Machine, values: Sequence[Value]) -> Value:
    """It passes on what its inputs learnt, learns nothing, and keeps their rows if they have the same."""
    frames = [part.frame for value in values for part in _shallow(value) if isinstance(part, Table)]
    frames = [frame for frame in frames if frame.holds_data]
    predicted = [frame for frame in frames if is_prediction(frame.columns.taints)]
    if predicted and any(may_be_truth(frame, predicted[0]) for frame in frames if frame not in predicted):
        return score_of(machine, frames)
    if len({frame.rows for frame in frames}) != 1:
        escape(machine, values)
        unknowns = [value for value in values if isinstance(value.resolved, Unknown) and value.taints]
        kept = Unknown(surviving_doubt(taints_of(values)))
        return derived_unknown(machine, [kept], unknowns[0] if len(unknowns) == 1 and not frames else None)
    first, step = frames[0], machine.step()
    rows = first.rows if first.is_one_row else unexplained_subset(machine, first.rows)
    taints = NO_TAINTS.union(*(frame.columns.uncertain().blended.taints for frame in frames))
    taints |= taints_of(value for value in values if not isinstance(value.resolved, Table))
    like = Frame(rows, Columns.open(object()), step, timeline=first.timeline, is_one_row=first.is_one_row)
    return Unknown(taints, step, reveal=lambda: Table(like))


def _shallow(value: Value) -> list[Value]:
    value = value.resolved
    return value.walk() if isinstance(value, Seq) else [value]


def escape(machine: Machine, values: Sequence[Value]) -> None:
    """Record that the tables among these values go where they cannot be followed."""
    for value in values:
        for part in value.walk():
            if isinstance(part, Unknown) and part.taints and role_of(part.name):
                part = Table(frame_of(machine, part))
            if isinstance(part, Table) and (frame := part.frame).rows and frame.rows[0].role:
                machine.flow.escapes.append(Escape(frame, machine.step(frame.step)))
