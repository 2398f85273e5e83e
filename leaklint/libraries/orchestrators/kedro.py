"""Kedro: nodes that are wired by the names of data sets, with a catalog and parameters under `conf/`.

A data set is saved as if it were a file, so that the module of one pipeline finds that of another as a
script finds the writer of a file.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from pathlib import Path

from leaklint.flow.gaps import Reason
from leaklint.libraries.frames.saving import store, stored
from leaklint.libraries.registry import handler
from leaklint.libraries.settings.files import read_file, unreadable, value_of
from leaklint.libraries.settings.omegaconf import interpolated, merged
from leaklint.sources.settings_files import BrokenSettingsError
from leaklint.values.base import NONE, Const, Keywords, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.hooks import External
from leaklint.values.machine import Machine
from leaklint.values.settings import Section
from leaklint.values.unknown import Unknown

_PARAMETER = "params:"
_ALL_PARAMETERS = "parameters"
_MADE_BY_NODES = re.compile(r"data/0[2-8]_\w+/")
"""Kedro's layers after `01_raw`, such as `05_model_input`, hold what a pipeline has made."""

Names = Mapping[int | str, str]
"""Data sets, by position or keyword."""


@dataclass(eq=False, frozen=True)
class _Node(Value):
    run: Callable[[Callable[[], None]], None]
    """Does something as if at the place where the node is written."""
    function: Value
    inputs: Names
    outputs: Names
    has_one_output: bool


class _Pipeline(Value):
    """It runs when its script has ended, unless it has become part of another."""

    operator_priority = 3

    def __init__(self, machine: Machine, nodes: Iterable[_Node]) -> None:
        self._nodes = list(dict.fromkeys(nodes))
        self._is_part = False
        machine.surroundings.at_exit(partial(self._run, machine))

    def taken_apart(self) -> list[_Node]:
        self._is_part = True
        return self._nodes

    def operate(self, machine: Machine, operator: str, operands: Sequence[Value]) -> Value | None:
        return _Pipeline(machine, _nodes_in(operands)) if operator in ("+", "|") else self

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        return self  # tagged or filtered

    def _run(self, machine: Machine) -> None:
        catalog, waiting = _Catalog(machine), [] if self._is_part else list(self._nodes)
        while waiting:
            unmade = {name for node in waiting for name in node.outputs.values()}
            node = next((each for each in waiting if unmade.isdisjoint(each.inputs.values())), waiting[0])
            waiting.remove(node)
            node.run(partial(_run_node, machine, node, catalog))


class _Catalog:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        surroundings = machine.surroundings
        folders = surroundings.places("conf/base")
        self._base = next(filter(surroundings.settings_in, folders), surroundings.locate("conf/base"))

    def _settings(self, kind: str) -> Value:
        machine = self._machine
        paths = machine.surroundings.settings_in(self._base)
        own = [each for each in paths if each.relative_to(self._base).parts[0].startswith(kind)]
        try:
            files = [value_of(file) for each in own if (file := read_file(machine, each))]
        except BrokenSettingsError as error:
            return unreadable(machine, f"conf/base/{kind}", error)
        return interpolated(machine, reduce(merged, files or [Section({})]))

    @cached_property
    def _parameters(self) -> Value:
        return self._settings("parameters")

    @cached_property
    def _entries(self) -> Value:
        return self._settings("catalog")

    def _path(self, path: Path | str) -> Value:
        return Const((self._base.parent.parent / path).as_posix())

    def _place(self, name: str) -> Value:
        return self._path(Path(".kedro", *name.split(".")))

    def _file(self, name: str) -> Value | None:
        """A wrapper, such as MLflow's, has the real entry inside it."""
        entries = self._entries.entries.values() if isinstance(self._entries, Dict) else ()
        declared = (part for key, entry in entries if _bare(key.text) == name for part in entry.walk())
        paths = (
            each.entries["filepath"][1]
            for each in declared
            if isinstance(each, Dict) and "filepath" in each.entries
        )
        return next((self._path(path.text) for path in paths if isinstance(path, Const) and path.text), None)

    def load(self, name: str) -> Value:
        machine = self._machine
        if name == _ALL_PARAMETERS or name.startswith(_PARAMETER):
            keys = name.removeprefix(_PARAMETER).split(".") if name != _ALL_PARAMETERS else []
            return reduce(lambda section, key: machine.item(section, Const(key)), keys, self._parameters)
        if saved := stored(machine, self._place(name)):
            return saved
        if not (file := self._file(name)):
            return Unknown(name=name, gap=machine.gap(Reason.NO_CALLER, name))
        if _MADE_BY_NODES.search(file.text) and not stored(machine, file):
            machine.lose_track(machine.gap(Reason.AMBIGUOUS_FILE, f"no node is seen to make `{name}`"))
        is_table = Path(file.text).suffix in (".csv", ".parquet", ".pq", ".xlsx", ".feather", ".tsv")
        return machine.invoke(External("pandas.read_csv" if is_table else "pickle.load"), [file])

    def save(self, name: str, value: Value) -> None:
        store(self._machine, self._place(name), value)
        if file := self._file(name):
            self._machine.invoke(External("pickle.dump"), [value, file])


