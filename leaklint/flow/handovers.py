"""Evaluations that happen out of sight: both sides of a split were saved, returned or passed on."""

from collections.abc import Sequence

from leaklint.flow.events import Evaluation, Fit, Handover
from leaklint.flow.relations import apart, overlap, separating_cut
from leaklint.flow.roles import Role
from leaklint.flow.rows import Rows


def assumed_evaluations(handovers: Sequence[Handover], seen: Sequence[Evaluation]) -> list[Evaluation]:
    by_rows: dict[Rows, list[Handover]] = {}
    for handover in handovers:
        by_rows.setdefault(handover.frame.rows, []).append(handover)
    evaluated = {evaluation.rows for evaluation in seen if evaluation.fit.features.step}
    training = [rows for rows in by_rows if _has_role(rows, Role.TRAINING)]
    return [
        Evaluation(Fit(given.step, given.frame), held.frame, held.step, is_assumed=True)
        for rows in by_rows
        if _has_role(rows, Role.TEST, Role.VALIDATION)
        and not any(overlap(rows, other) for other in evaluated)
        for trained in training
        if apart(trained, rows) and (separating_cut(trained, rows) or not rows[0].side)
        for given in _features(by_rows[trained])
        for held in _features(by_rows[rows])
        if given.step.context.uncalled in (None, held.step.context.uncalled)
    ]


def _has_role(rows: Rows, *roles: Role) -> bool:
    return all(part.role in roles for part in rows)


def _features(handovers: list[Handover]) -> list[Handover]:
    """The first table of the last handover. What follows it there are its labels."""
    last = handovers[-1]
    wide = [handover for handover in handovers if handover.frame.columns.only is None]
    candidates = wide or [handover for handover in handovers if handover.step is last.step]
    return [next(handover for handover in candidates if handover.step is candidates[-1].step)]
