"""`--fix` and `--diff`: each rewrite is tried in memory, and kept only if a fresh analysis bears it out."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import diff_bytes, unified_diff
from pathlib import Path
from typing import NamedTuple

from leaklint.cli.terminal import tell
from leaklint.config.selection import default_codes
from leaklint.findings import Edit, Finding
from leaklint.gate.checking import Checker, Result
from leaklint.reports.text import counted, position, relative
from leaklint.sources.atomic import write_atomically
from leaklint.sources.reading import from_bytes
from leaklint.sources.rewriting import rewritten
from leaklint.workspace import run


class Spot(NamedTuple):
    """A finding, by the start of its statement."""

    code: str
    path: Path
    cell: int | None
    line: int
    column: int

    @classmethod
    def of(cls, finding: Finding) -> "Spot":
        return cls(finding.code, *finding.statement[:4])

    def after(self, edits: Sequence[Edit]) -> "Spot":
        added = sum(
            text.count("\n") - (at.end_line - at.line)
            for at, text in edits
            if (at.path, at.cell) == (self.path, self.cell)
            and (at.end_line, at.end_column) <= (self.line, self.column)
        )
        return self._replace(line=self.line + added)


@dataclass
class Mending:
    """One file, and what has become of it."""

    path: Path
    original: bytes
    data: bytes
    fixed: list[Finding] = field(default_factory=list)
    dropped: list[tuple[Finding, str]] = field(default_factory=list)


def mend(checker: Checker, result: Result, *, write: bool) -> bool:
    """Fix the reported findings, or print the patch that would. False if a file could not be written."""
    mendings: list[Mending] = []
    given, failed = set(result.files), False
    for path in sorted({finding.location.path for finding in result.findings if finding.fix}):
        if path not in given:
            tell(f"warning: {path} is not among the files to check, so it is left as it is")
            continue
        reported = [finding for finding in result.findings if finding.location.path == path]
        # What --fix would have written already must bear on this file under --diff too.
        mending = _mend_file(checker, path, reported, [] if write else mendings)
        for finding, reason in mending.dropped:
            tell(f"warning: {_named(finding)} was not fixed: {reason}")
        if mending.fixed and write and (obstacle := _write(mending)):
            tell(f"error: {path} was not fixed: {obstacle}")
            failed = True
        elif mending.fixed:
            mendings.append(mending)
            _announce(mending, write=write)
    _sum_up(mendings, len(result.findings), write=write)
    return not failed


def _mend_file(checker: Checker, path: Path, reported: list[Finding], others: list[Mending]) -> Mending:
    data = path.read_bytes()
    mending = Mending(path, data, data)
    files = {path}.union(*(finding.paths for finding in reported))
    settings = checker.configuration.of(path)
    overlay = {other.path: from_bytes(other.data, other.path) for other in others}

    def analysed(data: bytes) -> dict[Spot, Finding] | None:
        """Every finding, be it selected, suppressed or neither. None if leaklint itself failed."""
        outcome = run(
            files,
            settings.codes | default_codes(),
            settings.models,
            jobs=1,
            overlay=overlay | {path: from_bytes(data, path)},
            excluded=checker.configuration.excludes,
        )
        return None if outcome.errors else {Spot.of(finding): finding for finding in outcome.findings}

    present = analysed(data) or {}
    wanted = {Spot.of(finding): finding for finding in reported if Spot.of(finding) in present}
    refused: dict[Spot, str] = {}
    while spot := next((spot for spot in wanted if present[spot].fix and spot not in refused), None):
        edits = present[spot].fix
        try:
            draft = rewritten(mending.data, path, edits)
        except ValueError as error:
            refused[spot] = str(error)
            continue
        remaining = analysed(draft)
        if remaining is None:
            refused[spot] = "the rewritten code could not be analysed"
            continue
        moves = _followed(spot, present, remaining)
        hidden = {other: finding for other, finding in present.items() if other not in wanted}
        if objection := _objection(edits, remaining, moves, hidden, settings.codes):
            refused[spot] = objection
            continue
        mending.fixed += [finding for other, finding in wanted.items() if other not in moves]
        wanted = {moves[other]: finding for other, finding in wanted.items() if other in moves}
        # What stood in the way of another rewrite may just have gone.
        mending.data, present, refused = draft, remaining, {}
    mending.dropped = [
        (finding, refused.get(spot, "another fix changed the code that it needs"))
        for spot, finding in wanted.items()
        if finding.fix or spot in refused
    ]
    return mending


def _followed(fixed: Spot, present: dict[Spot, Finding], remaining: dict[Spot, Finding]) -> dict[Spot, Spot]:
    """Where each of the other findings is after a fix, if it is still there."""
    edits = present[fixed].fix
    moves = {spot: spot.after(edits) for spot in present if spot != fixed and spot.after(edits) in remaining}
    # A fix may lift another rule's finding into a statement of its own.
    for spot, finding in present.items():
        if spot not in moves and spot.code != fixed.code and any(_touches(edit, finding) for edit in edits):
            same = (other for other in remaining if other.code == spot.code and other not in moves.values())
            if lifted := next(same, None):
                moves[spot] = lifted
    return moves


def _objection(
    edits: Sequence[Edit],
    remaining: Iterable[Spot],
    moves: dict[Spot, Spot],
    hidden: dict[Spot, Finding],
    selected: frozenset[str],
) -> str | None:
    if surprise := next((spot for spot in remaining if spot not in moves.values()), None):
        return f"the rewritten code would have {surprise.code}"
    for spot, finding in hidden.items():
        # A suppression or a baseline would lose track of code that is rewritten.
        is_safe = spot in moves and spot.code not in selected
        if not is_safe and any(_touches(edit, finding) for edit in edits):
            return f"it would rewrite an {spot.code} that is suppressed, baselined or not selected"
    return None


def _touches(edit: Edit, finding: Finding) -> bool:
    at, span = edit.location, finding.location
    return at[:2] == span[:2] and at[2:4] < span[4:] and span[2:4] < at[4:]


def _write(mending: Mending) -> str | None:
    try:
        if mending.path.read_bytes() != mending.original:
            return "it changed while it was being checked"
        if not os.access(mending.path, os.W_OK):
            return "it is read-only"
        write_atomically(mending.path, mending.data)
    except OSError as error:
        return error.strerror
    return None


def _named(finding: Finding) -> str:
    return f"{finding.code} at {position(finding.location, Path.cwd())}"


def _announce(mending: Mending, *, write: bool) -> None:
    if not write:
        # As bytes, since a patch applies only in the file's own encoding and line ends.
        sys.stdout.flush()
        sys.stdout.buffer.writelines(_patch(mending))
        sys.stdout.buffer.flush()
        return
    for finding in sorted(mending.fixed, key=lambda finding: finding.location.order):
        advice = finding.suggestion.partition("\n")[0].removesuffix(":")
        tell(f"Fixed {_named(finding)}: {advice}")


def _patch(mending: Mending) -> Iterator[bytes]:
    name = os.fsencode(relative(mending.path, Path.cwd()))
    ending = b"\t" if b" " in name else b""
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", data) for data in (mending.original, mending.data))
    for line in diff_bytes(unified_diff, before, after, b"a/" + name + ending, b"b/" + name + ending):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _sum_up(mendings: list[Mending], reported: int, *, write: bool) -> None:
    count = sum(len(mending.fixed) for mending in mendings)
    extent = f"{count} of {counted(reported, 'finding')}, in {counted(len(mendings), 'file')}"
    if not count:
        tell(f"No fix for {counted(reported, 'finding')}." if reported else "Nothing to fix.")
    elif write:
        tell(f"Fixed {extent}. Scores will change, so run the code again.")
    else:
        tell(f"--fix would mend {extent}. Scores will change.")