def _run_node(machine: Machine, node: _Node, catalog: _Catalog) -> None:
    given = {}
    for key, name in node.inputs.items():
        machine.current = None  # each is read in a step of its own, so that no input depends on another
        given[key] = catalog.load(name)
    keywords = {key: given.pop(key) for key in list(given) if isinstance(key, str)}
    result = machine.invoke(node.function, list(given.values()), keywords).resolved
    if node.has_one_output:
        results: Sequence[Value] = [result]
    elif all(isinstance(key, int) for key in node.outputs):
        results = result.unpack(machine, list(node.outputs.values()), None)
    else:
        results = [machine.item(result, Const(key)) for key in node.outputs]
    for name, value in zip(node.outputs.values(), results, strict=False):
        machine.current = None
        machine.surroundings.name(value, name.rpartition(".")[2])
        catalog.save(name, value)


def _bare(name: str) -> str:
    """`trips@pandas` and `trips@spark` are one data set."""
    return name.partition("@")[0]


def _names(given: Value | None) -> Names:
    if isinstance(given, Dict):
        return {key.text: _bare(value.resolved.text) for key, value in given.entries.values()}
    listed = (given.parts if given.is_collection else [given]) if given else []
    return {at: _bare(name.resolved.text) for at, name in enumerate(listed)}


def _nodes_in(values: Iterable[Value]) -> list[_Node]:
    parts = [part for value in values for part in value.walk()]
    return [
        node
        for part in parts
        for node in (part.taken_apart() if isinstance(part, _Pipeline) else [part])
        if isinstance(node, _Node)
    ]


@handler
def kedro_node(call: Call) -> Value:
    outputs = call.get("outputs")
    inputs = _names(call.get("inputs"))
    return _Node(
        call.machine.surroundings.here(), call.first, inputs, _names(outputs), isinstance(outputs, Const)
    )


@handler
def kedro_pipeline(call: Call) -> Value:
    """A namespace is put before every name but those that are listed or mapped."""
    namespace, mapped = call.given("namespace").text, {_ALL_PARAMETERS: _ALL_PARAMETERS}
    for keyword, prefix in (("inputs", ""), ("outputs", ""), ("parameters", _PARAMETER)):
        for key, name in _names(call.get(keyword)).items():
            old = key if isinstance(key, str) else name
            mapped[prefix + old.removeprefix(prefix)] = prefix + name.removeprefix(prefix)

    def renamed(name: str) -> str:
        prefix = _PARAMETER if name.startswith(_PARAMETER) else ""
        return mapped.get(name) or (f"{prefix}{namespace}.{name.removeprefix(prefix)}" if namespace else name)

    def moved(node: _Node) -> _Node:
        inputs, outputs = (
            {key: renamed(name) for key, name in each.items()} for each in (node.inputs, node.outputs)
        )
        return (
            node
            if (inputs, outputs) == (node.inputs, node.outputs)
            else replace(node, inputs=inputs, outputs=outputs)
        )

    return _Pipeline(call.machine, map(moved, _nodes_in([call.get("pipe", "nodes") or NONE])))
