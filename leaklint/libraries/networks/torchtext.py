"""torchtext's fields, whose vocabulary every iterator applies, and its data sets of parts."""

from leaklint.flow.events import Learning, LearningKind
from leaklint.flow.names import role_of
from leaklint.libraries.frames.joining import stack
from leaklint.libraries.learning.estimator_methods import receiver_of
from leaklint.libraries.networks.datasets import dataset_frame, new_dataset, split_dataset
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Value, constant_of
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.sequences import Seq
from leaklint.values.unknown import Unknown

_VOCABULARIES = "torchtext vocabularies"
_PARTS = ("train", "validation", "test")


@handler
def text_splits(call: Call) -> Value:
    """One data set for each part that is named, by the call or by default."""
    machine, source = call.machine, call.machine.site().subject
    files = {part: file for part in _PARTS if (file := call.get(part))}
    frames = (
        machine.source((source, file.identity), file.text if role_of(file.text) else part, is_known=True)
        for part, file in files.items()
    )
    return Seq.of(*(new_dataset(call, frame) for frame in frames))


@handler
def dataset_of_examples(call: Call) -> Value:
    """Its fields name the columns anew."""
    frame = dataset_frame(call.machine, call.first)
    rows = call.machine.opaque_subset(frame.rows) if call.get("filter_pred") else frame.rows
    return new_dataset(call, frame._replace(rows=rows, columns=frame.columns.uncertain().mixed()))


@handler
def split_examples(call: Call) -> Value:
    return split_dataset(call._replace(keywords={"lengths": call.given("split_ratio")}))


@handler
def build_vocabulary(call: Call) -> Value:
    """A field that is not `sequential` holds labels, and learns only their list."""
    machine, field = call.machine, receiver_of(call)
    frames = [dataset_frame(machine, data) for data in call.arguments[1:]]
    if frames and constant_of(field.setting("sequential")) is not False:
        frame = stack(machine, frames)
        learning = Learning(LearningKind.TRANSFORM, machine.step(), frame, is_fitted=True)
        built = machine.state(_VOCABULARIES)
        others = built.value.entries if isinstance(built.value, Dict) else {}
        vocabulary = Unknown(frozenset({learning}), learning.step)
        machine.heap.set(built, Dict({**others, field: (NONE, vocabulary)}))
    return NONE


@handler
def text_iterators(call: Call) -> Value:
    """Each applies the vocabulary of every field."""
    machine = call.machine
    vocabulary = machine.state(_VOCABULARIES).value or NONE
    given = call.first.parts if call.name == "splits" else [call.first]
    frames = [dataset_frame(machine, data).tainted(vocabulary.taints) for data in given]
    iterators = [new_dataset(call, frame) for frame in frames]
    return Seq.of(*iterators) if call.name == "splits" else iterators[0]
