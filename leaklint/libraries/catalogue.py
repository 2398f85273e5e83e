"""Loads the library tables and looks names up in them."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import fields
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, get_origin

from leaklint.vocabulary import Entry, Kind

_TABLES = Path(__file__).with_name("tables")

_KEY_TYPES: dict[str, Any] = {"module": str} | {
    key.name: get_origin(key.type) or key.type for key in fields(Entry)
}
_TYPE_NAMES = {tuple: "a list of strings", Mapping: "a table", bool: "true or false", str: "a string"}

_KERAS_HOMES = re.compile(r"^(tensorflow\.(python\.|contrib\.|compat\.v\d\.)?keras|tf_keras|keras_core)\b")

# Who gets a bare name that several packages export. Any other package ranks at "*".
_PRECEDENCE = ("builtins", "sklearn", "imblearn", "xgboost", "lightgbm", "catboost", "keras", "*", "numpy")
_METHOD_TABLE = "frame"

# Models and transformers are absent: they do nothing until one of the methods below is called.
_TRAINING_KINDS = (Kind.HOLDOUT, Kind.SPLITTER, Kind.SEARCH, Kind.METRIC, Kind.RESAMPLER)
_TRAINING_METHODS = frozenset(
    {
        "adapt",
        "backward",
        "fit",
        "fit_generator",
        "fit_on_texts",
        "fit_predict",
        "fit_resample",
        "fit_sample",
        "fit_transform",
        "partial_fit",
        "predict",
        "randomSplit",
        "train_on_batch",
        "train_test_split",
    }
)


class Catalogue:
    """The built-in entries, overridden by a team's own."""

    def __init__(self, extra: tuple[Entry, ...] = ()) -> None:
        self._own = _Index(extra)
        self._has_own = bool(extra)
        self._built_in = _built_in_index()

    def find(self, dotted: str) -> Entry | None:
        return self.declared(dotted) or self._built_in.find(dotted)

    def declared(self, dotted: str) -> Entry | None:
        """The team's own entry for a name, which stands in for its source."""
        return self._own.find(dotted) if self._has_own else None

    def spelled(self, name: str) -> str | None:
        """The dotted name that a bare name most likely means, when nothing imported it."""
        return self._built_in.spellings.get(name) or self._own.spellings.get(name)


@cache
def entries() -> tuple[Entry, ...]:
    """Every built-in entry."""
    return tuple(
        _entry(raw)
        for table in sorted(_TABLES.glob("*.toml"))
        for raw in tomllib.loads(table.read_text(encoding="utf-8"))["model"]
    )


def parse_entry(raw: Mapping[str, object]) -> Entry:
    """Read one of a team's own entries. Raises `ValueError` saying what to change."""
    entry = _entry(raw)
    for name in entry.names:
        if "." not in name or not all(part.isidentifier() for part in name.removesuffix(".*").split(".")):
            raise ValueError(f"`{name}` is not a dotted name; write it as imported, such as `package.Name`")
    if entry.kind is Kind.TRANSFORMER and "learns" not in raw:
        raise ValueError("a transformer needs `learns`, which says what its `fit` learns")
    if entry.handler:
        _require_known("handler", entry.handler, {known.handler for known in entries() if known.handler})
    return entry


def training_words(extra: tuple[Entry, ...] = ()) -> frozenset[str]:
    """A program in which none of these identifiers occurs has no finding."""
    words = {
        _last(name)
        for entry in (*entries(), *extra)
        if entry.kind in _TRAINING_KINDS or entry.trains
        # A wildcard has no name of its own, but its package must be imported.
        for name in (name.removesuffix(".*") for name in entry.names)
    }
    return _TRAINING_METHODS | words


class _Index:
    def __init__(self, listed: Iterable[Entry]) -> None:
        self._exact: dict[str, Entry] = {}
        self.find = lru_cache(4096)(self._find)
        self._anywhere_in_package: dict[tuple[str, str], Entry] = {}
        for entry in listed:
            for name in map(_canonical, entry.names):
                self._exact.setdefault(name, entry)
                self._anywhere_in_package.setdefault((_package(name), _last(name)), entry)

    def _find(self, dotted: str) -> Entry | None:
        name = _canonical(dotted)
        found = self._exact.get(name) or self._anywhere_in_package.get((_package(name), _last(name)))
        while found is None and (name := name.rpartition(".")[0]):
            found = self._exact.get(f"{name}.*")
        return found

    @cached_property
    def spellings(self) -> dict[str, str]:
        spellings: dict[str, str] = {}
        for name in sorted(self._exact, key=_precedence):
            # A stray `get` or `download` is no evidence of a time series.
            if _package(name) != _METHOD_TABLE and not self._exact[name].timed:
                spellings.setdefault(_last(name), name)
        return spellings


@cache
def _built_in_index() -> _Index:
    return _Index(entries())


def _canonical(dotted: str) -> str:
    return _KERAS_HOMES.sub("keras", dotted)


def _package(dotted: str) -> str:
    return dotted.partition(".")[0]


def _last(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def _precedence(dotted: str) -> int:
    package = _package(dotted)
    return _PRECEDENCE.index(package if package in _PRECEDENCE else "*")


def _entry(raw: Mapping[str, object]) -> Entry:
    values = {key: _value(key, value) for key, value in raw.items()}
    if "handler" in values:
        values.setdefault("kind", Kind.HANDLER)
    for key in ("names", "kind"):
        if not values.get(key):
            raise ValueError(f"`{key}` is missing")
    if values["kind"] is Kind.HANDLER and not values.get("handler"):
        raise ValueError("`handler` is missing")
    if module := values.pop("module", ""):
        values["names"] = tuple(f"{module}.{name}" for name in values["names"])
    return Entry(**values)


def _value(key: str, value: object) -> Any:
    _require_known("key", key, _KEY_TYPES)
    expected = _KEY_TYPES[key]
    if issubclass(expected, StrEnum):
        _require_known(f"`{key}` value", str(value), list(expected))
        return expected(value)
    if expected is not tuple and isinstance(value, expected):
        return value
    if expected is tuple and isinstance(value, list) and all(isinstance(item, str) for item in value):
        return tuple(value)
    raise ValueError(f"`{key}` must be {_TYPE_NAMES[expected]}, not {value!r}")


def _require_known(what: str, word: str, known: Iterable[str]) -> None:
    if word not in known:
        from difflib import get_close_matches

        hint = "".join(f"; did you mean `{near}`?" for near in get_close_matches(word, known, 1, cutoff=0))
        raise ValueError(f"unknown {what} `{word}`{hint}")
