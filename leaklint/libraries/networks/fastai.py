"""fastai, whose loaders come in a pair: one to train on and one to validate."""

from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Reason
from leaklint.flow.rows import Split, SplitKind
from leaklint.libraries.frames.selecting import drop_rows, select_rows
from leaklint.libraries.learning.estimator_methods import receiver_of
from leaklint.libraries.learning.splitting import side_of
from leaklint.libraries.networks.datasets import dataset_frame, new_dataset
from leaklint.libraries.networks.listings import folder_rows
from leaklint.libraries.networks.trainers import judge, keep, monitoring, train, watch
from leaklint.libraries.networks.training_loops import forward_pass
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table
from leaklint.vocabulary import described_by

_PAIR = described_by("fastai_loaders")


def _pair(call: Call, training: Frame, validation: Frame) -> Value:
    parts = {"train": new_dataset(call, training), "valid": new_dataset(call, validation)}
    return Estimator(_PAIR, Dict.of(parts), call.machine.step())


@handler
def paired_loaders(call: Call) -> Value:
    return _pair(call, *(dataset_frame(call.machine, call.given(name)) for name in ("train", "valid")))


@handler
def split_loaders(call: Call) -> Value:
    """Loaders of a table or a list of files, with a share of the rows set aside to validate."""
    machine = call.machine
    frame = dataset_frame(machine, call.given("items"))
    frame = frame._replace(columns=frame.columns.uncertain())
    if positions := call.get("valid_idx"):
        held_out = select_rows(machine, frame._replace(is_array=True), positions)
        return _pair(call, drop_rows(machine, frame, Table(held_out)), held_out)
    if call.get("valid_col"):
        machine.lose_track(machine.gap(Reason.UNTRACKED_ROWS))
    return _split_at_random(call, frame)


def _split_at_random(call: Call, frame: Frame) -> Value:
    is_random = not call.get("valid_col")
    split = Split(SplitKind.HOLDOUT, call.machine.step(), is_random=is_random, respects_time=not is_random)
    split.held_out.names.append("valid")
    return _pair(call, side_of(frame, split.training), side_of(frame, split.held_out))


@handler
def folder_loaders(call: Call) -> Value:
    if call.get("valid_pct"):
        return _split_at_random(call, folder_rows(call, call.first).frame)
    paths = (call.machine.operate("/", call.first, call.given(part)) for part in ("train", "valid"))
    return _pair(call, *(folder_rows(call, path).frame for path in paths))


@handler
def further_loader(call: Call) -> Value:
    return new_dataset(call, dataset_frame(call.machine, call.given("test_items")))


def _loader(call: Call, part: str) -> Value:
    return call.machine.attribute(receiver_of(call).setting("dls") or NONE, part)


@handler
def learner_fit(call: Call) -> Value:
    """It shows the validation score after each epoch."""
    machine, learner = call.machine, receiver_of(call)
    train(machine, learner, _loader(call, "train"))
    choice = watch(machine, learner, _loader(call, "valid"))
    if monitoring(Seq.of(call.given("cbs"), learner.setting("cbs") or NONE)):
        keep(machine, choice)
    return NONE


@handler
def learner_validate(call: Call) -> Value:
    return judge(call.machine, receiver_of(call), call.get("dl") or _loader(call, _part_asked(call)))


@handler
def learner_predictions(call: Call) -> Value:
    data = call.get("dl") or _loader(call, _part_asked(call))
    return forward_pass(call.machine, receiver_of(call), [data], {})


def _part_asked(call: Call) -> str:
    return "train" if call.constant("ds_idx") == 0 else "valid"
