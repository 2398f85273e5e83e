"""leaklint from Python. Settings, suppressions and baselines apply just as they do for the command."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict, Unpack

from leaklint.config.settings import Configuration, Overrides
from leaklint.errors import UsageError
from leaklint.findings import Evaluation, Finding, Gap, Location, Note, Severity, Suppressed, Verdict
from leaklint.gate.changes import check_named
from leaklint.gate.checking import Checker, Result, absolute, unsaved_path
from leaklint.process import trusted_imports
from leaklint.reports import Report, render
from leaklint.reports.text import position
from leaklint.sources.reading import from_text

__all__ = [
    "AnalysisError",
    "Audit",
    "Evaluation",
    "Finding",
    "Gap",
    "Location",
    "Note",
    "Severity",
    "Suppressed",
    "UsageError",
    "Verdict",
    "audit",
    "audit_source",
    "check",
    "check_source",
]

StrPath = str | os.PathLike[str]
Words = str | Iterable[str] | None


class AnalysisError(RuntimeError):
    """leaklint itself failed on the files in `errors`. `findings` holds what it found in the others."""

    def __init__(self, errors: list[tuple[Path, str]], findings: list[Finding]) -> None:
        super().__init__(errors, findings)
        self.errors, self.findings = errors, findings

    def __str__(self) -> str:
        return "; ".join(f"internal error in {path}: {message}" for path, message in self.errors)


class Audit:
    """All that a run found. It prints as `leaklint --audit` does, and a notebook shows it as Markdown."""

    def __init__(self, result: Result) -> None:
        self.findings: list[Finding] = result.findings
        self.evaluations: list[Evaluation] = result.evaluations
        self.suppressed: list[Suppressed] = result.suppressed
        self._report = Report.of(result, audit=True)

    @trusted_imports
    def render(self, format: str = "full") -> str:
        """Return the report in any format that `--format` takes."""
        return render(format, self._report)

    def __repr__(self) -> str:
        return self.render().rstrip()

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


class _RuleOptions(TypedDict, total=False):
    select: Words
    extend_select: Words
    ignore: Words
    strict: bool | None


class _RunOptions(_RuleOptions, total=False):
    exclude: Words
    baseline: StrPath | None
    jobs: int | None
    cache: bool


def check(paths: StrPath | Iterable[StrPath] = ".", **options: Unpack[_RunOptions]) -> list[Finding]:
    """Return the findings in files and folders, sorted by position.

    The options are `select`, `extend_select`, `ignore`, `strict`, `exclude`, `baseline`, `jobs` and `cache`.
    `jobs=None` uses every core. Raises `UsageError` for a missing path or a wrong setting.
    """
    return _check_paths(paths, **options).findings


def audit(paths: StrPath | Iterable[StrPath] = ".", **options: Unpack[_RunOptions]) -> Audit:
    """Like `check`, but also return each evaluation with its verdict."""
    return Audit(_check_paths(paths, **options))


def check_source(
    text: str, filename: StrPath | None = None, **options: Unpack[_RuleOptions]
) -> list[Finding]:
    """Return the findings in the text of a script, or the JSON of a notebook.

    `filename` is where the text would be saved, which decides its settings and what it can import.
    The options are `select`, `extend_select`, `ignore` and `strict`.
    """
    return _check_text(text, filename, **options).findings


def audit_source(text: str, filename: StrPath | None = None, **options: Unpack[_RuleOptions]) -> Audit:
    """Like `check_source`, but also return each evaluation with its verdict."""
    return Audit(_check_text(text, filename, **options))


@trusted_imports
def _check_paths(
    paths: StrPath | Iterable[StrPath],
    *,
    select: Words = None,
    extend_select: Words = None,
    ignore: Words = None,
    strict: bool | None = None,
    exclude: Words = None,
    baseline: StrPath | None = None,
    jobs: int | None = 1,
    cache: bool = True,
) -> Result:
    flags = Overrides(
        select=_listed(select),
        extend_select=_listed(extend_select),
        ignore=_listed(ignore),
        strict=strict,
        exclude=_listed(exclude),
        baseline=None if baseline is None else Path(baseline),
    )
    given = list(map(absolute, [paths] if isinstance(paths, str | os.PathLike) else paths))
    checker = Checker(Configuration(flags), jobs=jobs, cache=cache)
    return _concluded(checker, check_named(checker, given, checker.find_files(given)))


@trusted_imports
def _check_text(
    text: str,
    filename: StrPath | None,
    *,
    select: Words = None,
    extend_select: Words = None,
    ignore: Words = None,
    strict: bool | None = None,
) -> Result:
    path = unsaved_path("<string>", text) if filename is None else absolute(filename)
    flags = Overrides(
        select=_listed(select), extend_select=_listed(extend_select), ignore=_listed(ignore), strict=strict
    )
    checker = Checker(Configuration(flags), {path: from_text(text, path)}, jobs=1)
    result = checker.check([path]) if filename is None else check_named(checker, [path], [path])
    return _concluded(checker, result)


def _listed(words: Words) -> list[str] | None:
    if isinstance(words, str):
        return [word.strip() for word in words.split(",")]
    return None if words is None else list(words)


def _concluded(checker: Checker, result: Result) -> Result:
    checker.drop_accepted(result)
    for mistake in result.mistakes:
        warnings.warn(f"{position(mistake.location, Path.cwd())}: {mistake.message}", stacklevel=5)
    if result.errors:
        raise AnalysisError(result.errors, result.findings)
    return result
