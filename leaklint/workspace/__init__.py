"""From files to findings: what to analyse, in which process, and what is known already."""

from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import closing
from pathlib import Path

from leaklint.findings import UNREADABLE, Analysis
from leaklint.sources.discovery import CODE_SUFFIXES
from leaklint.sources.files import Overlay
from leaklint.sources.source import Source
from leaklint.workspace import garbage_collection
from leaklint.workspace.cache import Cache
from leaklint.workspace.dependents import Dependents
from leaklint.workspace.entry_points import EntryPoints
from leaklint.workspace.options import Options
from leaklint.workspace.outcome import Analyses, Outcome, touches
from leaklint.workspace.result_cache import ResultCache
from leaklint.workspace.scheduling import interpreted, read_while_importing
from leaklint.workspace.summaries import Summaries
from leaklint.workspace.task import Dependencies, Result, Task

Progress = Callable[[int, int], None]
"""Hears, after each entry point, how many of how many are done.

It cancels the work by raising. What was finished stays known, and the workspace can be asked again.
"""


class Workspace:
    """A view of the user's files that lasts. It looks at each once, until it is told of a change.

    `options` gives the settings of each file. An `excluded` file is read, but is an entry point only if it
    is asked for. One thread at a time may use a workspace.
    """

    def __init__(
        self,
        options: Callable[[Path], Options],
        *,
        overlay: Overlay | None = None,
        excluded: Callable[[Path], bool] = lambda _: False,
        jobs: int | None = None,
        cache: Cache | None = None,
    ) -> None:
        self._options, self._excluded, self._jobs, self._cache = options, excluded, jobs, cache
        self.summaries = Summaries(overlay or {}, cache)
        self.project = self.summaries.project
        self.dependents = Dependents(self.summaries)
        self._results = ResultCache(cache, self.project)

    def edit(self, path: Path, unsaved: Source | bytes) -> None:
        """Use this in place of the file, until `reload`. What rests on a `Source` stays off the disk."""
        self.project.files.overlay[path] = unsaved
        self._forget(path)

    def reload(self, path: Path) -> None:
        """Take a file from the disk again: it was saved, changed, created or deleted, or closed unsaved."""
        self.project.files.overlay.pop(path, None)
        self._forget(path)

    def with_contents(self, other: Mapping[Path, bytes | None]) -> "Workspace":
        """A second view, in which these files differ or are missing. It redoes only what depends on them."""
        overlay = {**self.project.files.overlay, **other}
        view = Workspace(
            self._options, overlay=overlay, excluded=self._excluded, jobs=self._jobs, cache=self._cache
        )
        view.summaries.share(self.summaries, apart_from=other)
        view.dependents.share(self.dependents)
        view._results.share(self._results, apart_from=other.keys())
        return view

    def check(self, files: Iterable[Path], progress: Progress | None = None, *, skip: bool = True) -> Outcome:
        """What touches `files`, be it found from them or from the files that depend on them."""
        given = frozenset(files)
        analyses = self.analyse(given, self.dependents_of(given), progress, skip=skip)
        return analyses.outcome(lambda entry, item: touches(entry, item, given))

    def dependents_of(self, files: Set[Path], checkpoint: Callable[[], None] = lambda: None) -> set[Path]:
        """`checkpoint` is called often, and may cancel the search by raising. What was read stays known."""
        usual, self.summaries.checkpoint = self.summaries.checkpoint, checkpoint
        try:
            with garbage_collection.deferred():
                read_while_importing(files, self.summaries, self._jobs)
                return self.dependents.of(files)
        finally:
            self.summaries.checkpoint = usual

    def analyse(
        self, given: Set[Path], others: Set[Path], progress: Progress | None = None, *, skip: bool = True
    ) -> Analyses:
        """Run the `given` files, and the `others` that are code and not excluded, where they can have a leak.

        `skip=False` also runs the files and functions that cannot evaluate, to show that they add nothing.
        """
        with garbage_collection.deferred():
            candidates = {*given, *filter(self.may_run, others - given)}
            plan = EntryPoints(given, candidates, self.summaries, self._options, skip=skip)
            results, errors = self._analysed(plan.entries if skip else candidates, plan, progress)
            for path in results.keys() - plan.entries:
                analysis, dependencies = results[path]
                leaks = tuple(finding for finding in analysis.findings if finding.code != UNREADABLE)
                results[path] = Result(analysis._replace(findings=leaks), dependencies)
            for path in given - plan.entries:
                if (problems := self.summaries.summary(path).problems) and UNREADABLE in self._options(
                    path
                ).codes:
                    results[path] = Result(Analysis(problems), Dependencies({}, {}, {}))
        errors |= {
            path: error
            for path, error in self.summaries.errors.items()
            if path in given or path in plan.entries
        }
        return Analyses(results, errors)

    def may_run(self, path: Path) -> bool:
        is_code = path.suffix.lower() in CODE_SUFFIXES
        return is_code and self.project.files.exists(path) and not self._excluded(path)

    def _analysed(self, entries: Set[Path], plan: EntryPoints, progress: Progress | None) -> Analyses:
        options = {entry: plan.options(entry) for entry in entries}
        results = {
            entry: known
            for entry in entries
            if (known := self._results.recall(entry, options[entry], plan.graph.standing))
        }
        errors: dict[Path, str] = {}
        batches = plan.batches(entries - results.keys())
        with closing(
            interpreted(Task(self.project, options, plan.graph.standing, {}), batches, self._jobs)
        ) as arrivals:
            for entry, result in arrivals:
                if isinstance(result, str):
                    errors[entry] = result
                else:
                    results[entry] = result
                    self._results.keep(entry, options[entry], result)
                if progress:
                    progress(len(results) + len(errors), len(entries))
        if self._cache:
            self._cache.tidy()
        return Analyses(results, errors)

    def _forget(self, path: Path) -> None:
        self.summaries.forget(path)
        imports_too = self.project.forget(path)
        # Any edit may make a script the writer of a file.
        self._results.forget({path}, imports_too=True)
        if imports_too:
            self.dependents = Dependents(self.summaries)
        else:
            self.dependents.forget(path)
