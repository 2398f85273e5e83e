"""Scores, and their being shown to someone."""

from collections.abc import Sequence

from leaklint.flow.columns import Marks
from leaklint.flow.events import BestScore, Choice, Evaluation, Report, Score
from leaklint.flow.frames import Frame
from leaklint.flow.relations import contain
from leaklint.libraries.call import Call, handler
from leaklint.libraries.table import Table, known_frame, of_kind, summary
from leaklint.runtime.machine import Machine
from leaklint.runtime.values import NONE, Const, Seq, Unknown, Value


def record_score(
    machine: Machine, evaluations: Sequence[Evaluation], *, is_curve: bool = False, is_watched: bool = False
) -> Score:
    step = machine.step(*(evaluation.step for evaluation in evaluations))
    score = Score(step, tuple(evaluations), is_curve, is_watched)
    for evaluation in evaluations:
        evaluation.scores.append(score)
    return score


def is_prediction(marks: Marks) -> bool:
    return any(mark.is_prediction for mark in marks)


def evaluations_in(machine: Machine, frame: Frame) -> list[Evaluation]:
    """The evaluations whose predictions these are, narrowed to the rows that are left of them."""
    evaluations = of_kind(frame.columns.marks, Evaluation)
    for number, whole in enumerate(evaluations):
        is_cut = any(not cut.is_incidental or cut.role for part in frame.rows for cut in part.cuts)
        if (
            is_cut
            and not frame.is_one_row
            and contain(whole.rows, frame.rows)
            and not contain(frame.rows, whole.rows)
        ):
            evaluations[number] = Evaluation(
                whole.fit, whole.rows_given._replace(rows=frame.rows), whole.step
            )
            machine.flow.evaluations.append(evaluations[number])
    return evaluations


def score_of(machine: Machine, predictions: Sequence[Frame], *, is_curve: bool = False) -> Table:
    evaluations = [evaluation for frame in predictions for evaluation in evaluations_in(machine, frame)]
    kept = (mark for frame in predictions for mark in frame.columns.marks if mark.reaches_scores)
    return summary(machine, frozenset({record_score(machine, evaluations, is_curve=is_curve), *kept}))


@handler
def metric(call: Call) -> Value:
    machine = call.machine
    frames = [known_frame(machine, value) or summary(machine, value.marks).frame for value in call.values]
    scores = score_of(machine, frames, is_curve=call.entry.curve)
    # A curve's two rates are scores, and its thresholds are not.
    return Seq.of(scores, Table(scores.frame), summary(machine, frozenset())) if call.entry.curve else scores


def text_of(value: Value) -> str:
    """The words in a value that can be read without running the program."""
    if isinstance(value, Const):
        return value.value if isinstance(value.value, str) else ""
    if isinstance(value, Table):
        return " ".join(name for name in value.frame.columns.named if isinstance(name, str))
    return value.text if isinstance(value, Unknown) else ""


def show(machine: Machine, values: Sequence[Value], *, is_drawn: bool = False) -> None:
    """Record that these values are printed, logged, saved or drawn."""
    parts = [part for value in values for part in value.walk()]
    shown = {mark for part in parts for mark in part.own_marks if isinstance(mark, Score | BestScore)}
    if not shown:
        return
    report = Report(machine.step(), " ".join(map(text_of, parts)), is_drawn)
    for score in shown:
        score.reports.append(report)
    for part in parts:
        if not is_drawn and not part.own_marks.isdisjoint(shown):
            for choice in of_kind(part.own_marks, Choice):
                choice.is_kept = True


@handler
def report(call: Call) -> Value:
    show(call.machine, [*call.values, *map(Const, call.keywords)])
    return NONE


@handler
def draw(call: Call) -> Value:
    show(call.machine, call.values, is_drawn=True)
    return Unknown()
