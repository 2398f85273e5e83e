"""TensorFlow 1: a graph is built on placeholders, and a session runs it on the rows that it is fed."""

from dataclasses import dataclass

from leaklint.flow.gaps import Reason
from leaklint.flow.passes import ForwardPass
from leaklint.flow.scores import scored
from leaklint.flow.steps import Step
from leaklint.flow.taints import Taint, of_kind
from leaklint.libraries.learning.modelling import unknown_model
from leaklint.libraries.networks.training_loops import forward_pass, train_on
from leaklint.libraries.registry import handler
from leaklint.values.base import Value, taints_of
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator
from leaklint.values.hooks import DECLINED
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, summary
from leaklint.values.unknown import Unknown


@dataclass(eq=False, slots=True)
class _Placeholder(Taint):
    step: Step
    network: Estimator
    """The weights that are trained on what it is fed."""


@dataclass(eq=False, slots=True)
class _TrainingOperation(Taint):
    step: Step


@handler
def placeholder(call: Call) -> Value:
    return Unknown(frozenset({_Placeholder(call.machine.step(), unknown_model(call.machine))}))


@handler
def training_operation(call: Call) -> Value:
    return Unknown(taints_of(call.values[1:]) | {_TrainingOperation(call.machine.step())})


@handler
def run_graph(call: Call) -> Value:
    """The first placeholder that is fed rows is the input. What also depends on a second is a score."""
    machine = call.machine
    feed = next((value for value in reversed(call.values) if isinstance(value.resolved, Dict)), None)
    fed = _fed_rows(feed.resolved) if feed else []
    fetched = call.first if call.first.taints else call.given("fetches")
    if not fed:
        if of_kind(fetched.taints, _TrainingOperation):  # its rows come from a queue or an iterator
            machine.leave_loose(machine.gap(Reason.UNCONNECTED_TRAINING))
        return DECLINED
    machine.operands = [value for _, value in fed]  # the graph itself holds no rows
    (first, inputs), *labels = fed
    output = forward_pass(machine, first.network, [inputs], {})
    if of_kind(fetched.taints, _TrainingOperation):
        train_on(machine, of_kind(output.taints, ForwardPass))
    results = [
        _result(machine, output, is_score=any(label in each.taints for label, _ in labels))
        for each in (fetched.parts if isinstance(fetched, Seq) else [fetched])
    ]
    return Seq.of(*results) if isinstance(fetched, Seq) else results[0]


def _fed_rows(feed: Value) -> list[tuple[_Placeholder, Value]]:
    entries = feed.entries.values() if isinstance(feed, Dict) else ()
    fed = [
        (found[0], value)
        for key, value in entries
        if (found := of_kind(key.taints, _Placeholder)) and (value.steps or value.resolved.has_many_rows)
    ]
    return sorted(fed, key=lambda pair: pair[0].serial)


def _result(machine: Machine, output: Value, *, is_score: bool) -> Value:
    if is_score and isinstance(output, Table):
        return summary(machine, scored(machine, [output.frame]))
    return output
