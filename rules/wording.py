"""The words that rules share, in the author's own names."""

import re
from collections.abc import Sequence

from leaklint.flow.events import Evaluation, Learning
from leaklint.flow.frames import Frame
from leaklint.flow.names import role_of
from leaklint.flow.rows import Split, SplitKind
from leaklint.flow.steps import Step
from leaklint.queries.facts import Exposure, held_out_side
from leaklint.rules.leaks import Leak, Trace

_UNNAMED_TRAINING = "training_rows"
_UNNAMED_HELD_OUT = "held_out_rows"


def called(frame: Frame, otherwise: str = "the data") -> str:
    return f"`{frame.name}`" if frame.name else otherwise


def is_cross_validation(evaluation: Evaluation) -> bool:
    """Whether one call both makes the folds and fits the model."""
    side = held_out_side(evaluation)
    return side is not None and side.split.kind is SplitKind.FOLDS and side.split.is_internal


def training_name(evaluation: Evaluation) -> str:
    side = evaluation.training_rows[0].side
    return _first_name(evaluation.fit.features, side.names if side else (), _UNNAMED_TRAINING)


def held_out_name(evaluation: Evaluation) -> str:
    side = held_out_side(evaluation)
    return _first_name(evaluation.rows_given, side.names if side else (), _UNNAMED_HELD_OUT)


def the_test_rows(evaluation: Evaluation) -> str:
    """Their name, if it is one that calls them so, and not that of a batch or a parameter."""
    name = held_out_name(evaluation)
    return f"`{name}`" if name != _UNNAMED_HELD_OUT and role_of(name) else "the test part"


def _first_name(frame: Frame, names: Sequence[str], otherwise: str) -> str:
    return names[0] if names else frame.name if frame.name and not frame.rows[0].cuts else otherwise


def held_out_rows(evaluation: Evaluation) -> str:
    """For example "the rows held out as `X_test`"."""
    side = held_out_side(evaluation)
    if side is None:
        return f"the held-out rows of {called(evaluation.rows_given, 'the test file')}"
    if side.names:
        return f"the rows held out as `{side.names[0]}`"
    return f"the rows that `{side.split.step.site.subject}` holds out"


def through_split(evaluation: Evaluation, verdict: str) -> Trace:
    """The end of a trace: the split, then the score."""
    side = held_out_side(evaluation)
    end = evaluation.scores[0].step if evaluation.scores else evaluation.step
    if not evaluation.scores:
        verdict = "handed on here" if evaluation.is_assumed else "predicted here"
    if side is None or side.split.step is end:
        return [(end, verdict)]
    held = f"`{side.names[0]}` is" if side.names else "rows are"
    return [(side.split.step, f"{held} held out here"), (end, verdict)]


def exposed(exposure: Exposure, message: str, label: str, help: str) -> Leak:
    """A learning that saw held-out rows. `message` is continued with which rows."""
    learning, evaluation = exposure
    trace = [
        (learning.step, label),
        *through_split(evaluation, "scored on those rows here"),
    ]
    return Leak(f"{message}, including {held_out_rows(evaluation)}", help, trace, evaluation, learning)


def refit_help(exposure: Exposure, *, with_labels: bool = False) -> str:
    """How to fit a transformer without the held-out rows, in the author's names."""
    learning, evaluation = exposure
    step = learning.step.site.subject
    if is_cross_validation(evaluation):
        return (
            f"pass the untransformed {called(learning.data)}, and let each fold fit the step for itself:\n"
            f"make_pipeline({step}, {evaluation.fit.model or 'model'})"
        )
    training, held = training_name(evaluation), held_out_name(evaluation)
    if training == _UNNAMED_TRAINING:
        return f"split first, fit `{step}` on the training rows alone, and transform the others with it"
    labels = f", {evaluation.fit.labels.name}" if with_labels and evaluation.fit.labels else ""
    if step.endswith(")"):
        step, first_line = "step", f"step = {step}\n"
    else:
        first_line = ""
    return (
        f"split first, then fit on the training rows alone:\n{first_line}"
        f"{training} = {step}.fit_transform({training}{labels})\n{held} = {step}.transform({held})"
    )


def by_hand_help(exposure: Exposure, advice: str) -> str:
    learning, evaluation = exposure
    if is_cross_validation(evaluation):
        return "make it a step of the cross-validated pipeline, so that each fold does it for itself"
    return f"split first, {advice}{on_training_rows(learning, evaluation)}"


def cross_validated(model: str, features: Frame, labels: Frame | None = None) -> str:
    return f"cross_val_score({model or 'model'}, {features.name or 'X'}, {(labels and labels.name) or 'y'})"


def on_training_rows(learning: Learning, evaluation: Evaluation) -> str:
    """The end of an advice: the learning's own code on the training rows, if they have a name."""
    labels, training = evaluation.fit.labels, training_name(evaluation)
    code = learning.step.site.text
    if training == _UNNAMED_TRAINING or code.endswith("..."):
        return ""
    mended = _renamed(code, learning.data.name, training)
    if mended != code and labels and labels.name:  # the labels follow the features
        mended = re.sub(rf"(?<=\({re.escape(training)},) ?\w+(?=\))", lambda _: f" {labels.name}", mended)
    return f":\n{mended}" if mended != code else ""


def _renamed(code: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w.]){re.escape(old)}\b", lambda _: new, code) if old else code


def time_split_trace(split: Split, timeline: Step, evaluation: Evaluation, label: str) -> Trace:
    """The trace of a split that ignores the order of a series."""
    scored = through_split(evaluation, "scored on rows from amid the training period")[-1:]
    later = [(step, message) for step, message in scored if step is not split.edited_at]
    return [(split.edited_at, label), (timeline, "the rows are a sequence in time"), *later]
