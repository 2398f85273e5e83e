"""What a framework's trainer does, whatever its name for it: train, watch and judge a network."""

from leaklint.flow.events import Choice, Evaluation, Score
from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Reason
from leaklint.flow.names import Role, names_training_progress
from leaklint.flow.scores import record_score
from leaklint.flow.taints import of_kind
from leaklint.libraries.frames.joining import stack
from leaklint.libraries.learning.modelling import fit_model, predict
from leaklint.libraries.networks.datasets import dataset_frame
from leaklint.values.base import NONE, Value
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.showing import show
from leaklint.values.tables import Table, summary
from leaklint.vocabulary import Kind

_LABEL_COLUMNS = ("label", "labels", "label_ids")


def frames_in(machine: Machine, data: Value | None) -> list[Frame]:
    """The data sets that were given alone, in a list or in a dictionary."""
    data = (data or NONE).resolved
    if isinstance(data, Dict):
        return [frame for part in data.parts[1::2] for frame in frames_in(machine, part)]
    if isinstance(data, Seq) and data.items.is_exact:
        return [frame for part in data.parts for frame in frames_in(machine, part)]
    if data is NONE:
        return []
    frame = dataset_frame(machine, data)
    labels = [name for name in _LABEL_COLUMNS if name in frame.columns.named]
    return [frame._replace(columns=frame.columns.drop(labels)) if labels else frame]


def train(machine: Machine, network: Estimator, data: Value | None) -> None:
    frames = frames_in(machine, data)
    if not frames:
        machine.leave_loose(machine.gap(Reason.UNCONNECTED_TRAINING))
        return
    machine.step(*(frame.step for frame in frames))
    fit_model(machine, network, [Table(frames[0] if len(frames) == 1 else stack(machine, frames))], {})


def _evaluations(machine: Machine, network: Estimator, data: Value | None) -> list[Evaluation]:
    predictions = (predict(machine, network, Table(frame)) for frame in frames_in(machine, data))
    return [evaluation for each in predictions for evaluation in of_kind(each.taints, Evaluation)]


def watch(machine: Machine, network: Estimator, data: Value | None) -> Choice | None:
    """Score rows as training goes on. Returns the choice that keeping the best epoch would be."""
    evaluations = _evaluations(machine, network, data) if network.fitted.fits else []
    if not evaluations:
        return None
    step = record_score(machine, evaluations, is_monitored=True).step
    return Choice(step, evaluations[0].rows, step, frozenset(network.fitted.fits), stops_early=True)


def keep(machine: Machine, choice: Choice | None) -> None:
    if choice and choice not in machine.flow.choices:
        machine.flow.choices.append(choice)


def doubt_choice(machine: Machine, choice: Choice | None, setting: str) -> None:
    """Test rows are watched, and a setting that is out of sight says whether they choose the model."""
    if choice and all(part.origin.role is Role.TEST for part in choice.rows):
        machine.lose_track(machine.gap(Reason.RUN_TIME_INPUT, setting))
    elif choice:
        machine.assume("the rows that are watched in training do not choose the model that they then score")


def judge(machine: Machine, network: Estimator, data: Value | None, called: str = "") -> Value:
    """Score a network, and log that score under a name."""
    evaluations = _evaluations(machine, network, data)
    if not evaluations:
        machine.leave_loose(machine.gap(Reason.UNCONNECTED_SCORE))
    scores: list[Score] = [record_score(machine, [evaluation]) for evaluation in evaluations]
    for score in scores if called else ():
        score.names.append(called)
    result = summary(machine, frozenset(scores))
    show(machine, [result])
    return result


def monitoring(callbacks: Value | None) -> list[Estimator]:
    """The callbacks that follow a score of the watched rows, as opposed to the training loss."""
    found = (part for part in (callbacks or NONE).walk() if isinstance(part, Estimator))
    return [
        callback
        for callback in found
        if callback.entry.kind is Kind.CALLBACK
        and (monitor := callback.setting("monitor"))
        and not names_training_progress(monitor.text)
    ]
