"""The stages that a `dvc.yaml` declares: which script each runs, with what arguments, and what it writes."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from leaklint.sources.settings_files import BrokenSettingsError, Keys, SettingsFile, parse_settings

NAME = "dvc.yaml"
_FIELD = re.compile(r"\$\{\s*([^{}]*?)\s*\}")
_MOST_ITEMS = 8


class Command(NamedTuple):
    script: str
    """A path, also where the command names a module."""
    arguments: tuple[str, ...]


class Stage(NamedTuple):
    script: Path
    arguments: tuple[str, ...]
    folder: Path
    outputs: tuple[Path, ...]
    file: SettingsFile
    keys: Keys
    """The way to its command in `file`."""

    def writes(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self.outputs))


def script_in(words: list[str]) -> Command | None:
    """The script or notebook that a shell command runs."""
    for at, word in enumerate(words):
        if word.endswith((".py", ".ipynb")):
            return Command(word, tuple(words[at + 1 :]))
        if word == "-m" and words[at + 1 :]:
            return Command(words[at + 1].replace(".", "/") + ".py", tuple(words[at + 2 :]))
    return None


def commands_in(line: str) -> Iterator[Command]:
    for part in re.split(r"&&|;|\n", line.replace("\\\n", " ")):
        with suppress(ValueError):  # a quote that is not closed
            if command := script_in(shlex.split(part.partition(" >")[0])):
                yield command


def stages_in(folder: Path, read: Callable[[Path], bytes | None]) -> list[Stage]:
    """None if there is no `dvc.yaml`, or it is broken: the scripts are then linked by their paths alone."""
    file = _parsed(folder / NAME, read)
    if not file:
        return []
    declared = _mapping(file.content)
    names = ["params.yaml", *_listed(declared.get("vars"))]
    files = (_parsed(folder / name, read) if isinstance(name, str) else name for name in names)
    variables = {
        key: value for each in files for key, value in _mapping(getattr(each, "content", each)).items()
    }
    return [
        stage
        for name, given in _mapping(declared.get("stages")).items()
        for stage in _expanded(file, name, _mapping(given), variables)
    ]


def _expanded(
    file: SettingsFile, name: object, given: Mapping[object, object], variables: Mapping[object, object]
) -> Iterator[Stage]:
    each = given.get("foreach", [None])
    each = _value(field[1], variables) if isinstance(each, str) and (field := _FIELD.match(each)) else each
    items = list(each.items() if isinstance(each, dict) else enumerate(_listed(each)))
    body, keys = (_mapping(given["do"]), ("do", "cmd")) if "do" in given else (given, ("cmd",))
    for key, item in items[:_MOST_ITEMS]:
        known = {**variables, "key": key, "item": item}
        folder = _normal(file.path.parent / _filled(body.get("wdir", "."), known))
        outputs = [
            _normal(folder / _filled(path, known))
            for output in _listed(body.get("outs"))
            for path in (output if isinstance(output, dict) else [output])
        ]
        for line in _listed(body.get("cmd")):
            for script, arguments in commands_in(_filled(line, known)):
                path = _normal(folder / script)
                yield Stage(path, arguments, folder, tuple(outputs), file, ("stages", name, *keys))


def _filled(text: object, variables: Mapping[object, object]) -> str:
    def spelled(field: re.Match[str]) -> str:
        value = _value(field[1], variables)
        return str(value) if isinstance(value, str | int | float) else field[0].replace(" ", "")

    return _FIELD.sub(spelled, text) if isinstance(text, str) and "\0" not in text else ""


def _value(dotted: str, variables: object) -> object:
    for key in dotted.split("."):
        variables = _mapping(variables).get(key)
    return variables


def _parsed(path: Path, read: Callable[[Path], bytes | None]) -> SettingsFile | None:
    with suppress(BrokenSettingsError):
        return parse_settings(path, data) if (data := read(path)) is not None else None
    return None


def _mapping(value: object) -> Mapping[object, object]:
    return value if isinstance(value, dict) else {}


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _normal(path: Path) -> Path:
    return Path(os.path.normpath(path))
