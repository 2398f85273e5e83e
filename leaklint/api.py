"""leaklint from Python. Settings, suppressions and baselines apply just as they do for the command."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path

from leaklint.config.settings import Configuration, Overrides
from leaklint.errors import UsageError
from leaklint.findings import Finding, Location, Note, Severity
from leaklint.gate.checking import Checker, absolute, unsaved_path
from leaklint.reports.text import position
from leaklint.sources.reading import from_text

__all__ = ["AnalysisError", "Finding", "Location", "Note", "Severity", "UsageError", "check", "check_source"]

StrPath = str | os.PathLike[str]
Words = str | Iterable[str] | None


class AnalysisError(RuntimeError):
    """leaklint itself failed on the files in `errors`. `findings` holds what it found in the others."""

    def __init__(self, errors: list[tuple[Path, str]], findings: list[Finding]) -> None:
        super().__init__(errors, findings)
        self.errors, self.findings = errors, findings

    def __str__(self) -> str:
        return "; ".join(f"internal error in {path}: {message}" for path, message in self.errors)


def check(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    select: Words = None,
    extend_select: Words = None,
    ignore: Words = None,
    exclude: Words = None,
    baseline: StrPath | None = None,
    jobs: int | None = 1,
    cache: bool = True,
) -> list[Finding]:
    """Return the findings in files and folders, sorted by position.

    `jobs=None` uses every core. Raises `UsageError` for a missing path or a wrong setting.
    """
    flags = Overrides(
        select=_listed(select),
        extend_select=_listed(extend_select),
        ignore=_listed(ignore),
        exclude=_listed(exclude),
        baseline=None if baseline is None else Path(baseline),
    )
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    checker = Checker(Configuration(flags), jobs=jobs, cache=cache)
    return _findings(checker, checker.find_files(map(absolute, given)))


def check_source(
    text: str,
    filename: StrPath | None = None,
    *,
    select: Words = None,
    extend_select: Words = None,
    ignore: Words = None,
) -> list[Finding]:
    """Return the findings in the text of a script, or the JSON of a notebook.

    `filename` is where the text would be saved, which decides its settings and what it can import.
    """
    path = unsaved_path("<string>", text) if filename is None else absolute(filename)
    flags = Overrides(select=_listed(select), extend_select=_listed(extend_select), ignore=_listed(ignore))
    return _findings(Checker(Configuration(flags), {path: from_text(text, path)}, jobs=1), [path])


def _listed(words: Words) -> list[str] | None:
    if isinstance(words, str):
        return [word.strip() for word in words.split(",")]
    return None if words is None else list(words)


def _findings(checker: Checker, files: list[Path]) -> list[Finding]:
    result = checker.check(files)
    checker.drop_accepted(result)
    for mistake in result.mistakes:
        warnings.warn(f"{position(mistake.location, Path.cwd())}: {mistake.message}", stacklevel=3)
    if result.errors:
        raise AnalysisError(result.errors, result.findings)
    return result.findings
