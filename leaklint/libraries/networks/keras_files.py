"""Keras models that are saved, by hand or by a callback, and loaded again."""

from leaklint.flow.steps import Step
from leaklint.libraries.frames.saving import file_key, store, stored
from leaklint.libraries.generic import instantiate
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Value
from leaklint.values.calls import Call
from leaklint.values.estimators import Estimator, Fitted, cloned


class _Checkpoint(Value):
    """A file that the training which follows will write."""

    def __init__(self, made_at: Step) -> None:
        self.made_at = made_at


@handler
def keras_checkpoint(call: Call) -> Value:
    machine = call.machine
    if path := call.get("filepath"):
        machine.heap.set(machine.state((_Checkpoint, file_key(machine, path))), _Checkpoint(machine.step()))
    return instantiate(call)


@handler
def save_keras_model(call: Call) -> Value:
    store(call.machine, call.given("filepath"), cloned(call.first, keeps_fit=True))
    return NONE


@handler
def load_keras_model(call: Call) -> Value:
    machine, path, model = call.machine, call.given("filepath"), instantiate(call)
    assert isinstance(model, Estimator)
    checkpoint = machine.state((_Checkpoint, file_key(machine, path))).value
    if isinstance(checkpoint, _Checkpoint):
        here, since = machine.step(), checkpoint.made_at.index
        fits = [fit for fit in machine.flow.fits if fit.step.index >= since and not fit.step.excludes(here)]
        if fits:
            machine.heap.set(model.cell, Fitted(fits=(fits[0],), step=fits[0].step))
        return model
    saved = stored(machine, path)
    return cloned(saved, keeps_fit=True) if isinstance(saved, Estimator) else model
