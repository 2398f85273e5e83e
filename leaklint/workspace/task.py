"""Interpreting one entry point, and noting all that its result depends on."""

from pathlib import Path
from typing import NamedTuple

from leaklint.findings import Analysis
from leaklint.sources.project import Project
from leaklint.sources.source import Source
from leaklint.vocabulary import Entry
from leaklint.workspace import garbage_collection

_LONGEST_ERROR = 300


class Result(NamedTuple):
    analysis: Analysis
    read: set[Path]
    resolved: dict[tuple[str, int, Path], Path | None]
    """Every import that was tried, and the file that it meant, if any."""


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"[:_LONGEST_ERROR]


class Task(NamedTuple):
    project: Project
    codes: frozenset[str]
    models: tuple[Entry, ...]

    def prepare(self) -> None:
        """Import the engine, so that forked workers share it."""
        garbage_collection.import_for_good("leaklint.analysis")

    def __call__(self, entry: Path) -> Result | str:
        """The result, or the description of an internal error."""
        from leaklint.analysis import analyse
        from leaklint.syntax import with_deep_stack

        project = _Recorder(self.project)
        try:
            analysis = with_deep_stack(analyse, project.read(entry), project, self.codes, self.models)
        except Exception as error:
            return describe(error)
        finally:
            garbage_collection.collect()
        return Result(analysis, project.paths_read, project.resolved)


class _Recorder(Project):
    """Shares what a project has memoised, and notes what it is asked."""

    def __init__(self, project: Project) -> None:
        vars(self).update(vars(project))
        self.paths_read: set[Path] = set()
        self.resolved: dict[tuple[str, int, Path], Path | None] = {}

    def read(self, path: Path) -> Source:
        self.paths_read.add(path)
        return super().read(path)

    def resolve(self, module: str, level: int, importer: Path) -> Path | None:
        found = self.resolved[module, level, importer] = super().resolve(module, level, importer)
        return found
