"""Dagster's assets, each of which is given the assets that its parameters name."""

from dataclasses import dataclass
from functools import partial

from leaklint.libraries.registry import handler
from leaklint.libraries.settings.commands import decorating, parameters_of
from leaklint.values.base import NONE, Const, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.machine import Machine
from leaklint.values.unknown import Unknown


@dataclass(eq=False)
class _Asset(Value):
    function: Value
    outputs: list[str]
    inputs: dict[str, str]
    """The asset for each parameter."""
    after: list[str]


def _name_of(machine: Machine, asset: Value) -> str:
    asset = asset.resolved
    return (asset.parts[-1].text if asset.parts else asset.text) or machine.attribute(asset, "__name__").text


def _declared(call: Call, function: Value) -> Value:
    machine = call.machine
    outputs = [key.text for key in call.given("outs").parts[::2]]
    renamed = call.given("ins").parts
    inputs = {name: name for name in parameters_of(machine, function)}
    inputs |= {
        key.text: _name_of(machine, each) or key.text
        for key, each in zip(renamed[::2], renamed[1::2], strict=False)
    }
    after = [_name_of(machine, each) for each in call.given("deps").parts]
    asset = _Asset(
        function, outputs or [call.given("name").text or _name_of(machine, function)], inputs, after
    )
    for name in asset.outputs:
        machine.heap.set(machine.state(("asset", name)), asset)
    machine.surroundings.at_exit(partial(_materialised, machine, asset.outputs[0]))
    return function


def _materialised(machine: Machine, name: str) -> Value | None:
    variable = machine.state(("asset", name))
    if not isinstance(asset := variable.value, _Asset):
        return asset
    for output in asset.outputs:
        machine.heap.set(machine.state(("asset", output)), NONE)  # so that a cycle ends
    for earlier in asset.after:
        _materialised(machine, earlier)
    given = {key: value for key, each in asset.inputs.items() if (value := _materialised(machine, each))}
    result = machine.invoke(asset.function, (), given).resolved
    results = result.unpack(machine, asset.outputs, None) if asset.outputs[1:] else [result]
    for output, value in zip(asset.outputs, results, strict=True):
        machine.heap.set(machine.state(("asset", output)), value)
    return variable.value


@handler
def dagster_asset(call: Call) -> Value:
    return decorating(call.arguments, partial(_declared, call))


@handler
def asset_key(call: Call) -> Value:
    return call.get("key") or Const("")


@handler
def load_assets(call: Call) -> Value:
    """Looking into a module runs it, which declares its assets."""
    for value in call.values:
        for module in value.walk():
            if not isinstance(module, Dict):
                call.machine.attribute(module, "__name__")
    return Unknown()
