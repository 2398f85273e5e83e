"""What can be told about a file without parsing it."""

import string
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from leaklint.findings import Finding
from leaklint.sources.files import Overlay
from leaklint.sources.imports import Outline, python_in
from leaklint.sources.project import Project
from leaklint.sources.source import Source
from leaklint.workspace.cache import Cache
from leaklint.workspace.options import Options
from leaklint.workspace.task import describe

T = TypeVar("T")

_LETTERS = (string.ascii_letters + string.digits + "_").encode()
_SPACE_BETWEEN_WORDS = bytes(byte if byte in _LETTERS or byte > 127 else ord(" ") for byte in range(256))


class Summary(NamedTuple):
    outline: Outline
    trains: bool
    """It has one of the words without which there is no leak."""
    size: int
    """Characters of code."""
    may_suppress: bool
    """It has a word that starts a suppression."""
    problems: tuple[Finding, ...]
    """What could not even be read."""


class _Vocabulary(NamedTuple):
    training_words: frozenset[str]
    libraries: frozenset[str]


Readings = dict[Path, tuple[Source, Summary]]


class Summaries:
    """Summarises each file once, and takes the summary from the cache while the file stays the same."""

    def __init__(self, overlay: Overlay, store: Cache | None) -> None:
        self.cache = store
        self.errors: dict[Path, str] = {}
        self._known: dict[Path, dict[str, Any]] = {}
        self._vocabulary = cache(self._recalled_vocabulary)
        built_in = self._vocabulary(Options(frozenset()))
        self._words = built_in.training_words
        self.project = Project(overlay, built_in.libraries)

    def summary(self, path: Path) -> Summary:
        empty = Summary(Outline((), ()), trains=False, size=0, may_suppress=False, problems=())
        summary = self._recalled(path, "summary", empty, self._summarised)
        self.project.outlines[path] = summary.outline
        return summary

    def may_train(self, path: Path, options: Options) -> bool:
        """A module that cannot be read may, so that its importers do not pass as clean."""
        summary = self.summary(path)
        if summary.trains or (summary.problems and path.suffix == ".py"):
            return True
        if not options.models or not (declared := self._vocabulary(options).training_words - self._words):
            return False
        question = f"has any of {sorted(declared)}"
        return self._recalled(path, question, False, lambda source: _has_any(declared, python_in(source)))

    def imported_by(self, path: Path) -> set[Path]:
        self.summary(path)  # spares the project reading the file for its outline
        return self.project.imported_by(path)

    def forget(self, path: Path) -> None:
        self._known.pop(path, None)
        self.errors.pop(path, None)

    def share(self, other: "Summaries", apart_from: Iterable[Path]) -> None:
        """Take over what is known of the files that are the same in both projects."""
        self._known |= {path: dict(other._known[path]) for path in other._known.keys() - apart_from}

    def read_all(self, paths: Iterable[Path]) -> Readings:
        """In a form that another process can take up."""
        summaries = {path: self.summary(path) for path in paths}
        return {path: (self.project.read(path), summaries[path]) for path in summaries.keys() - self.errors}

    def take_up(self, readings: Readings) -> None:
        for path, (source, summary) in readings.items():
            self.project.files.read_ahead[path] = source
            self._known[path] = {"summary": summary}

    def _recalled(self, path: Path, question: str, on_error: T, answer: Callable[[Source], T]) -> T:
        known: dict[str, T] = self._known.setdefault(path, {})
        if question not in known:
            try:
                known[question] = self._cached(path, question, type(on_error), answer)
            except Exception as error:
                self.errors[path] = describe(error)
                known[question] = on_error
        return known[question]

    def _cached(self, path: Path, question: str, kind: type[T], answer: Callable[[Source], T]) -> T:
        files = self.project.files
        if self.cache is None or (digest := files.digest(path)) is None:
            return answer(files.source(path))
        key = question, str(path), digest
        if (value := self.cache.get(kind, *key)) is None:
            value = answer(files.source(path))
            if files.has_digest_of(path, files.stamp(path)):
                self.cache.put(value, *key)
        return value

    def _summarised(self, source: Source) -> Summary:
        code = python_in(source)
        text = "".join([cell.text for cell in source.cells]).lower()
        return Summary(
            self.project.outline(source.path),
            trains=_has_any(self._words, code),
            size=len(code),
            may_suppress="leaklint" in text or "noqa" in text,
            problems=tuple(problem.finding() for problem in source.problems),
        )

    def _recalled_vocabulary(self, options: Options) -> _Vocabulary:
        """Loading the tables would dominate a small run."""
        key = "vocabulary", repr(options.models)
        if self.cache and (vocabulary := self.cache.get(_Vocabulary, *key)):
            return vocabulary
        from leaklint.libraries import catalogue, tables

        libraries = frozenset(
            name.partition(".")[0] for entry in tables.tables().models for name in entry.names
        )
        vocabulary = _Vocabulary(catalogue.training_words(options.models), libraries)
        if self.cache:
            self.cache.put(vocabulary, *key)
        return vocabulary


def _has_any(words: frozenset[str], code: str) -> bool:
    # Several times as fast as a regular expression.
    spaced = code.encode(errors="replace").translate(_SPACE_BETWEEN_WORDS)
    return not words.isdisjoint(spaced.decode().split())
