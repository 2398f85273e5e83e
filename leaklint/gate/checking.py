"""One check, from paths to the findings that the settings and suppressions let through."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from leaklint.config.settings import Configuration, Settings
from leaklint.errors import UsageError
from leaklint.findings import Analysis, Finding, merge
from leaklint.gate.suppressions import Notice, read_suppressions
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
            silenced = self._suppress(path, findings, result, judged=codes if path in given else frozenset())
            result.findings += [f for f in findings if f.code in codes and f not in silenced]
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
        accepted = len(result.findings) - len(new)
        result.findings = [finding for finding in result.findings if finding in new]
        return accepted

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

    def _suppress(
        self, path: Path, findings: Sequence[Finding], result: Result, judged: frozenset[str]
    ) -> set[Finding]:
        """The findings that comments silence. Notes wrong comments, and idle ones for `judged` rules."""
        if path not in result.may_suppress:
            return set()
        suppressions, mistakes = read_suppressions(self.source(path))
        result.mistakes += mistakes
        # In code that was not fully analysed, a suppression may still be needed.
        analysed = not result.errors and all(finding.code != UNREADABLE for finding in findings)
        silenced: set[Finding] = set()
        for suppression in suppressions:
            if matched := set(filter(suppression.silences, findings)):
                silenced |= matched
            elif analysed and suppression.code in judged:
                message = f"the suppression of {suppression.code} is no longer needed"
                result.unused.append(Notice(suppression.location, message))
        return silenced
