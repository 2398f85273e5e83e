"""Hydra: settings composed from a defaults list, and objects that are built from settings."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path

from leaklint.flow.gaps import Reason
from leaklint.libraries.registry import handler
from leaklint.libraries.settings.commands import Decorator
from leaklint.libraries.settings.files import read_file, unreadable, value_of
from leaklint.libraries.settings.omegaconf import interpolated, merged, nested, overridden
from leaklint.sources.settings_files import BrokenSettingsError
from leaklint.values.base import NONE, Const, Keywords, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.hooks import DECLINED
from leaklint.values.machine import Machine
from leaklint.values.objects import Bound, Routine
from leaklint.values.sequences import Seq
from leaklint.values.settings import Section
from leaklint.values.unknown import Unknown

_PACKAGE = re.compile(r"#\s*@package\s+(\S+)")
_SELF = "_self_"
_MOST_FILES = 64


class _Composer:
    def __init__(self, machine: Machine, folder: Path, words: Sequence[Value]) -> None:
        self._machine, self._folder = machine, folder
        self._chosen = dict(word.text.lstrip("+").partition("=")[::2] for word in words)
        self._groups: set[str] = set()
        self._files_left = _MOST_FILES

    def compose(self, name: str, words: Sequence[Value]) -> Value | None:
        chosen = dict(self._chosen)
        parts = list(self._parts(name, "", ()))
        if chosen != self._chosen:  # an `override` further down changes a choice that was already made
            parts = list(self._parts(name, "", ()))
        values = [word for word in words if word.text.lstrip("+").partition("=")[0] not in self._groups]
        return overridden(reduce(merged, parts), values) if parts else None

    def _parts(self, name: str, group: str, package: tuple[str, ...]) -> Iterator[Value]:
        """A file and those that its defaults list names, in the order in which they are merged."""
        self._files_left -= 1
        path = Path(os.path.normpath(self._folder / group / f"{re.sub(r'[.]ya?ml$', '', name)}.yaml"))
        file = read_file(self._machine, path) if self._files_left > 0 else None
        if not file or not isinstance(own := value_of(file), Dict):
            return
        if (header := _PACKAGE.match(file.text.lstrip())) and header[1] != "_group_":
            package = tuple(key for key in header[1].split(".") if key != "_global_")
        listed = file.content.get("defaults") if isinstance(file.content, dict) else None
        defaults = listed if isinstance(listed, list) else []
        for default in defaults if _SELF in defaults else [*defaults, _SELF]:
            if default == _SELF:
                yield nested(package, Section({k: v for k, v in own.entries.items() if k != "defaults"}))
            elif isinstance(default, str):
                folder, _, stem = default.rpartition("/")
                yield from self._selected(folder, [stem], group, package)
            elif isinstance(default, dict):
                for key, option in default.items():
                    yield from self._selected(str(key), option, group, package, is_a_choice=True)

    def _selected(
        self, key: str, option: object, within: str, package: tuple[str, ...], *, is_a_choice: bool = False
    ) -> Iterator[Value]:
        *keywords, key = key.split() or [""]
        own, _, renamed = key.partition("@")
        group = own[1:] if own.startswith("/") else f"{within}/{own}".strip("/")
        if "override" in keywords:
            self._chosen.setdefault(group, str(option))
            return
        keys = (*package, *filter(None, renamed.split(".") if renamed else own.split("/")))
        if "_global_" in keys:
            keys = keys[keys.index("_global_") + 1 :]
        if is_a_choice:
            self._groups.add(group)
            option = self._chosen.get(group, option)
            if isinstance(option, str) and group not in self._chosen and not group.startswith("hydra"):
                folder = self._folder / group
                others = (each for each in self._machine.surroundings.settings_in(folder))
                self._machine.surroundings.offer(
                    folder / f"{option.removesuffix('.yaml')}.yaml", [p for p in others if p.parent == folder]
                )
        for name in option if isinstance(option, list) else [option]:
            if isinstance(name, str):
                yield from self._parts(name, group, tuple(key for key in keys if key != "_here_"))


def _composed(machine: Machine, folder: Path, name: str, words: Sequence[Value]) -> Value:
    try:
        settings = _Composer(machine, folder, words).compose(name, words)
    except BrokenSettingsError as error:
        return unreadable(machine, name, f"or a file in its defaults list {error}")
    return interpolated(machine, settings) if settings else machine.unknown(reason=Reason.RUN_TIME_INPUT)


class _Main(Routine):
    def __init__(self, function: Value, folder: Path, name: str) -> None:
        self._function, self._folder, self._name = function, folder, name

    def call(self, machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Value:
        if arguments or keywords:
            return machine.invoke(self._function, arguments, keywords)
        words = machine.surroundings.arguments
        name = next((w.text.partition("=")[2] for w in words if w.text.startswith("--config-name=")), "")
        return machine.invoke(self._function, [_composed(machine, self._folder, name or self._name, words)])


def _folder_of(call: Call) -> Path:
    """It is relative to the file in which it is named."""
    given = call.given("config_path", "config_dir").text
    return Path(os.path.normpath(call.machine.site().path.parent / given.replace("\0", "")))


@handler
def hydra_main(call: Call) -> Value:
    folder, name = _folder_of(call), call.given("config_name").text
    if not name and folder.suffix == ".yaml":  # before Hydra 1.0
        folder, name = folder.parent, folder.name
    return Decorator(lambda function: _Main(function, folder, name))


@handler
def hydra_initialize(call: Call) -> Value:
    call.machine.heap.set(call.machine.state("hydra"), Const(_folder_of(call).as_posix()))
    return Unknown()


@handler
def hydra_compose(call: Call) -> Value:
    folder = (call.machine.state("hydra").value or NONE).text
    if not folder:
        return DECLINED
    return _composed(
        call.machine, Path(folder), call.given("config_name").text, call.given("overrides").parts
    )


def object_named(machine: Machine, dotted: str) -> Value:
    first, *rest = dotted.split(".")
    return reduce(machine.attribute, rest, machine.surroundings.import_module(first)).resolved


def _built(machine: Machine, node: Value, arguments: Sequence[Value] = ()) -> Value:
    node = node.resolved
    if isinstance(node, Seq) and node.items.is_exact and any(isinstance(part, Dict) for part in node.walk()):
        return node.holding(node.items._replace(values=tuple(_built(machine, item) for item in node.parts)))
    if not isinstance(node, Section):
        return node
    given = {key.text: value for key, value in node.entries.values()}
    is_recursive = given.get("_recursive_", NONE).identity is not False
    keywords = {
        name: _built(machine, value) if is_recursive else value
        for name, value in given.items()
        if not (name.startswith("_") and name.endswith("_"))
    }
    if "_target_" not in given:
        return Section(Dict.of(keywords).entries)
    if not isinstance(target := given["_target_"], Const):
        return machine.unknown_call([*arguments, *keywords.values()])
    arguments = arguments or _built(machine, given.get("_args_", NONE)).parts
    call = Bound(object_named(machine, target.text), arguments, keywords)
    return call if given.get("_partial_", NONE).identity is True else machine.invoke(call)


@handler
def hydra_instantiate(call: Call) -> Value:
    if not isinstance(settings := call.first, Dict):
        return DECLINED
    extra = Dict.of({name: value for name, value in call.keywords.items() if name != "config"})
    return _built(call.machine, merged(settings, extra), call.arguments[1:])


@handler
def import_by_name(call: Call) -> Value:
    if not (isinstance(name := call.first, Const) and name.text):
        return call.machine.unknown(reason=Reason.DYNAMIC_LOOKUP)
    is_top_level = call.name == "__import__" and not call.get("fromlist")
    package = call.given("package").text if name.text.startswith(".") else ""
    dotted = name.text.partition(".")[0] if is_top_level else package + name.text
    return object_named(call.machine, dotted) if dotted[:1].isidentifier() else DECLINED
