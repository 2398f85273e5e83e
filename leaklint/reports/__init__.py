"""A run as text. Each format is a module with `render(report)`, imported only when it is asked for."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from leaklint.findings import Evaluation, Finding, Suppressed

if TYPE_CHECKING:
    from leaklint.gate.checking import Result

FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab", "markdown")
FINDINGS_ONLY = ("sarif", "github", "gitlab")
"""The formats that have no place for an evaluation."""


class Report(NamedTuple):
    findings: Sequence[Finding]
    files_checked: int
    cwd: Path
    """Paths are shown relative to this folder."""
    colour: bool = False
    errors: Sequence[tuple[Path, str]] = ()
    """The files that an internal error kept from being checked, so that the run does not read as clean."""
    evaluations: Sequence[Evaluation] = ()
    suppressed: Sequence[Suppressed] = ()
    accepted: Sequence[Finding] = ()
    """The findings that a baseline hides."""
    audit: bool = False
    """Whether to set out each evaluation, rather than only count them."""
    is_job_summary: bool = False
    """Whether it goes to a GitHub job summary, which has a size limit."""

    @classmethod
    def of(cls, result: "Result", *, colour: bool = False, audit: bool = False) -> "Report":
        return cls(
            result.findings,
            len(result.files),
            Path.cwd(),
            colour,
            result.errors,
            result.evaluations,
            result.suppressed,
            result.accepted,
            audit,
        )


def render(format: str, report: Report) -> str:
    """Return the report in one of `FORMATS`, with its final newline."""
    if format not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    text: str = import_module(f"{__name__}.{format}").render(report)
    return text
