"""Checks the open documents through the command's gate, and keeps what it learns from edit to edit."""

import os
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from leaklint.config.settings import Configuration, Overrides
from leaklint.editor.documents import Document, Piece
from leaklint.editor.joined_cells import cut_into_cells
from leaklint.errors import UsageError
from leaklint.findings import UNREADABLE, Finding, Holding, Location
from leaklint.gate.checking import Checker, Result
from leaklint.sources.discovery import CODE_SUFFIXES, is_installed
from leaklint.sources.layout import MARKERS
from leaklint.sources.reading import is_notebook
from leaklint.sources.source import Source
from leaklint.workspace import Progress
from leaklint.workspace.outcome import Analyses, touches

_CALLERS_TRIED = 3


@dataclass
class Changes:
    """What has happened since the last check."""

    documents: dict[Path, Document | None] = field(default_factory=dict)
    """None for one that was closed."""
    opened: set[Path] = field(default_factory=set)
    on_disk: set[Path] = field(default_factory=set)
    created: set[Path] = field(default_factory=set)
    """Those of `on_disk` that are new."""
    is_anything_possible: bool = False
    """Any file may have changed, with nobody to say which."""


@dataclass(frozen=True)
class View:
    """All that the editor is shown at one moment."""

    documents: Mapping[Path, Document] = field(default_factory=dict)
    result: Result = field(default_factory=lambda: Result([]))
    closed: Mapping[Path, Source] = field(default_factory=dict)
    """The other files that the result mentions."""
    obstacles: Mapping[Path, str] = field(default_factory=dict)
    """Why a document could not be checked."""
    half_typed: tuple[Finding, ...] = ()
    """The syntax errors that a stand-in hides. They are placed in the editor's text."""


