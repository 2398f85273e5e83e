"""What can be told about a file without parsing it."""

import string
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from leaklint.findings import Finding
from leaklint.sources.imports import Outline, python_in
from leaklint.sources.project import Project
from leaklint.sources.source import Source
from leaklint.vocabulary import Entry
from leaklint.workspace import records
from leaklint.workspace.cache import Cache
from leaklint.workspace.file_versions import FileVersions
from leaklint.workspace.task import describe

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


Readings = dict[Path, tuple[Source, Summary]]


class Summaries:
    """Summarises each file once, and takes the summary from the cache while the file stays the same."""

    def __init__(
        self, models: tuple[Entry, ...], overlay: Mapping[Path, Source], cache: Cache | None
    ) -> None:
        self.cache = cache
        self.versions = FileVersions()
        self.errors: dict[Path, str] = {}
        self._models = repr(models)
        self._summaries: dict[Path, Summary] = {}
        words, libraries = self._vocabulary(models)
        self._words = frozenset(word.encode() for word in words)
        self.project = Project(overlay, frozenset(libraries))

    def summary(self, path: Path) -> Summary:
        if path not in self._summaries:
            try:
                summary = self._recalled(path)
            except Exception as error:
                self.errors[path] = describe(error)
                summary = Summary(Outline((), ()), trains=False, size=0, may_suppress=False, problems=())
            self._summaries[path] = summary
            self.project.outlines[path] = summary.outline
        return self._summaries[path]

    def read_all(self, paths: Iterable[Path]) -> Readings:
        """In a form that another process can take up."""
        summaries = {path: self.summary(path) for path in paths}
        return {path: (self.project.read(path), summaries[path]) for path in summaries.keys() - self.errors}

    def take_up(self, readings: Readings) -> None:
        for path, (source, summary) in readings.items():
            self.project.read_ahead[path] = source
            self.project.outlines[path] = summary.outline
            self._summaries[path] = summary

    def imported_by(self, path: Path) -> set[Path]:
        self.summary(path)  # spares the project reading the file for its outline
        return self.project.imported_by(path)

    def _recalled(self, path: Path) -> Summary:
        if self.cache is None or (digest := self.versions.digest(path)) is None:
            return self._summarised(path)
        key = "summary", self._models, str(path), digest
        if record := self.cache.get(*key):
            outline, trains, size, may_suppress, problems = record
            return Summary(
                records.to_outline(outline), trains, size, may_suppress, records.to_findings(problems)
            )
        summary = self._summarised(path)
        if self.versions.is_unchanged(path):
            self.cache.put([*summary[:-1], records.from_findings(summary.problems)], *key)
        return summary

    def _summarised(self, path: Path) -> Summary:
        source = self.project.read(path)
        code = python_in(source)
        text = "".join([cell.text for cell in source.cells]).lower()
        return Summary(
            self.project.outline(path),
            trains=not self._words.isdisjoint(_words_of(code)),
            size=len(code),
            may_suppress="leaklint" in text or "noqa" in text,
            problems=tuple(problem.finding() for problem in source.problems),
        )

    def _vocabulary(self, models: tuple[Entry, ...]) -> list[list[str]]:
        """The training words and the libraries' names. Loading the tables would dominate a small run."""
        vocabulary: list[list[str]] | None = self.cache.get("words", self._models) if self.cache else None
        if vocabulary is None:
            from leaklint.libraries import catalogue

            libraries = {name.partition(".")[0] for entry in catalogue.entries() for name in entry.names}
            vocabulary = [sorted(catalogue.training_words(models)), sorted(libraries)]
            if self.cache:
                self.cache.put(vocabulary, "words", self._models)
        return vocabulary


def _words_of(code: str) -> list[bytes]:
    # Several times as fast as a regular expression.
    return code.encode(errors="replace").translate(_SPACE_BETWEEN_WORDS).split()
