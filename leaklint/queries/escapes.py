"""Evaluations that happen out of sight: both sides of a split were saved, returned or passed on."""

from collections.abc import Sequence

from leaklint.flow.events import Escape, Evaluation, Fit
from leaklint.flow.frames import Frame
from leaklint.flow.names import HELD_OUT, Role, names_target_column
from leaklint.flow.relations import Relation, apart, overlap, relate, separating_cut
from leaklint.flow.rows import Rows, SplitKind


def assumed_evaluations(escapes: Sequence[Escape], seen: Sequence[Evaluation]) -> list[Evaluation]:
    by_rows: dict[Rows, list[Escape]] = {}
    for escape in escapes:
        by_rows.setdefault(escape.frame.rows, []).append(escape)
    evaluated = {evaluation.rows for evaluation in seen if evaluation.fit.features.step}
    training = [rows for rows in by_rows if _has_role(rows, Role.TRAINING)]
    return [
        Evaluation(
            Fit(given.step, _without_target(_without_split_column(given.frame))),
            _without_target(held.frame),
            held.step,
            is_assumed=True,
        )
        for rows in by_rows
        if _has_role(rows, Role.TEST, Role.VALIDATION)
        and not any(overlap(rows, other) for other in evaluated)
        for trained in training
        if _are_two_parts(trained, rows)
        for held in _features(by_rows[rows])
        for given in _features(_in_run_of(held, by_rows[trained]))
    ]


def _in_run_of(held: Escape, escapes: list[Escape]) -> list[Escape]:
    """Another method that runs alone may hand the training rows on again, later."""
    return [each for each in escapes if each.step.context.uncalled in (None, held.step.context.uncalled)]


def _are_two_parts(trained: Rows, held: Rows) -> bool:
    """The sides of a split, two files, or two samples that were drawn from one table and so overlap."""
    if apart(trained, held):
        are_two_files = trained[0].origin.role is Role.TRAINING and held[0].origin.role in HELD_OUT
        return bool(separating_cut(trained, held)) or not held[0].side or are_two_files
    draws = [part.side and part.side.split.kind is SplitKind.SAMPLE for part in (*trained, *held)]
    return all(draws) and relate(trained[0], held[0]) is Relation.OVERLAPS


def _without_split_column(frame: Frame) -> Frame:
    """A column that only says which part a row is in, such as a cluster or a fold, is no feature."""
    used = {cut.split.column for part in frame.rows for cut in part.cuts}
    return frame._replace(columns=frame.columns.drop([name for name in frame.columns.named if name in used]))


def _without_target(frame: Frame) -> Frame:
    """With no fit in sight, only its name shows that `train["target"]` is no feature.

    In a series, the target's past values really are features. If wrong, a leak is missed.
    """
    if frame.timeline or frame.columns.only:
        return frame
    return frame._replace(columns=frame.columns.drop(list(filter(names_target_column, frame.columns.named))))


def _has_role(rows: Rows, *roles: Role) -> bool:
    return all(part.role in roles for part in rows)


def _features(escapes: list[Escape]) -> list[Escape]:
    """The first table of the last handover. What follows it there are its labels."""
    if not escapes:
        return []
    last = escapes[-1]
    wide = [escape for escape in escapes if escape.frame.columns.only is None]
    candidates = wide or [escape for escape in escapes if escape.step is last.step]
    return [next(escape for escape in candidates if escape.step is candidates[-1].step)]
