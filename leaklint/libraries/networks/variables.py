"""Networks that are written as operations on bare variables, as in `tf.matmul(x, weights) + bias`."""

from dataclasses import dataclass

from leaklint.flow.linear import LinearExpr
from leaklint.flow.steps import Step
from leaklint.flow.taints import Taint, of_kind
from leaklint.libraries.frames.rowwise import combine
from leaklint.libraries.networks.modules import network_of
from leaklint.libraries.networks.training_loops import forward_pass
from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.tables import Table
from leaklint.values.unknown import Unknown


@dataclass(eq=False, slots=True)
class _Variable(Taint):
    step: Step


@handler
def trainable_variable(call: Call) -> Value:
    return Unknown(frozenset({_Variable(call.machine.step())}), amount=LinearExpr.of(object()))


@handler
def weighted_operation(call: Call) -> Value:
    """All the variables of a program are taken for the weights of one network."""
    machine = call.machine
    data = [value for value in call.values if _is_data(value.resolved)]
    if not data or not any(of_kind(value.taints, _Variable) for value in call.values if value not in data):
        return combine(machine, call.values)
    return forward_pass(machine, network_of(machine, machine.symbol(_Variable)), data, {})


def _is_data(value: Value) -> bool:
    """As opposed to a node of a graph that is not fed yet."""
    if not (isinstance(value, Table) and value.frame.holds_data):
        return False
    return value.frame.is_one_row or not any(part.origin.gap for part in value.frame.rows)
