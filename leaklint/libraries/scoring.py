"""Scores, and their being shown to someone."""

from collections.abc import Sequence

from leaklint.flow.columns import Marks
from leaklint.flow.events import BestScore, Choice, Evaluation, Report, Score
from leaklint.flow.frames import Frame
from leaklint.flow.relations import contain
from leaklint.libraries.call import Call, handler
from leaklint.libraries.table import Table, known_frame, of_kind, summary
from leaklint.runtime.machine import Machine
from leaklint.runtime.values import NONE, Const, Unknown, Value, marks_of


def record_score(
    machine: Machine, evaluations: Sequence[Evaluation], *, is_curve: bool = False, is_watched: bool = False
) -> Score:
    step = machine.step(*(evaluation.step for evaluation in evaluations))
    score = Score(step, tuple(evaluations), is_curve, is_watched)
    for evaluation in evaluations:
        evaluation.scores.append(score)
    return score


def is_prediction(marks: Marks) -> bool:
    return any(isinstance(mark, Evaluation) or mark.reaches_scores for mark in marks)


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
    return score_of(machine, frames, is_curve=call.entry.curve)


def text_of(value: Value) -> str:
    """The words in a value that can be read without running the program."""
    if isinstance(value, Const):
        return value.value if isinstance(value.value, str) else ""
    if isinstance(value, Table):
        return " ".join(name for name in value.frame.columns.named if isinstance(name, str))
    return value.text if isinstance(value, Unknown) else ""


def show(machine: Machine, values: Sequence[Value], *, is_drawn: bool = False) -> None:
    """Record that these values are printed, logged, saved or drawn."""
    shown = [mark for mark in marks_of(values) if isinstance(mark, Score | BestScore | Choice)]
    if not shown:
        return
    text = " ".join(text_of(part) for value in values for part in value.walk())
    for mark in shown:
        if isinstance(mark, Choice):
            mark.is_kept |= not is_drawn
        else:
            mark.reports.append(Report(machine.step(), text, is_drawn))


@handler
def report(call: Call) -> Value:
    show(call.machine, [*call.values, *map(Const, call.keywords)])
    return NONE


@handler
def draw(call: Call) -> Value:
    show(call.machine, call.values, is_drawn=True)
    return Unknown()
