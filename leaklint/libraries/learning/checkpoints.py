"""Calls that may put a network's weights back to where they started."""

from leaklint.flow.events import Restart
from leaklint.libraries.learning.duck_typing import base_object_of
from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.hooks import DECLINED
from leaklint.values.objects import Instance


@handler
def may_restart(call: Call) -> Value:
    """Weights are loaded or reset, or the layers are reached, most likely to reset each."""
    machine, receiver = call.machine, call.first
    if machine.context.loops:
        model = base_object_of(machine, receiver) if isinstance(receiver, Instance) else receiver
        machine.flow.restarts.append(Restart(model, machine.step()))
    return DECLINED
