"""One check, from paths to the findings that the settings and suppressions let through."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from leaklint.config.settings import Configuration
from leaklint.errors import UsageError
from leaklint.findings import Evaluation, Finding, Suppressed
from leaklint.gate.suppressions import Notice, Suppression, misplaced, read_suppressions
from leaklint.rules import UNREADABLE
from leaklint.sources.discovery import discover
from leaklint.sources.source import Source
from leaklint.workspace import Progress, Workspace
from leaklint.workspace.cache import open_cache
from leaklint.workspace.outcome import Item, Outcome


def absolute(path: str | os.PathLike[str]) -> Path:
    """Without `..`, but with symbolic links kept, so that reports name files as the user does."""
    return Path(os.path.normpath(Path(path).absolute()))


def unsaved_path(name: str, text: str) -> Path:
    """A path for text that has none. A notebook's JSON is valid Python too, and would pass as clean."""
    is_notebook = text.lstrip("\ufeff \t\r\n").startswith("{") and '"nbformat"' in text
    return Path.cwd() / (f"{name}.ipynb" if is_notebook else name)


def _incomplete(outcome: Outcome) -> set[Path]:
    """The files that may hold findings which the run did not reach."""
    cut_short = [each for each in outcome.evaluations if any(gap.reason == "limit" for gap in each.gaps)]
    unreadable = [finding for finding in outcome.findings if finding.code == UNREADABLE]
    return {path for each in cut_short for path in each.paths} | {each.location.path for each in unreadable}


@dataclass
class Result:
    files: list[Path]
    findings: list[Finding] = field(default_factory=list)
    errors: list[tuple[Path, str]] = field(default_factory=list)
    """The files on which leaklint itself failed."""
    mistakes: list[Notice] = field(default_factory=list)
    unused: list[Notice] = field(default_factory=list)
    evaluations: list[Evaluation] = field(default_factory=list)
    suppressed: list[Suppressed] = field(default_factory=list)
    accepted: list[Finding] = field(default_factory=list)
    """What `drop_accepted` took out of `findings`."""
    judged: dict[Path, frozenset[str]] = field(default_factory=dict)
    """For each file that was analysed in full, the rules that ran: these have no other findings in it."""


