"""Keeping the result of an entry point for as long as all that it depended on stays the same."""

from collections.abc import Set
from pathlib import Path

import msgspec

from leaklint.findings import Analysis
from leaklint.sources.project import Project, Question, Standing
from leaklint.workspace.cache import Cache
from leaklint.workspace.options import Options
from leaklint.workspace.task import Dependencies, Result, Standings

_RECORDS_KEPT = 3
"""For one text of an entry point: its modules as they are, as they just were, and as last committed."""


class _Record(msgspec.Struct, array_like=True):
    digests: list[tuple[Path, str | None]]
    imports: list[tuple[str, int, Path, Path | None]]
    standings: list[tuple[Path, str, int]]
    answers: list[tuple[Question, tuple[Path, ...]]]
    analysis: Analysis


class ResultCache:
    """In memory, a result lasts until `forget` names a file that it depends on. On disk, digests decide."""

    def __init__(self, store: Cache | None, project: Project) -> None:
        self._store = store
        self._project = project
        self._known: dict[Path, tuple[Options, Result]] = {}
        self._in_doubt: set[Path] = set()
        """Known results whose imports may now mean other files."""

    def forget(self, changed: Set[Path], *, imports_too: bool) -> None:
        self._known = {
            entry: (options, result)
            for entry, (options, result) in self._known.items()
            if result.dependencies.files.keys().isdisjoint(changed)
        }
        if imports_too:
            self._in_doubt = set(self._known)

    def share(self, other: "ResultCache", apart_from: Set[Path]) -> None:
        """Take over the results that hold in both projects, which differ in the files named."""
        self._known = other._known
        self.forget(apart_from, imports_too=True)

    def recall(self, entry: Path, options: Options, standing: Standings) -> Result | None:
        if entry in self._in_doubt:
            self._in_doubt.remove(entry)
            if entry in self._known and not self._known[entry][1].dependencies.are_resolved_alike(
                self._project
            ):
                del self._known[entry]
        known_for, known = self._known.get(entry, (None, None))
        if known and known_for == options and known.dependencies.stand_alike(standing):
            return known
        for record in self._records(entry, options):
            if (result := self._if_valid(record)) and result.dependencies.stand_alike(standing):
                self._known[entry] = options, result
                return result
        return None

    def keep(self, entry: Path, options: Options, result: Result) -> None:
        self._known[entry] = options, result
        files, dependencies = self._project.files, result.dependencies
        read, imports = dependencies.files, dependencies.imports
        if self._store and all(files.has_digest_of(path, stamp) for path, stamp in read.items()):
            record = _Record(
                [(path, files.digest(path)) for path in read],
                [(*statement, meant) for statement, meant in imports.items()],
                [(*definition, answer) for definition, answer in dependencies.standings.items()],
                list(dependencies.answers.items()),
                result.analysis,
            )
            records = [record, *self._records(entry, options)]
            self._store.put(records[:_RECORDS_KEPT], *self._key(entry, options))

    def _records(self, entry: Path, options: Options) -> list[_Record]:
        return (self._store and self._store.get(list[_Record], *self._key(entry, options))) or []

    def _if_valid(self, record: _Record) -> Result | None:
        files = self._project.files
        if any(files.digest(path) != digest for path, digest in record.digests):
            return None
        dependencies = Dependencies(
            {path: files.stamp(path) for path, _ in record.digests},
            {(module, level, importer): meant for module, level, importer, meant in record.imports},
            dict(record.answers),
            standings={(path, name): Standing(answer) for path, name, answer in record.standings},
        )
        return (
            Result(record.analysis, dependencies) if dependencies.are_resolved_alike(self._project) else None
        )

    def _key(self, entry: Path, options: Options) -> tuple[str, ...]:
        return "result", options.key, str(entry), str(self._project.files.digest(entry))
