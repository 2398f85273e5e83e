"""skorch, whose networks are scikit-learn estimators that can stop early."""

from leaklint.libraries.learning.estimator_methods import data_of, receiver_of
from leaklint.libraries.learning.modelling import fit_model
from leaklint.libraries.networks.trainers import keep, monitoring, watch
from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.estimators import Estimator


@handler
def skorch_fit(call: Call) -> Value:
    machine, net = call.machine, receiver_of(call)
    fit_model(machine, net, data_of(call), {})
    split = net.setting("train_split")
    choice = watch(machine, net, split.setting("dataset") if isinstance(split, Estimator) else None)
    if monitoring(net.setting("callbacks")):
        keep(machine, choice)
    return net
