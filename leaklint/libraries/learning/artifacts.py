"""Models that save and load themselves."""

from leaklint.libraries.frames.saving import store, stored
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Value
from leaklint.values.calls import Call
from leaklint.values.estimators import Estimator
from leaklint.values.hooks import DECLINED, External


def _saved_model(call: Call) -> Estimator | None:
    path = call.get("path")
    model = stored(call.machine, path) if path else None
    return model if isinstance(model, Estimator) else None


@handler
def save_model(call: Call) -> Value:
    if path := call.get("path"):
        store(call.machine, path, call.first)
    return NONE


def load_model(call: Call) -> Value:
    """With no writer in sight, it is what `same_as` makes."""
    return _saved_model(call) or call.machine.invoke(External(call.entry.same_as))


@handler
def load_into_model(call: Call) -> Value:
    if not (isinstance(model := call.first, Estimator) and (saved := _saved_model(call))):
        return DECLINED
    call.machine.heap.set(model.cell, saved.fitted)
    return model