class Session:
    """One thread at a time may use it."""

    def __init__(self, flags: Overrides) -> None:
        self._flags = flags
        self.documents: dict[Path, Document] = {}
        self._start_afresh()
        self._witnesses: dict[Path, set[Path]] = {}
        """For each file that the last survey covered, enough entry points to find again what it showed."""
        self._called_from: dict[Path, frozenset[str]] = {}

    def update(self, changes: Changes) -> bool:
        """Returns whether that can make a difference."""
        touched = set(filter(self._matters, changes.on_disk))
        # A check that was under way may have met a new module, and taken it for one that was always there.
        has_new_module = any(path.suffix == ".py" for path in touched & changes.created)
        if changes.is_anything_possible or has_new_module or any(map(self._rearranges, changes.on_disk)):
            self._start_afresh()
        elif not touched and not changes.documents:
            return False
        for path in touched:
            self.checker.workspace.reload(path)
        for path, document in changes.documents.items():
            if document:
                self._edit(document, None if path in changes.opened else self.documents.get(path))
            elif self.documents.pop(path, None) and path in self.checker.workspace.project.files.overlay:
                self.checker.workspace.reload(path)
        for path in {*touched, *changes.documents} & self.documents.keys():
            self._show_to_workspace(self.documents[path])
        return True

    def glance(self, progress: Progress) -> View:
        """Run only the open files and the witnesses. What the other files call is taken to be as it was."""
        given, obstacles = self._checkable()
        witnesses = {entry for path in given for entry in self._witnesses.get(path, ())}
        analyses = self.checker.workspace.analyse(given, witnesses, progress)
        called = set[str]().union(*(c for at, c in self._called_from.items() if at not in analyses.results))

        def is_trusted(path: Path, uncalled: str | None) -> bool:
            # What a function does when run alone may be disproved by a caller that is yet to be found.
            return uncalled is None or (uncalled not in called and path in self._witnesses)

        outcome = analyses.outcome(
            lambda entry, item: (
                touches(entry, item, given)
                and is_trusted(entry if entry in given else min(item.paths & given), item.assumes_uncalled)
            )
        )
        return self._view(self.checker.judge(sorted(given), outcome), obstacles)

    def survey(self, progress: Progress) -> View:
        """Also run every file that depends on an open one, as the command does."""
        given, obstacles = self._checkable()
        workspace = self.checker.workspace
        dependents = workspace.dependents_of(given, lambda: progress(0, len(given)))
        analyses = workspace.analyse(given, dependents, progress)
        outcome = analyses.outcome(partial(touches, files=given))
        self._witnesses = _witnesses(analyses, given)
        self._called_from = {entry: result.analysis.called for entry, result in analyses.results.items()}
        return self._view(self.checker.judge(sorted(given), outcome), obstacles)

    def holdings(self, name: str, written_at: Location) -> tuple[Path, list[Holding]]:
        """What a variable holds, and the entry point from which that was seen. A real caller knows best."""
        from leaklint.inspection import holdings
        from leaklint.syntax import with_deep_stack

        path, project = written_at.path, self.checker.workspace.project

        def seen_from(entry: Path) -> list[Holding] | None:
            models = self.checker.configuration.of(entry).models
            return with_deep_stack(holdings, project.read(entry), project, models, name, written_at)

        own = seen_from(path)
        if own and not any(each.assumes_uncalled for each in own):
            return path, own
        wanted = (own and own[0].assumes_uncalled) or f"{path}:"
        callers = [
            entry
            for entry, called in sorted(self._called_from.items())
            if entry != path and any(function.startswith(wanted) for function in called)
        ]
        for caller in callers[:_CALLERS_TRIED]:
            if theirs := seen_from(caller):
                return caller, theirs
        return path, own or []

    def _start_afresh(self) -> None:
        # One process: workers would have to be spawned anew for each edit, and would slow the editor down.
        self.checker = Checker(Configuration(self._flags), jobs=1)
        for document in self.documents.values():
            self._show_to_workspace(document)

    def _edit(self, document: Document, earlier: Document | None) -> None:
        path = document.path
        if is_notebook(path) and (whole := document.piece(None)):
            document = Document(path, cut_into_cells(whole, path))
        self.documents[path] = document.following(earlier) if earlier else document

    def _show_to_workspace(self, document: Document) -> None:
        """Text that is as on disk is left to the disk, where the cache knows it."""
        workspace, source = self.checker.workspace, document.source()
        if workspace.project.read(document.path) != source:
            workspace.edit(document.path, source)

    def _matters(self, path: Path) -> bool:
        """A training run may write a JSON file each second, and pip thousands of modules."""
        files = self.checker.workspace.project.files
        if path.suffix in CODE_SUFFIXES:
            return path not in files.overlay and not is_installed(path)
        return files.has_looked_at(path) or path in self._baselines()

    def _rearranges(self, path: Path) -> bool:
        """Whether it decides about other files, or is a folder that went with all in it."""
        if is_installed(path):
            return False
        if path.name in (*MARKERS, ".gitignore") and path.suffix != ".py":
            return True
        known, folder = self.checker.workspace.project.outlines, f"{path}{os.sep}"
        return path.suffix not in CODE_SUFFIXES and any(str(each).startswith(folder) for each in known)

    def _baselines(self) -> Iterator[Path | None]:
        for path in self.documents:
            try:
                yield self.checker.configuration.of(path).baseline
            except UsageError:
                continue

    def _checkable(self) -> tuple[set[Path], dict[Path, str]]:
        """Wrong settings in one project must not silence another's files."""
        given, obstacles = set(), {}
        for path in self.documents:
            try:
                if not is_installed(path) and not self.checker.configuration.excludes_from_above(path):
                    self.checker.drop_accepted(Result([path]))
                    given.add(path)
            except UsageError as error:
                obstacles[path] = str(error)
        return given, obstacles

    def _view(self, result: Result, obstacles: dict[Path, str]) -> View:
        self.checker.drop_accepted(result)
        mentioned = {path for finding in result.findings for path in finding.paths}
        mentioned.update(notice.location.path for notice in (*result.mistakes, *result.unused))
        closed = {path: self.checker.source(path) for path in mentioned - self.documents.keys()}
        obstacles |= {
            path: f"internal error: {error}" for path, error in result.errors if path in result.files
        }
        half_typed = (
            finding
            for path in result.files
            for piece in self.documents[path].pieces
            if piece.stand_in is not None
            for finding in self._syntax_errors(self.documents[path], piece)
        )
        return View(dict(self.documents), result, closed, obstacles, tuple(half_typed))

    def _syntax_errors(self, document: Document, piece: Piece) -> list[Finding]:
        """The command leaves alone a file that trains nothing, and so does this."""
        from leaklint.syntax import parse

        path = document.path
        settings = self.checker.configuration.of(path)
        may_train = self.checker.workspace.summaries.definitions(path, settings.options).has_words
        if UNREADABLE in settings.codes_for(path) and (may_train or path in self._called_from):
            return [problem.finding() for problem in parse(document.typed(piece)).problems]
        return []


def _witnesses(analyses: Analyses, given: Set[Path]) -> dict[Path, set[Path]]:
    """For each open file, one entry point for each finding that touches it, and for each verdict in it."""
    first: dict[Path, dict[object, Path]] = {path: {} for path in given}
    for entry, item in sorted(analyses.items(), key=lambda pair: (pair[0] not in given, pair[0])):
        if isinstance(item, Finding):
            for path in item.paths & given:
                first[path].setdefault((item.code, item.statement), entry)
        elif item.location.path in given:
            first[item.location.path].setdefault((item.location, item.verdict), entry)
    return {path: set(entries.values()) for path, entries in first.items()}
