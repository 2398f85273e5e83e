"""Metrics that are objects, and add their score up batch by batch."""

from leaklint.flow.events import Score
from leaklint.flow.scores import note_if_unconnected
from leaklint.flow.taints import of_kind
from leaklint.libraries.learning.estimator_methods import receiver_of
from leaklint.libraries.networks.training_loops import loss_of
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Value, taints_of
from leaklint.values.calls import Call
from leaklint.values.estimators import Fitted
from leaklint.values.tables import summary


@handler
def update_metric(call: Call) -> Value:
    """It is given predictions and labels, or else a score to average. It holds the latest batch's."""
    machine, values = call.machine, call.values[1:]
    if len(values) > 1 and not of_kind(values[0].taints, Score):
        values = [loss_of(machine, values)]
        note_if_unconnected(machine, values[0].taints)
    scores = frozenset(of_kind(taints_of(values), Score))
    machine.heap.set(receiver_of(call).cell, Fitted(scores=scores, step=machine.step()))
    return summary(machine, taints_of(values))


@handler
def metric_result(call: Call) -> Value:
    if call.get("predictions"):
        return update_metric(call)
    return summary(call.machine, frozenset(receiver_of(call).fitted.scores))


@handler
def reset_metric(call: Call) -> Value:
    call.machine.heap.set(receiver_of(call).cell, Fitted())
    return NONE
