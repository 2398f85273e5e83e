"""Scores of columns against the labels, or against each other."""

from dataclasses import replace

from leaklint.flow.events import Evaluation, Learning, LearningKind
from leaklint.flow.frames import Frame
from leaklint.flow.rows import union
from leaklint.flow.scores import scored
from leaklint.flow.taints import is_prediction, of_kind
from leaklint.libraries.frames.statistics import names_in
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Value, taints_of
from leaklint.values.calls import Call
from leaklint.values.tables import frame_of, summary


@handler
def relevance(call: Call) -> Value:
    """How the features go with the labels."""
    return _association(call, takes_labels=True)


@handler
def correlation(call: Call) -> Value:
    """How columns go with each other. It uses the labels if one of them turns out to be the target."""
    return _association(call, takes_labels=False)


def _association(call: Call, *, takes_labels: bool) -> Value:
    machine = call.machine
    given = [value for value in call.values[:2] if not isinstance(value, Const)]
    frames = [frame for value in given if (frame := frame_of(machine, value)).rows]
    if len(frames) == 1 and frames[0].is_summary and (counts := of_kind(frames[0].columns.taints, Learning)):
        crossed = replace(
            counts[-1], kind=LearningKind.CORRELATION, step=machine.step()
        )  # a test of a cross table
        return summary(machine, frozenset({crossed}))
    if [is_prediction(frame.columns.taints) for frame in frames].count(True) == 1 < len(frames):
        return summary(machine, scored(machine, frames))
    if not frames or frames[0].is_one_row or of_kind(taints_of(given), Evaluation):
        return summary(machine, taints_of(given))
    whole = frames[0]._replace(rows=union(*(frame.rows for frame in frames)))
    if len(given) < 2 and (not takes_labels or not frames[0].columns.only):
        learning = Learning(LearningKind.CORRELATION, machine.step(), whole)
    elif takes_labels and not _are_two_columns(frames):
        learning = Learning(LearningKind.SELECTION, machine.step(), whole)
    else:
        subjects = frozenset().union(*(names_in(frame.columns.blended) for frame in frames))
        learning = Learning(LearningKind.CORRELATION, machine.step(), whole, subjects)
    return summary(machine, frozenset({learning}))


def _are_two_columns(frames: list[Frame]) -> bool:
    """As opposed to the features and their labels. Columns at unknown places of one table look alike."""
    first, second = frames[0], frames[-1]
    are_alike = bool(first.columns.only and second.columns.only) or first.columns == second.columns
    return len(frames) == 2 and first.rows == second.rows and are_alike
