"""Models that are trained by a hand-written loop: a call predicts, and `backward` makes it a fit."""

from collections.abc import Sequence
from dataclasses import dataclass

from leaklint.flow.events import Evaluation
from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Reason
from leaklint.flow.steps import Step
from leaklint.flow.taints import Taint, of_kind
from leaklint.flow.windows import rows_swept
from leaklint.libraries.learning.estimator_methods import receiver_of
from leaklint.libraries.learning.modelling import fit_model, predict
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Value, taints_of
from leaklint.values.calls import Call
from leaklint.values.estimators import Estimator
from leaklint.values.tables import Table, frame_of


@dataclass(eq=False, slots=True)
class ForwardPass(Taint):
    step: Step
    network: Estimator
    batch: Frame
    evaluations: list[Evaluation]
    is_prediction = reaches_scores = True


@handler
def forward(call: Call) -> Value:
    """Calling a network predicts. Given a network's output and something else, the callee is a loss."""
    machine, network, given = call.machine, receiver_of(call), call.arguments[1:]
    if not given or (of_kind(given[0].taints, ForwardPass) and len(given) > 1):
        return machine.unknown_call(call.values[1:])
    batch = frame_of(machine, given[0])
    batch = batch.all_rows._replace(rows=rows_swept(batch.rows))
    output = predict(machine, network, Table(batch)).frame
    this = ForwardPass(machine.step(), network, batch, of_kind(output.columns.taints, Evaluation))
    return Table(output.tainted(frozenset({this})).one_row)


class _Gradients(Value):
    def __init__(self, at: Step, passes: Sequence[ForwardPass]) -> None:
        self.at = at
        self.passes = passes


@handler
def backward(call: Call) -> Value:
    """Gradients train a network only if an optimiser then takes a step. They also explain or attack one."""
    machine = call.machine
    passes = of_kind(call.first.taints or taints_of(call.arguments[1:2]), ForwardPass)
    machine.heap.set(machine.state(_Gradients), _Gradients(machine.step(), passes))
    return NONE


@handler
def optimiser_step(call: Call) -> Value:
    machine, pending = call.machine, call.machine.state(_Gradients)
    for gradients in (pending.value or NONE).walk():
        if isinstance(gradients, _Gradients):
            machine.current = gradients.at
            if not gradients.passes:
                machine.leave_loose(machine.gap(Reason.UNCONNECTED_TRAINING))
            for this in gradients.passes:
                machine.flow.training_passes.update(this.evaluations)
                fit_model(machine, this.network, [Table(this.batch)], {})
    machine.heap.set(pending, NONE)
    return NONE
