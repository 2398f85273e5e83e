"""One check, from paths to the findings that the settings and suppressions let through."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from leaklint.config.settings import Configuration, Settings
from leaklint.errors import UsageError
from leaklint.findings import Analysis, Evaluation, Finding, Suppressed, merge
from leaklint.gate.suppressions import Notice, misplaced, read_suppressions
from leaklint.rules import UNREADABLE
from leaklint.sources.discovery import discover
from leaklint.sources.reading import read
from leaklint.sources.source import Source
from leaklint.workspace import run


def absolute(path: str | os.PathLike[str]) -> Path:
    """Without `..`, but with symbolic links kept, so that reports name files as the user does."""
    return Path(os.path.normpath(Path(path).absolute()))


def unsaved_path(name: str, text: str) -> Path:
    """A path for text that has none. A notebook's JSON is valid Python too, and would pass as clean."""
    is_notebook = text.lstrip("\ufeff \t\r\n").startswith("{") and '"nbformat"' in text
    return Path.cwd() / (f"{name}.ipynb" if is_notebook else name)


@dataclass
class Result:
    files: list[Path]
    findings: list[Finding] = field(default_factory=list)
    errors: list[tuple[Path, str]] = field(default_factory=list)
    """The files on which leaklint itself failed."""
    mistakes: list[Notice] = field(default_factory=list)
    unused: list[Notice] = field(default_factory=list)
    may_suppress: set[Path] = field(default_factory=set)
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
    """Text to check in place of what is on disk."""
    jobs: int | None = None
    cache: bool = True
    progress: Callable[[int, int], None] | None = None

    def source(self, path: Path) -> Source:
        return self.overlay.get(path) or read(path)

    def find_files(self, paths: Iterable[Path]) -> list[Path]:
        configuration = self.configuration
        kept = []
        for path in paths:
            if path not in self.overlay and not os.path.lexists(path):
                raise UsageError(f"{path}: no such file or folder")
            if not (configuration.of(path).force_exclude and configuration.excludes_from_above(path)):
                kept.append(path)
        return discover(kept, configuration.excludes)

    def check(self, files: list[Path]) -> Result:
        result = Result(files)
        given = set(files)
        by_file: dict[Path, list[Finding]] = {path: [] for path in files}
        for finding in self._analyse(result):
            path = finding.location.path
            if path in given or not self.configuration.excludes_from_above(path):
                by_file.setdefault(path, []).append(finding)
        for path, findings in by_file.items():
            codes = self.configuration.of(path).codes_for(path)
            if path in given and not result.errors and all(f.code != UNREADABLE for f in findings):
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
        for path, codes in result.judged.items():
            # Unsaved text says nothing about the file that the record is for.
            if (baseline := self.configuration.of(path).baseline) and path not in self.overlay:
                groups.setdefault(baseline, {})[path] = codes
        # Code that has become unreadable may be the caller through which a leak elsewhere was seen.
        if not groups or any(finding.code == UNREADABLE for finding in result.findings):
            return {}
        from leaklint.gate.baseline import stale_records

        found = [*result.findings, *result.accepted]
        stale = {each: stale_records(each, groups[each], searched, found, self.source) for each in groups}
        return {baseline: records for baseline, records in stale.items() if records}

    def _analyse(self, result: Result) -> list[Finding]:
        """Run each group of files that share their settings."""
        groups: dict[int, tuple[Settings, list[Path]]] = {}
        for path in result.files:
            settings = self.configuration.of(path)
            groups.setdefault(id(settings), (settings, []))[1].append(path)
        analyses = []
        for settings, files in groups.values():
            outcome = run(
                files,
                settings.codes,
                settings.models,
                jobs=self.jobs,
                cache=self.cache,
                overlay=self.overlay,
                progress=self.progress,
                excluded=self.configuration.excludes_from_above,
            )
            analyses.append(Analysis(tuple(outcome.findings)))
            result.errors += outcome.errors
            result.may_suppress |= outcome.may_suppress
        return merge(analyses)

    def _unsuppressed(self, path: Path, findings: list[Finding], result: Result) -> list[Finding]:
        """The findings that no comment silences. `result` gets the others, and the wrong or idle comments."""
        if path not in result.may_suppress:
            return findings
        needs_reason = self.configuration.of(path).require_suppression_reason
        suppressions, mistakes = read_suppressions(self.source(path), needs_reason)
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
