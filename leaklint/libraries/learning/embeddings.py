"""Lookups of words or documents, which are learnt from a corpus."""

from leaklint.flow.events import Learning, LearningKind
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Value
from leaklint.values.calls import Call
from leaklint.values.tables import Table, as_table, change, known_frame, summary
from leaklint.vocabulary import Entry, Kind


class Embedding(Table):
    __slots__ = ()
    entry = Entry(("embedding",), Kind.OBJECT, interfaces=("embedding", "frame"))


@handler
def embedding(call: Call) -> Value:
    lookup = Embedding(summary(call.machine, frozenset()).frame)
    _learn(call, lookup)
    return lookup


@handler
def train_embedding(call: Call) -> Value:
    _learn(call, as_table(call.machine, call.first))
    return NONE


def _learn(call: Call, lookup: Table) -> None:
    machine = call.machine
    documents = known_frame(machine, call.given("corpus"))
    if documents and documents.holds_data:
        learning = Learning(LearningKind.TRANSFORM, machine.step(), documents)
        change(machine, lookup, lookup.frame.tainted(frozenset({learning})))
