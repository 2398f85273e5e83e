"""Settings files, read as data."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from leaklint.flow import limits
from leaklint.flow.gaps import Reason
from leaklint.flow.names import role_of
from leaklint.libraries.frames.files import load_object
from leaklint.libraries.frames.saving import OpenFile, path_in, stored
from leaklint.libraries.registry import handler
from leaklint.sources.settings_files import (
    SETTINGS_FOLDERS,
    USUAL_NAMES,
    BrokenSettingsError,
    Keys,
    SettingsFile,
    family_of,
    parse_settings,
)
from leaklint.values.base import NONE, Const, Items, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.hooks import DECLINED
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.settings import Definition, Section, Setting
from leaklint.values.unknown import Unknown

_YAML = (".yaml", ".yml")


def read_file(machine: Machine, path: Path) -> SettingsFile | None:
    """Raises `BrokenSettingsError`."""
    path, data = machine.surroundings.read_settings(path)
    return None if data is None else parse_settings(path, data)


def value_of(file: SettingsFile, keys: Keys = ()) -> Value:
    content = file.content
    for key in keys:
        content = content[key]  # type: ignore[index]
    return _converted(file, content, tuple(keys))


def _converted(file: SettingsFile, content: object, keys: Keys) -> Value:
    if isinstance(content, dict):
        return Section(Dict.of({k: _converted(file, v, (*keys, k)) for k, v in content.items()}).entries)
    name = next((key for key in reversed(keys) if isinstance(key, str)), "")
    if isinstance(content, list) and len(content) <= limits.ITEMS:
        return Seq(Items(tuple(_converted(file, item, (*keys, at)) for at, item in enumerate(content))))
    if content is None:
        return NONE
    if isinstance(content, str) and content.isalpha() and role_of(content):
        return Const(content)  # `part: test` says which rows are meant, and is no mode to be switched
    if isinstance(content, str | int | float) and 0 < len(str(content)) <= limits.TEXT:
        return Setting(content, Definition(name, partial(file.note, keys), is_in_code=False))
    return Unknown(name=name)


def unreadable(machine: Machine, name: str, why: object) -> Unknown:
    """Settings that may say anything. Whatever is selected with them is in doubt."""
    gap = machine.gap(Reason.UNREADABLE_SETTINGS, f"`{name}` {why}")
    return Unknown(step=machine.lose_track(gap), gap=gap)


def found_settings(machine: Machine, given: Value) -> SettingsFile | None:
    """The file that a path names. If an option names it, its look-alikes beside it are further runs."""
    path, surroundings = path_in(given), machine.surroundings
    if isinstance(path, Const) and path.text:
        file = next(filter(None, (read_file(machine, each) for each in surroundings.places(path.text))), None)
        if file and isinstance(path, Setting) and path.definition.is_in_code:
            surroundings.offer(file.path, look_alikes(machine, file))
        return file
    return None


def _settings_to_be_named(machine: Machine, given: Value) -> SettingsFile | None:
    """For `--config` with no default, the YAML files in `configs/`. One for another script lacks its keys."""
    path, surroundings = path_in(given), machine.surroundings
    if not (isinstance(path, Unknown) and path.gap and path.gap.reason is Reason.RUN_TIME_INPUT) or path.text:
        return None
    listed = (
        each for name in SETTINGS_FOLDERS for each in surroundings.settings_in(surroundings.folder / name)
    )
    usual = (surroundings.folder / name for name in USUAL_NAMES)
    files = [each for each in listed if each.suffix in _YAML]
    if not (files := files or [each for each in usual if surroundings.read_settings(each)[1]]):
        return None
    surroundings.offer(files[0], files[1:])
    return read_file(machine, files[0])


def look_alikes(machine: Machine, file: SettingsFile) -> list[Path]:
    """The files beside it with most of its keys. The top of a project holds those of other tools too."""
    is_in_own_folder = file.path.parent not in machine.surroundings.places(".")
    keys, alike = _top_keys(file), []
    for path in machine.surroundings.settings_in(file.path.parent):
        is_akin = is_in_own_folder or family_of(path) == family_of(file.path)
        if is_akin and path.suffix == file.path.suffix and path != file.path:
            with suppress(BrokenSettingsError):
                other = read_file(machine, path)
                alike += [path] if other and 4 * len(keys & _top_keys(other)) > 3 * len(keys) else []
    return alike


def _top_keys(file: SettingsFile) -> set[object]:
    return set(file.content) if isinstance(file.content, dict) else set()


@handler
def load_settings(call: Call) -> Value:
    machine, given = call.machine, call.first
    try:
        if not (saved := stored(machine, given, may_run_writer=False)):
            file = found_settings(machine, given) or _settings_to_be_named(machine, given)
            saved = value_of(file) if file else stored(machine, given)
    except BrokenSettingsError as error:
        return unreadable(machine, Path(path_in(given).text or "the settings file").name, error)
    return saved or machine.unknown(reason=Reason.RUN_TIME_INPUT)


@handler
def load_json(call: Call) -> Value:
    """JSON holds settings, data or results. What a stage saves comes before a copy that is checked in."""
    machine, given = call.machine, call.first
    if call.name == "loads" and not isinstance(given, OpenFile):
        return machine.unknown_call(call.values)
    if not stored(machine, given):
        with suppress(BrokenSettingsError):
            if (file := found_settings(machine, given)) and _are_settings(file.content):
                return value_of(file)
    return load_object(call)


def _are_settings(content: object) -> bool:
    """Not records, a vocabulary, or the members of each part as in `{"train": [...], "test": [...]}`."""
    if not isinstance(content, Mapping) or len(content) > limits.ITEMS:
        return False
    lists = {key: value for key, value in content.items() if isinstance(value, list)}
    return not any(
        role_of(key) or len(items) > limits.ITEMS or any(isinstance(item, list | dict) for item in items)
        for key, items in lists.items()
    )


@handler
def load_parameters(call: Call) -> Value:
    """DVC's `params_show()`."""
    return load_settings(call._replace(arguments=[call.first if call.first.text else Const("params.yaml")]))


@handler
def as_section(call: Call) -> Value:
    """A dictionary that is read by attribute."""
    given = call.first if call.arguments else Dict.of(call.keywords)
    return Section({**given.entries, **Dict.of(call.keywords).entries}) if isinstance(given, Dict) else given


@handler
def validated(call: Call) -> Value:
    """pydantic's `Settings.model_validate(mapping)`."""
    if not isinstance(given := call.last, Dict):
        return DECLINED
    return call.machine.invoke(call.first, (), {key.text: value for key, value in given.entries.values()})
