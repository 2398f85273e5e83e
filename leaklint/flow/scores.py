"""Scores: predictions set against the truth."""

from collections.abc import Sequence
from dataclasses import replace

from leaklint.flow.events import Choice, Escape, Evaluation, Score
from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Reason
from leaklint.flow.recorder import Recorder
from leaklint.flow.relations import apart, contain, overlap, share_origin
from leaklint.flow.rows import Rows
from leaklint.flow.taints import Taints, is_prediction, of_kind
from leaklint.flow.windows import is_last_trained_row, rows_swept


def record_score(
    recorder: Recorder,
    evaluations: Sequence[Evaluation],
    *,
    is_curve: bool = False,
    is_monitored: bool = False,
) -> Score:
    step = recorder.step(*(evaluation.step for evaluation in evaluations))
    score = Score(step, tuple(evaluations), is_curve, is_monitored)
    for evaluation in evaluations:
        evaluation.scores.append(score)
    return score


def _rows_forecast(evaluation: Evaluation, truth: Frame) -> Rows:
    """A model that is refitted in a loop sees the held-out rows one by one, each after it has forecast it."""
    walks_forward = any(not loop.unrolled for loop in evaluation.fit.step.context.loops)
    rows = truth.rows if apart(evaluation.training_rows, truth.rows) else rows_swept(truth.rows)
    is_known = apart(evaluation.training_rows, rows) or (
        share_origin(evaluation.training_rows, rows) and not walks_forward
    )
    return rows if is_known else ()


def _rows_scored(evaluation: Evaluation, predictions: Frame, truth: Frame | None) -> Rows:
    """Predictions may have been cut since, or been rolled forward to stand for other rows."""
    rows = evaluation.rows
    if evaluation.is_forecast and (forecast := _rows_forecast(evaluation, truth or predictions)):
        return forecast
    if is_last_trained_row(evaluation.training_rows, rows):
        return rows
    if truth and not truth.is_one_row and apart(evaluation.training_rows, truth.rows):
        given = evaluation.rows_given
        is_forecast = not any(part.origin.root.is_known or part.role for part in rows)
        is_rolled = share_origin(truth.rows, evaluation.training_rows) and (
            given.timeline or truth.timeline or given.is_one_row
        )
        if (is_forecast or is_rolled) and not overlap(rows, truth.rows):
            return truth.rows
    is_cut = any(not cut.is_incidental or cut.role for part in predictions.rows for cut in part.cuts)
    is_narrower = contain(rows, predictions.rows) and not contain(predictions.rows, rows)
    return predictions.rows if is_cut and is_narrower and not predictions.is_one_row else rows


def _were_lost_then_cut(predictions: Frame, evaluation: Evaluation) -> bool:
    """As in `unfollowed(network(every_node))[test_mask]`: only some of the rows are scored."""
    is_cut = all(part.origin.root.is_lost and any(cut.role for cut in part.cuts) for part in predictions.rows)
    takes_in_training = overlap(evaluation.training_rows, evaluation.rows)
    return bool(predictions.rows) and is_cut and takes_in_training


def evaluations_in(recorder: Recorder, predictions: Frame, truth: Frame | None) -> list[Evaluation]:
    """The evaluations whose predictions these are, on the rows that are being scored."""
    evaluations = of_kind(predictions.columns.taints, Evaluation)
    for number, evaluation in enumerate(evaluations):
        rows = _rows_scored(evaluation, predictions, truth)
        if rows == evaluation.rows and _were_lost_then_cut(predictions, evaluation):
            rows = recorder.opaque_subset(rows, key=predictions.rows)
        if rows != evaluation.rows:
            evaluations[number] = replace(
                evaluation, rows_given=evaluation.rows_given._replace(rows=rows), scores=[]
            )
            recorder.flow.evaluations.append(evaluations[number])
    return evaluations


def may_be_truth(frame: Frame, predictions: Frame) -> bool:
    """Whether a table that meets predictions in the author's own code could hold their labels."""
    evaluations = of_kind(predictions.columns.taints, Evaluation)
    if evaluations and all(_is_only_an_id(frame, evaluation) for evaluation in evaluations):
        return False
    is_data = any(part.origin.root.is_known or part.role for part in frame.rows)
    return is_data or share_origin(frame.rows, predictions.rows)


def _is_only_an_id(frame: Frame, evaluation: Evaluation) -> bool:
    """Whether it is a column other than the target that goes with the predictions for a separate file."""
    labels, column = evaluation.fit.labels, frame.columns.only
    if not labels or not column or any(part.cuts for part in evaluation.rows):
        return False
    targets, names = (
        {f.name for f in c.fields if isinstance(f.name, str)} for c in (labels.columns.blended, column)
    )
    return bool(targets and names) and targets.isdisjoint(names) and not is_prediction(column.taints)


def record_comparison(
    recorder: Recorder, frames: Sequence[Frame], *, is_curve: bool = False, is_monitored: bool = False
) -> Score:
    """The score that comes of setting predictions against the truth, which are among these frames."""
    truth = next((frame for frame in frames if frame.rows and not is_prediction(frame.columns.taints)), None)
    evaluations = [evaluation for frame in frames for evaluation in evaluations_in(recorder, frame, truth)]
    score = record_score(recorder, evaluations, is_curve=is_curve, is_monitored=is_monitored)
    if truth and not evaluations:
        recorder.flow.unexplained_scores.append(Escape(truth, recorder.step()))
        score.truth = () if truth.is_one_row else truth.rows
    return score


def scored(recorder: Recorder, frames: Sequence[Frame], *, is_curve: bool = False) -> Taints:
    """What a metric of these frames carries."""
    kept = frozenset(taint for frame in frames for taint in frame.columns.taints if taint.reaches_scores)
    for choice in of_kind(kept, Choice):
        choice.is_a_crossing = False  # decisions were made at its threshold
    return frozenset({record_comparison(recorder, frames, is_curve=is_curve), *kept})


def note_if_unconnected(recorder: Recorder, score: Taints) -> None:
    """A metric of something that is no known model's predictions is an evaluation that was not followed."""
    if not is_prediction(score) and not any(each.evaluations for each in of_kind(score, Score)):
        recorder.leave_loose(recorder.gap(Reason.UNCONNECTED_SCORE))
