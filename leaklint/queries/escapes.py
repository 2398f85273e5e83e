"""Evaluations that happen out of sight: both sides of a split were saved, returned or passed on."""

from collections.abc import Iterable, Iterator, Sequence

from leaklint.flow.events import Escape, Evaluation, Fit, Flow
from leaklint.flow.frames import Frame
from leaklint.flow.names import HELD_OUT, Role, names_labels, names_target_column
from leaklint.flow.relations import Relation, apart, overlap, relate, separating_cut, share_origin
from leaklint.flow.rows import Rows, SplitKind
from leaklint.flow.steps import Step


def assumed_evaluations(flow: Flow, seen: Sequence[Evaluation]) -> list[Evaluation]:
    evaluated = {evaluation.rows for evaluation in seen if evaluation.fit.features.step}
    by_rows: dict[Rows, list[Escape]] = {}
    for escape in (*flow.escapes, *_gone_astray(flow, evaluated)):
        if not _are_labels(escape.frame.rows):
            by_rows.setdefault(escape.frame.rows, []).append(escape)
    training = [rows for rows in by_rows if _has_role(rows, Role.TRAINING)]
    return [
        Evaluation(
            Fit(given.step, _without_target(_without_split_column(given.frame))),
            _without_target(held.frame),
            held.step,
            is_assumed=True,
        )
        for rows in by_rows
        if _has_role(rows, Role.TEST, Role.VALIDATION) and not _is_among(rows, evaluated)
        for trained in training
        for run in dict.fromkeys(each.step.context.uncalled for each in by_rows[rows])
        for held in _features([each for each in by_rows[rows] if each.step.context.uncalled == run])
        for given in _features(_in_run_of(held, by_rows[trained]))
        if _are_two_parts(trained, rows, are_together=given.step is held.step or _are_hooks(given, held))
        and (apart(trained, rows) or not _goes_with_its_own(held, (by_rows[other] for other in training)))
    ]


def _is_among(rows: Rows, evaluated: set[Rows]) -> bool:
    return rows in evaluated or any(overlap(rows, other) for other in evaluated if share_origin(rows, other))


def _goes_with_its_own(held: Escape, training: Iterable[list[Escape]]) -> bool:
    """Whether its split's other side is handed on with it. Any other training part is another branch's."""
    together = (each.frame.rows for escapes in training for each in escapes if each.step is held.step)
    return any(apart(rows, held.frame.rows) and share_origin(rows, held.frame.rows) for rows in together)


def _gone_astray(flow: Flow, evaluated: set[Rows]) -> list[Escape]:
    """The parts that are on their way to a model or a score when their track is lost.

        X_train, X_test = train_test_split(scaled)
        trainer.run(Batches(X_train), Batches(X_test))

    A part that is only named, and reaches nothing of the kind, holds nothing out.
    """
    known = {escape.frame.rows for escape in flow.escapes}
    named = [each for each in flow.named_parts if each.frame.rows not in known]
    held = {each.frame.rows for each in named if _has_role(each.frame.rows, *HELD_OUT)}
    if all(_is_among(rows, evaluated) for rows in held):
        return []
    lost_at = _ways_to(_lost_uses(flow))
    named.sort(key=lambda each: each.frame.columns.only is None)  # of one part, the last wide table counts
    return list(
        {frame.rows: Escape(frame, lost_at[step]) for frame, step in named if step in lost_at}.values()
    )


def _lost_uses(flow: Flow) -> Iterator[Step]:
    """Where rows that could not be traced are trained on or scored, or are given to an unknown call."""
    yield from (end.step for end in flow.loose_ends)
    uses = [(fit.features, fit.step) for fit in flow.fits]
    uses += [(evaluation.rows_given, evaluation.step) for evaluation in flow.evaluations]
    yield from (step for frame, step in (*uses, *flow.escapes) if any(part.origin.gap for part in frame.rows))
    # With no model in sight, a call that is given one table alone may only draw it.
    has_a_model = bool(flow.fits or flow.loose_ends)
    yield from (step for step in flow.steps if step.gap and (has_a_model or len(step.inputs) > 1))


def _ways_to(ends: Iterable[Step]) -> dict[Step, Step]:
    """Each step that leads to one of these, with the first that it leads to."""
    reached: dict[Step, Step] = {}
    for end in ends:
        waiting = list(end.inputs)
        while waiting:
            if (step := waiting.pop()) not in reached:
                reached[step] = end
                waiting += step.inputs
    return reached


def _in_run_of(held: Escape, escapes: list[Escape]) -> list[Escape]:
    """Another method that runs alone may hand the training rows on again, later."""
    runs = (None, held.step.context.uncalled)
    return [each for each in escapes if each.step.context.uncalled in runs or _are_hooks(each, held)]


def _are_hooks(training: Escape, held: Escape) -> bool:
    """Whether one data module's `train_dataloader` and `val_dataloader` return them to a trainer."""
    (owner, _, first), (other, _, second) = (
        (each.step.context.uncalled or "").rpartition(".") for each in (training, held)
    )
    return owner == other and first == "train_dataloader" and second in ("val_dataloader", "test_dataloader")


def _are_two_parts(trained: Rows, held: Rows, *, are_together: bool) -> bool:
    """The sides of a split, two files, or two samples that were drawn from one table and so overlap.

    The sides of two splits overlap too, but they are a pair only if they are handed on together.
    """
    if apart(trained, held):
        are_two_files = trained[0].origin.role is Role.TRAINING and held[0].origin.role in HELD_OUT
        is_split = bool(separating_cut(trained, held)) and share_origin(trained, held)
        return is_split or not held[0].side or are_two_files
    kinds = (SplitKind.SAMPLE, SplitKind.HOLDOUT) if are_together else (SplitKind.SAMPLE,)
    draws = [part.side and part.side.split.kind in kinds for part in (*trained, *held)]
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


def _are_labels(rows: Rows) -> bool:
    """Whether they are known only by a name like `y_val`, as an uncalled function's argument is."""
    return all(origin.gap and not cuts and names_labels(origin.name) for origin, cuts in rows)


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
