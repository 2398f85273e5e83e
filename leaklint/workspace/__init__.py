"""From files to findings: what to analyse, in which process, and what is known already."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from leaklint.findings import UNREADABLE, Analysis, Finding, merge
from leaklint.sources.project import Project
from leaklint.sources.source import Source
from leaklint.vocabulary import Entry
from leaklint.workspace import garbage_collection
from leaklint.workspace.cache import open_cache
from leaklint.workspace.entry_points import EntryPoints
from leaklint.workspace.importers import with_importers
from leaklint.workspace.result_cache import ResultCache
from leaklint.workspace.scheduling import interpreted, read_while_importing
from leaklint.workspace.summaries import Summaries
from leaklint.workspace.task import Task


class Outcome(NamedTuple):
    findings: list[Finding]
    errors: list[tuple[Path, str]]
    """Internal errors, each with the file whose findings it cost."""
    project: Project
    may_suppress: set[Path]
    """Of the given files and those with findings, the only ones that can hold suppressions."""


def run(
    files: Iterable[Path],
    codes: frozenset[str],
    models: tuple[Entry, ...] = (),
    *,
    jobs: int | None = None,
    cache: bool = True,
    overlay: Mapping[Path, Source] | None = None,
    progress: Callable[[int, int], None] | None = None,
    excluded: Callable[[Path], bool] = lambda _: False,
    skip: bool = True,
) -> Outcome:
    """Find the leaks whose location or trace touches `files`.

    The files that import them are run too, unless `excluded`. `overlay` holds unsaved text, and turns
    the cache off. `skip=False` also interprets the files that cannot train, to show that they add nothing.
    """
    given = frozenset(files)
    store = open_cache() if cache and not overlay else None
    with garbage_collection.deferred():
        summaries = Summaries(models, overlay or {}, store)
        task = Task(summaries.project, codes, models)
        read_while_importing(given, summaries, task, jobs)
        candidates = with_importers(given, summaries, excluded)
        plan = EntryPoints(given, candidates, summaries)
        entries = plan.entries if skip else candidates
        analyses, errors = _analysed(entries, task, plan, summaries, jobs, progress)
    if store:
        store.tidy()

    def is_wanted(finding: Finding) -> bool:
        if finding.code == UNREADABLE and finding.location.path not in plan.entries:
            return False
        return not given.isdisjoint(finding.paths)

    # Before merging: of two entry points that reach one leak, only one may be among the given files.
    wanted = [each._replace(findings=tuple(filter(is_wanted, each.findings))) for each in analyses]
    if UNREADABLE in codes:
        wanted += [Analysis(summaries.summary(path).problems) for path in given]
    errors |= {
        path: error for path, error in summaries.errors.items() if path in given or path in plan.entries
    }
    findings = merge(wanted)
    concerned = given.union(finding.location.path for finding in findings)
    may_suppress = {path for path in concerned if summaries.summary(path).may_suppress}
    return Outcome(findings, sorted(errors.items()), summaries.project, may_suppress)


def _analysed(
    entries: set[Path],
    task: Task,
    plan: EntryPoints,
    summaries: Summaries,
    jobs: int | None,
    progress: Callable[[int, int], None] | None,
) -> tuple[list[Analysis], dict[Path, str]]:
    results = summaries.cache and ResultCache(
        summaries.cache, summaries, repr((sorted(task.codes), task.models))
    )
    analyses = {entry: known for entry in entries if results and (known := results.recall(entry))}
    errors: dict[Path, str] = {}
    batches = plan.batches(entries.difference(analyses))
    with closing(interpreted(task, batches, jobs)) as arrivals:
        for entry, result in arrivals:
            if isinstance(result, str):
                errors[entry] = result
            else:
                analyses[entry] = result.analysis
                if results:
                    results.keep(entry, result)
            if progress:
                progress(len(analyses) + len(errors), len(entries))
    return [analyses[entry] for entry in sorted(analyses)], errors
