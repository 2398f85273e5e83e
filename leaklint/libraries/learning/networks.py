"""Models that are trained by a hand-written loop: a call predicts, and `backward` makes it a fit."""

from dataclasses import dataclass

from leaklint.flow.events import Evaluation
from leaklint.flow.frames import Frame
from leaklint.flow.steps import Step
from leaklint.flow.taints import Taint, of_kind
from leaklint.libraries.frames.coercion import frame_of
from leaklint.libraries.frames.sweeps import rows_swept
from leaklint.libraries.frames.table import Table
from leaklint.libraries.learning.estimator import Estimator
from leaklint.libraries.learning.modelling import fit_model, predict
from leaklint.values.machine import Machine
from leaklint.values.values import NONE, Value


@dataclass(eq=False, slots=True)
class ForwardPass(Taint):
    step: Step
    network: Estimator
    batch: Frame
    evaluations: list[Evaluation]
    is_prediction = reaches_scores = True


def forward(machine: Machine, network: Estimator, data: Value) -> Value:
    batch = frame_of(machine, data)
    batch = batch._replace(rows=rows_swept(batch.rows), is_one_row=False)
    output = predict(machine, network, Table(batch)).frame
    this = ForwardPass(machine.step(), network, batch, of_kind(output.columns.taints, Evaluation))
    return Table(output._replace(columns=output.columns.tainted(frozenset({this})), is_one_row=True))


def backward(machine: Machine, loss: Value) -> Value:
    """Gradients train a network only if an optimiser then takes a step. They also explain or attack one."""
    passes, here = of_kind(loss.taints, ForwardPass), machine.step()

    def train() -> None:
        machine.current = here
        for this in passes:
            machine.flow.evaluations[:] = [e for e in machine.flow.evaluations if e not in this.evaluations]
            fit_model(machine, this.network, [Table(this.batch)], {})

    machine.next_update = train
    return NONE


def optimiser_step(machine: Machine) -> Value:
    train, machine.next_update = machine.next_update, None
    if train:
        train()
    return NONE
