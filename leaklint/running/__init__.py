"""From files to findings: what to analyse, in which process, and what is known already."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from leaklint.findings import Analysis, Finding, merge
from leaklint.libraries.vocabulary import Entry
from leaklint.sources.project import Project
from leaklint.sources.source import Source


class Outcome(NamedTuple):
    findings: list[Finding]
    errors: list[tuple[Path, str]]
    project: Project


def run(
    files: list[Path],
    codes: frozenset[str],
    models: tuple[Entry, ...] = (),
    *,
    jobs: int | None = None,
    cache: bool = True,
    overlay: Mapping[Path, Source] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Outcome:
    from leaklint.analysis import analyse
    from leaklint.syntax import with_deep_stack

    project = Project(overlay)
    analyses: list[Analysis] = []
    errors = []
    for done, path in enumerate(files, 1):
        try:
            analyses.append(with_deep_stack(analyse, project.read(path), project, codes, models))
        except Exception as error:
            errors.append((path, f"{type(error).__name__}: {error}"))
        if progress:
            progress(done, len(files))
    return Outcome([f for f in merge(analyses) if not f.paths.isdisjoint(files)], errors, project)
