"""Metaflow: a flow runs from `start`, and each step names the next."""

from collections.abc import Sequence

from leaklint.libraries.registry import handler
from leaklint.libraries.settings.commands import parameters_of
from leaklint.values.base import NONE, Const, Items, Value
from leaklint.values.calls import Call
from leaklint.values.hooks import DECLINED
from leaklint.values.joining import join_all
from leaklint.values.machine import Machine
from leaklint.values.objects import Bound, Instance
from leaklint.values.sequences import Seq

_NEXT, _EACH = "<next>", "<foreach>"


class _Branches(Seq):
    """What a join is given: the flow as each branch left it, also by the name of that branch's last step."""

    __slots__ = ("_names",)

    def __init__(self, arrivals: Sequence[tuple[str, Instance]], *, is_exact: bool) -> None:
        super().__init__(Items(tuple(flow for _, flow in arrivals), is_exact))
        self._names = dict(arrivals)

    def get_attribute(self, machine: Machine, name: str) -> Value:
        return self._names.get(name) or super().get_attribute(machine, name)


def _is_flow(value: Value) -> bool:
    return isinstance(value, Instance) and "metaflow.FlowSpec" in value.of.base_names


def _run_from(machine: Machine, name: str, flow: Instance, done: set[str]) -> tuple[str, str, Instance]:
    """Run steps until a join of outer branches. Gives that join, the last step and the flow as it is then."""
    last, inputs = name, list[Value]()
    while name not in done and (step := flow.of.find(name)):
        if len(parameters_of(machine, step)) > 1 and not inputs:
            return name, last, flow
        done.add(last := name)
        flow.set_attribute(machine, _NEXT, NONE)
        machine.invoke(step, [flow, *inputs])
        following, each = (
            [part.text for part in (flow.own(_NEXT) or NONE).parts],
            (flow.own(_EACH) or NONE).text,
        )
        if len(following) < 2 and not each:
            name, inputs = "".join(following), []
            continue
        if each:
            items = machine.items_of(machine.attribute(flow, each))
            flow.set_attribute(machine, "input", join_all(items.values))
        arrivals = [_run_from(machine, branch, flow.copy(), done) for branch in following]
        name, flow = arrivals[0][0], arrivals[0][2].copy()
        inputs = [_Branches([arrival[1:] for arrival in arrivals], is_exact=not each)]
    return "", last, flow


@handler
def run_flow(call: Call) -> Value:
    flow = call.first
    if not (isinstance(flow, Instance) and _is_flow(flow) and call.arguments[1].text == "__init__"):
        return DECLINED
    _run_from(call.machine, "start", flow, set())
    return NONE


@handler
def next_step(call: Call) -> Value:
    if not _is_flow(flow := call.first):
        return DECLINED
    machine, steps = call.machine, [step for step in call.arguments[1:] if isinstance(step, Bound)]
    flow.set_attribute(machine, _NEXT, Seq.of(*(machine.attribute(s.callee, "__name__") for s in steps)))
    flow.set_attribute(machine, _EACH, Const(call.given("foreach").text if steps else ""))
    return NONE


@handler
def merge_artifacts(call: Call) -> Value:
    if not (isinstance(flow := call.first, Instance) and _is_flow(flow)):
        return DECLINED
    for branch in call.last.parts:
        for name, variable in branch.members.items() if isinstance(branch, Instance) else ():
            if variable.value and not flow.own(name):
                flow.set_attribute(call.machine, name, variable.value)
    return NONE
