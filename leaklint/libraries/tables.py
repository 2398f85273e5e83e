"""Reads and checks the built-in tables, and a team's own entries."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, get_origin

import msgspec
import tomli  # `tomllib` compiled, which halves what every run pays

from leaklint.errors import unknown
from leaklint.vocabulary import CLASSES, Entry, Kind

_HERE = Path(__file__).parent
_TYPE_NAMES = {tuple: "a list of strings", dict: "a table", bool: "true or false", str: "a string"}

Members = dict[str, dict[str, list[Entry]]]
"""The entries for each name, by interface."""


class Conventions(msgspec.Struct, forbid_unknown_fields=True):
    precedence: list[str]
    everyday_words: list[str]
    imports: dict[str, str]
    homes: dict[str, str]


class Tables(NamedTuple):
    models: tuple[Entry, ...]
    methods: Members
    attributes: Members
    conventions: Conventions


@cache
def tables() -> Tables:
    files = sorted(_HERE.glob("*/**/*.toml"), key=lambda file: file.name)
    read = [tomli.loads(file.read_text(encoding="utf-8")) for file in files]
    return Tables(
        tuple(_entry(raw) for table in read for raw in table.get("model", ())),
        _by_interface((raw for table in read for raw in table.get("method", ())), "methods"),
        _by_interface((raw for table in read for raw in table.get("attribute", ())), "attributes"),
        msgspec.convert(tomli.loads((_HERE / "conventions.toml").read_text(encoding="utf-8")), Conventions),
    )


def packages_in(folder: Path) -> set[str]:
    """The top-level packages that one folder's tables describe."""
    read = (tomli.loads(file.read_text(encoding="utf-8")) for file in folder.rglob("*.toml"))
    entries = (_entry(raw) for table in read for raw in table.get("model", ()))
    return {name.partition(".")[0] for entry in entries for name in entry.names}


def _by_interface(listed: Iterable[dict[str, Any]], key: str) -> Members:
    members: Members = {}
    for raw in listed:
        interfaces, entry = raw.pop("of"), _member(raw, key)
        for interface in interfaces:
            for name in entry.names:
                members.setdefault(interface, {}).setdefault(name, []).append(entry)
    return members


def parse_entry(raw: Mapping[str, object]) -> Entry:
    """Read one of a team's own entries. Raises `ValueError` saying what to change."""
    entry, known = _entry(raw), tables()
    for name in entry.names:
        if "." not in name or not all(part.isidentifier() for part in name.removesuffix(".*").split(".")):
            raise ValueError(f"`{name}` is not a dotted name; write it as imported, such as `package.Name`")
    if entry.kind is Kind.TRANSFORMER and "learns" not in raw:
        raise ValueError("a transformer needs `learns`, which says what its `fit` learns")
    listings = [*known.methods.values(), *known.attributes.values()]
    built_in = [
        *known.models,
        *(each for listing in listings for named in listing.values() for each in named),
    ]
    for part in (entry, *entry.methods.values(), *entry.attributes.values()):
        if part.handler:
            _require_known("handler", part.handler, {each.handler for each in built_in})
    for interface in entry.interfaces:
        _require_known("interface", interface, {*known.methods, *known.attributes})
    for own, shared in ((entry.methods, known.methods), (entry.attributes, known.attributes)):
        for member in own.values():
            if member.same_as and "." not in member.same_as:
                _require_known(
                    "name", member.same_as, {name for listing in shared.values() for name in listing}
                )
    return entry


def _entry(raw: Mapping[str, Any]) -> Entry:
    values = dict(raw)
    for key in ("methods", "attributes"):
        if isinstance(members := values.get(key), dict):
            values[key] = {name: _member(_spelled_out(name, given), key) for name, given in members.items()}
    for key, kind in (("handler", Kind.HANDLER), ("same_as", Kind.ALIAS), ("calls", Kind.CALLER)):
        if key in values:
            values.setdefault("kind", kind)
        if values.get("kind") == kind and not values.get(key):
            raise ValueError(f"`{key}` is missing")
    for key in ("names", "kind"):
        if not values.get(key):
            raise ValueError(f"`{key}` is missing")
    module = values.pop("module", "")
    try:
        entry = msgspec.convert(values, Entry)
    except msgspec.ValidationError as error:
        raise ValueError(_explained(error, values)) from None
    if entry.kind in (*CLASSES, Kind.REPORT, Kind.INERT):
        entry = msgspec.structs.replace(entry, holds_arguments=True)
    return (
        msgspec.structs.replace(entry, names=tuple(f"{module}.{name}" for name in entry.names))
        if module
        else entry
    )


def _spelled_out(name: str, given: object) -> dict[str, Any]:
    """`train = "fit"` is short for `train = { same_as = "fit" }`."""
    return {**(given if isinstance(given, dict) else {"same_as": given}), "names": [name]}


def _member(raw: dict[str, Any], key: str) -> Entry:
    entry = _entry({"handler": "attribute_alias", **raw} if key == "attributes" and "same_as" in raw else raw)
    return msgspec.structs.replace(entry, parameters=("self", *entry.parameters))


def _explained(error: msgspec.ValidationError, values: Mapping[str, object]) -> str:
    """What msgspec found wrong, with the nearest valid word."""
    types = {field.name: get_origin(field.type) or field.type for field in msgspec.structs.fields(Entry)}
    if stray := next((key for key in values if key not in types), None):
        return unknown("key", stray, [*types, "module"])
    key = re.findall(r"`\$\.(\w+)", str(error))[-1]
    if issubclass(types[key], StrEnum):
        return unknown(f"`{key}` value", str(values[key]), list(types[key]))
    return f"`{key}` must be {_TYPE_NAMES[types[key]]}, not {values[key]!r}"


def _require_known(what: str, word: str, known: set[str]) -> None:
    if word not in known:
        raise ValueError(unknown(what, word, sorted(known)))
