"""Whether one pass of a loop hands changed data on to the next."""

from collections.abc import Iterator, Sequence

from leaklint.flow.events import Fit, Flow, Learning
from leaklint.flow.frames import Frame
from leaklint.flow.relations import contain
from leaklint.flow.taints import of_kind
from leaklint.values.heap import Changes
from leaklint.values.tables import Table


def carries_data(flow: Flow, start: int, fits: Sequence[Fit], changes: Changes) -> bool:
    """Whether a pass, which began at step `start`, trained on a table and then changed that table.

    Rows that a walk-forward loop adds are left out: each pass adds its own, which the next has moved past.
    """
    if not fits:
        return False
    judged = [e.rows_given for e in flow.evaluations if e.step.index >= start]
    is_walking = any(frame.is_one_row or _is_cut_since(frame, start) for frame in judged)
    for old, new in _changed_frames(changes):
        if old.holds_data and new.step and new.step.index > fits[0].step.index:
            has_learnt = bool(of_kind(new.columns.taints - old.columns.taints, Learning))
            has_grown = not is_walking and not contain(old.rows, new.rows)
            if (has_learnt or has_grown) and any(contain(old.rows, fit.features.rows) for fit in fits):
                return True
    return False


def _is_cut_since(frame: Frame, start: int) -> bool:
    return any(cut.split.step.index >= start for part in frame.rows for cut in part.cuts)


def _changed_frames(changes: Changes) -> Iterator[tuple[Frame, Frame]]:
    for cell, new in changes.items():
        old = cell.value
        if isinstance(old, Table) and isinstance(new, Table):
            old, new = old.frame, new.frame
        if isinstance(old, Frame) and isinstance(new, Frame):
            yield old, new
