"""Scores: predictions set against the truth."""

from leaklint.flow.scores import note_if_unconnected, scored
from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, frame_of, known_frame, summary


@handler
def metric(call: Call) -> Value:
    machine = call.machine
    frames = [known_frame(machine, value) or summary(machine, value.taints).frame for value in call.values]
    scores = summary(machine, scored(machine, frames, is_curve=call.entry.curve))
    note_if_unconnected(machine, scores.taints)
    # A curve's two rates are scores, and its thresholds are not.
    return Seq.of(scores, Table(scores.frame), summary(machine, frozenset())) if call.entry.curve else scores


@handler
def metrics_and_counts(call: Call) -> Value:
    """Three scores, and then the size of each class, which says nothing of the model."""
    scores = frame_of(call.machine, metric(call))
    return Seq.of(Table(scores), Table(scores), Table(scores), summary(call.machine, frozenset()))