@dataclass
class Checker:
    configuration: Configuration
    overlay: Mapping[Path, Source] = field(default_factory=dict)
    """Text to check in place of what is on disk. Later edits go to the `workspace`."""
    jobs: int | None = None
    cache: bool = True
    progress: Progress | None = None

    @cached_property
    def workspace(self) -> Workspace:
        configuration = self.configuration
        return Workspace(
            lambda path: configuration.of(path).options,
            overlay=self.overlay,
            excluded=configuration.excludes_from_above,
            jobs=self.jobs,
            cache=open_cache() if self.cache and not self.overlay else None,
        )

    def source(self, path: Path) -> Source:
        return self.workspace.project.read(path)

    def find_files(self, paths: Iterable[Path]) -> list[Path]:
        configuration = self.configuration
        kept = []
        for path in paths:
            if path not in self.workspace.project.files.overlay and not os.path.lexists(path):
                raise UsageError(f"{path}: no such file or folder")
            if not (configuration.of(path).force_exclude and configuration.excludes_from_above(path)):
                kept.append(path)
        return discover(kept, configuration.excludes)

    def check(self, files: list[Path]) -> Result:
        """What touches `files`, whatever their history."""
        return self.judge(files, self.workspace.check(files, self.progress))

    def judge(self, files: list[Path], outcome: Outcome) -> Result:
        """Apply the settings and suppressions to what was found."""
        result = Result(files, errors=outcome.errors)
        given = set(files)
        by_file: dict[Path, list[Finding]] = {path: [] for path in files}

        def is_included(item: Item) -> bool:
            path = item.location.path
            return path in given or not self.configuration.excludes_from_above(path)

        result.evaluations = list(filter(is_included, outcome.evaluations))
        for finding in dict.fromkeys(map(self._where_silenced, filter(is_included, outcome.findings))):
            by_file.setdefault(finding.location.path, []).append(finding)
        incomplete = _incomplete(outcome)
        for path, findings in by_file.items():
            codes = self.configuration.of(path).codes_for(path)
            if path in given and not result.errors and path not in incomplete:
                result.judged[path] = codes
            result.findings += self._unsuppressed(path, [f for f in findings if f.code in codes], result)
        result.findings.sort(key=lambda finding: (finding.location.order, finding.code))
        return result

    def drop_accepted(self, result: Result) -> int:
        """Remove from `result` the findings that a baseline records, and count them."""
        # A baseline that no finding needs is still read, so that a wrong name is noticed at once.
        groups: dict[Path | None, list[Finding]] = {
            self.configuration.of(f).baseline: [] for f in result.files
        }
        for finding in result.findings:
            groups.setdefault(self.configuration.of(finding.location.path).baseline, []).append(finding)
        new: set[Finding] = set()
        for baseline, findings in groups.items():
            if baseline:
                from leaklint.gate.baseline import new_findings

                findings = new_findings(baseline, findings, self.source)
            new.update(findings)
        result.accepted = [finding for finding in result.findings if finding not in new]
        result.findings = [finding for finding in result.findings if finding in new]
        return len(result.accepted)

    def stale_records(self, result: Result, searched: list[Path]) -> dict[Path, list[tuple[str, str]]]:
        """For each baseline, the path and code of its records that match nothing in `result`."""
        groups: dict[Path, dict[Path, frozenset[str]]] = {}
        unsaved = self.workspace.project.files.overlay
        for path, codes in result.judged.items():
            # Unsaved text says nothing about the file that the record is for.
            if (baseline := self.configuration.of(path).baseline) and path not in unsaved:
                groups.setdefault(baseline, {})[path] = codes
        # Code that has become unreadable may be the caller through which a leak elsewhere was seen.
        if not groups or any(finding.code == UNREADABLE for finding in result.findings):
            return {}
        from leaklint.gate.baseline import stale_records

        found = [*result.findings, *result.accepted]
        stale = {each: stale_records(each, groups[each], searched, found, self.source) for each in groups}
        return {baseline: records for baseline, records in stale.items() if records}

    def _where_silenced(self, finding: Finding) -> Finding:
        """A comment inside an estimator speaks for every call of it."""
        inner = finding.inner
        if inner and any(each.silences(inner) for each in self._suppressions(inner.location.path)[0]):
            return inner
        return finding

    def _suppressions(self, path: Path) -> tuple[list[Suppression], list[Notice]]:
        if not self.workspace.summaries.summary(path).may_suppress:
            return [], []
        return read_suppressions(self.source(path), self.configuration.of(path).require_suppression_reason)

    def _unsuppressed(self, path: Path, findings: list[Finding], result: Result) -> list[Finding]:
        """The findings that no comment silences. `result` gets the others, and the wrong or idle comments."""
        suppressions, mistakes = self._suppressions(path)
        result.mistakes += mistakes
        # The comment beside a statement knows more about it than one for the whole file.
        nearest_first = sorted(suppressions, key=lambda suppression: suppression.whole_file)
        live = []
        for finding in findings:
            if silencer := next((each for each in nearest_first if each.silences(finding)), None):
                result.suppressed.append(Suppressed(finding, silencer.location, silencer.reason))
            else:
                live.append(finding)
        for idle in (each for each in suppressions if not any(map(each.silences, findings))):
            if target := next(filter(idle.is_meant_for, live), None):
                result.mistakes.append(notice := misplaced(idle, target))
                result.unused.append(notice)
            elif idle.code in result.judged.get(path, ()):
                message = f"the suppression of {idle.code} is no longer needed"
                result.unused.append(Notice(idle.location, message))
        return live
