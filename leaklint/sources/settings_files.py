"""Reads YAML, JSON, TOML and INI as plain data, and finds the line on which a key is set."""

import configparser
import json
import re
import tomllib
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from leaklint.findings import Location, Note

if TYPE_CHECKING:
    import yaml

SETTINGS_FOLDERS = ("conf", "config", "configs")
USUAL_NAMES = ("params.yaml", "config.yaml", "config.yml")
LARGEST = 256 * 1024
MOST_VALUES = 20_000
"""With every alias written out."""
DEEPEST = 40
_TUPLE = "tag:yaml.org,2002:python/tuple"

Keys = Sequence[Hashable]
"""The way to a value: keys of mappings, and positions in lists."""


class BrokenSettingsError(Exception):
    """Says what is wrong with the file."""


class Opaque:
    """A value that only running code could make, such as one with a YAML tag of the program's own."""


class SettingsFile:
    def __init__(self, path: Path, text: str, content: object) -> None:
        self.path = path
        self.text = text
        self.content = content

    def note(self, keys: Keys, message: str) -> Note:
        is_yaml = self.path.suffix in (".yaml", ".yml")
        offset = _offset_in_yaml(self.text, keys) if is_yaml else _offset_by_search(self, keys)
        start = self.text.rfind("\n", 0, offset) + 1
        line, excerpt = self.text.count("\n", 0, start) + 1, self.text[start:].partition("\n")[0]
        end = max(len(excerpt.rstrip()), offset - start + 1) + 1
        return Note(Location(self.path, None, line, offset - start + 1, line, end), message, excerpt)


def family_of(path: Path) -> str:
    """`params` for both `params.yaml` and `params_large.yaml`."""
    return re.split(r"(?<=[^\W_])[-_.]", path.stem)[0]


@lru_cache(maxsize=64)
def parse_settings(path: Path, data: bytes) -> SettingsFile:
    if len(data) > LARGEST:
        raise BrokenSettingsError(f"is larger than {LARGEST // 1024} KiB")
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    try:
        content = _LOADERS[path.suffix](text)
    except (ValueError, TypeError, configparser.Error, RecursionError):
        raise BrokenSettingsError(f"is not valid {path.suffix[1:].upper()}") from None
    _require_small(content)
    return SettingsFile(path, text, content)


def _require_small(root: object) -> None:
    """Takes data, or YAML's nodes, whose aliases may lead in a circle."""
    waiting, count = [(root, 0)], 0
    while waiting:
        value, depth = waiting.pop()
        value = getattr(value, "value", value)
        inner = [*value.values()] if isinstance(value, dict) else value
        if isinstance(inner, list | tuple):
            count += len(inner)
            waiting += ((item, depth + (not isinstance(value, tuple))) for item in inner)
        if count > MOST_VALUES or depth > DEEPEST:
            raise BrokenSettingsError(f"holds more than {MOST_VALUES:,} values or {DEEPEST} levels")


def _yaml(text: str) -> object:
    import yaml

    class Loader(yaml.SafeLoader):
        def fetch_flow_collection_start(self, token_class: type) -> None:
            if self.flow_level > DEEPEST:  # the scanner's time grows with the square of the depth
                raise BrokenSettingsError(f"has more than {DEEPEST} levels")
            super().fetch_flow_collection_start(token_class)

    Loader.yaml_constructors = {**Loader.yaml_constructors, _TUPLE: Loader.construct_yaml_seq}
    Loader.add_multi_constructor("", lambda *_: Opaque())
    try:
        loader = Loader(text)
        if (node := loader.get_single_node()) is None:
            return {}
        _require_small(node)  # before it is built: merge keys multiply
        return loader.construct_document(node)
    except (yaml.YAMLError, LookupError, AttributeError) as error:  # a bad `!!bool` or `!!timestamp`
        raise ValueError from error


def _ini(text: str) -> object:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return {name: dict(section) for name, section in parser.items()}


_LOADERS: dict[str, Callable[[str], object]] = {
    ".yaml": _yaml,
    ".yml": _yaml,
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".ini": _ini,
    ".cfg": _ini,
}


@lru_cache(maxsize=8)
def _composed(text: str) -> "yaml.Node | None":
    import yaml

    node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    return node


def _offset_in_yaml(text: str, keys: Keys) -> int:
    node, offset = _composed(text), 0
    for key in keys:
        inner = node.value if node and isinstance(node.value, list) else []
        pairs = (each if isinstance(each, tuple) else (each, each) for each in inner)
        named = {at if name is value else name.value: (name, value) for at, (name, value) in enumerate(pairs)}
        if key not in named:  # it came by a merge key
            break
        name, node = named[key]
        offset = name.start_mark.index
    return offset


def _offset_by_search(file: SettingsFile, keys: Keys) -> int:
    """These parsers keep no positions, so each key is looked for after the one before it."""
    offset, value = 0, file.content
    for key in keys:
        value = value[key]  # type: ignore[index]
        word, after = (key, r"""["']?\s*[:=\].]""") if isinstance(key, str) else (value, "")
        pattern = rf"(?i)(?<![\w-]){re.escape(str(word)[:200])}(?![\w-]){after}"
        offset = found.start() if (found := re.compile(pattern).search(file.text, offset)) else offset
    return offset
