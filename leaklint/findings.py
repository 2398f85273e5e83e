"""What an analysis produces, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Severity(StrEnum):
    ADVICE = "advice"
    WARNING = "warning"
    ERROR = "error"


class Location(NamedTuple):
    """A span of the author's text. Everything counts from 1, and `end_column` is exclusive."""

    path: Path
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def order(self) -> tuple[str, int, int, int]:
        return self.path.as_posix(), self.cell or 0, self.line, self.column


class Note(NamedTuple):
    """One step of a trace. `excerpt` holds the whole lines that `location` spans."""

    location: Location
    message: str
    excerpt: str


class Edit(NamedTuple):
    location: Location
    replacement: str


@dataclass(frozen=True)
class Finding:
    code: str
    name: str
    severity: Severity
    location: Location
    message: str
    suggestion: str
    excerpt: str
    statement: Location
    """The whole statement, or the header of a compound one."""
    trace: tuple[Note, ...] = ()
    """From the cause, which is at `location`, through the split to the score."""
    fix: tuple[Edit, ...] = ()
    assumes_uncalled: str | None = None
    """The function that was run alone to find this. A real caller elsewhere knows better."""

    @property
    def paths(self) -> set[Path]:
        return {self.location.path, *(note.location.path for note in self.trace)}


class Analysis(NamedTuple):
    """The result of interpreting one entry point."""

    findings: tuple[Finding, ...]
    called: frozenset[str] = frozenset()
    """The functions that were reached from a caller, named as in `Finding.assumes_uncalled`."""


def merge(analyses: Iterable[Analysis]) -> list[Finding]:
    """Keep one finding for each code and statement, whichever entry points reached it."""
    analyses = list(analyses)
    called = frozenset[str]().union(*(analysis.called for analysis in analyses))
    found = [f for analysis in analyses for f in analysis.findings if f.assumes_uncalled not in called]
    found.sort(key=lambda f: (f.location.order, f.code, [note.location.order for note in f.trace], f.message))
    unique: dict[tuple[str, Location], Finding] = {}
    for finding in found:
        unique.setdefault((finding.code, finding.statement), finding)
    return list(unique.values())
