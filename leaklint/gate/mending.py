"""Mends one file in memory. Rewrites are kept only if a fresh analysis bears them out."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from leaklint.config.selection import default_codes
from leaklint.findings import Edit, Finding, Location
from leaklint.gate.checking import Checker
from leaklint.gate.exports import exported_names
from leaklint.sources.files import Overlay
from leaklint.sources.rewriting import rewritten
from leaklint.workspace import Workspace
from leaklint.workspace.options import Options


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
            if (at.end_line, at.end_column) <= (self.line, self.column)
            and (at.cell, at.path) == (self.cell, self.path)
        )
        return self._replace(line=self.line + added)


Findings = dict[Spot, Finding]


@dataclass
class Mending:
    """One file, and what has become of it."""

    path: Path
    original: bytes
    data: bytes
    fixed: list[Finding] = field(default_factory=list)
    dropped: list[tuple[Finding, str]] = field(default_factory=list)


class _RejectedError(Exception):
    """Says why a rewrite is not kept."""


def mend_file(
    checker: Checker, path: Path, data: bytes, reported: list[Finding], unsaved: Overlay
) -> Mending:
    """`data` is the file's contents, and `unsaved` those of the files that are not as on disk."""
    mending, analyser = Mending(path, data, data), _Analyser(checker, path, reported, unsaved)
    try:
        present = analyser.findings(data)
    except _RejectedError:
        present = {}
    wanted = {Spot.of(finding): finding for finding in reported if Spot.of(finding) in present}
    refused: dict[Spot, str] = {}
    most = len(wanted)
    while batch := _independent({spot: present[spot] for spot in wanted if spot not in refused})[:most]:
        edits = list(dict.fromkeys(edit for spot in batch for edit in present[spot].fix))
        try:
            draft = _rewritten(mending.data, path, edits)
            remaining = analyser.findings(draft)
            moves = _followed(batch, edits, present, remaining)
            _require_nothing_new(remaining, moves)
            for spot, finding in present.items():
                if spot not in wanted:
                    _require_untouched(
                        finding, edits, may_move=spot in moves and spot.code not in analyser.selected
                    )
                elif spot not in moves:
                    _require_mended(finding, edits)
        except _RejectedError as reason:
            # Halving finds the rewrite that is at fault.
            most = len(batch) // 2 or len(wanted)
            if len(batch) == 1:
                refused[batch[0]] = str(reason)
            continue
        mending.fixed += [finding for spot, finding in wanted.items() if spot not in moves]
        wanted = {moves[spot]: finding for spot, finding in wanted.items() if spot in moves}
        # What stood in the way of another rewrite may just have gone.
        mending.data, present, refused = draft, remaining, {}
    obstacle = "another fix changed the code that it needs"
    if analyser.exported and not mending.fixed:
        obstacle = "it would change a value that another file imports"
    mending.dropped = [
        (finding, refused.get(spot, obstacle))
        for spot, finding in wanted.items()
        if finding.fix or spot in refused
    ]
    return mending


class _Analyser:
    """Analyses drafts of one file, together with the files that bear on its findings."""

    def __init__(self, checker: Checker, path: Path, reported: list[Finding], unsaved: Overlay) -> None:
        self._path = path
        self._files = {path}.union(*(finding.paths for finding in reported))
        settings = checker.configuration.of(path)
        self.selected = settings.codes
        options = Options(settings.codes | default_codes(), settings.models)
        self._workspace = Workspace(
            lambda _: options,
            overlay=unsaved,
            excluded=checker.configuration.excludes,
            jobs=1,
        )
        self.exported = exported_names(path, self._workspace)

    def findings(self, data: bytes) -> Findings:
        """Every finding, be it selected, suppressed or neither."""
        self._workspace.edit(self._path, self._with_exports(data))
        outcome = self._workspace.check(self._files)
        if outcome.errors:
            raise _RejectedError("the rewritten code could not be analysed")
        return {Spot.of(finding): finding for finding in outcome.findings}

    def _with_exports(self, data: bytes) -> bytes:
        """A last line stands for the importers, so that a rewrite sees a use of all that they take."""
        if not self.exported:
            return data
        end = Location(self._path, None, sys.maxsize, 1, sys.maxsize, 1)
        return rewritten(
            data, self._path, [Edit(end, f"\n__exported__ = [{', '.join(sorted(self.exported))}]\n")]
        )


def _rewritten(data: bytes, path: Path, edits: Sequence[Edit]) -> bytes:
    try:
        return rewritten(data, path, edits)
    except ValueError as error:
        raise _RejectedError(error) from None


def _independent(candidates: Findings) -> list[Spot]:
    """Fixes that one analysis can check together.

    Those of one rule each lie wholly below the one before, but for edits that they share, such as an import.
    Those that rewrite a split alike take the same training rows, so they suit each other wherever they are.
    """
    batch: list[Spot] = []
    made: set[Edit] = set()
    reach = (0, 0)
    for spot, finding in candidates.items():
        own = [edit for edit in finding.fix if edit not in made]
        spans = [finding.location, *(edit.location for edit in own)]
        is_below = min((span.cell or 0, span.line) for span in spans) > reach
        shares_rows = any(edit in made and "_rows" in edit.replacement for edit in finding.fix)
        suits = not batch or (is_below and spot.code == batch[0].code)
        if finding.fix and (suits or (shares_rows and not any(_touches([*made], span) for span in spans))):
            batch.append(spot)
            made.update(finding.fix)
            reach = max(reach, *((span.cell or 0, span.end_line) for span in spans))
    return batch


def _followed(
    fixed: list[Spot], edits: Sequence[Edit], present: Findings, remaining: Findings
) -> dict[Spot, Spot]:
    """Where each of the other findings is after some fixes of one rule, if it is still there."""
    moved = {spot: spot.after(edits) for spot in present if spot not in fixed}
    moves = {spot: later for spot, later in moved.items() if later in remaining}
    # A fix may lift another rule's finding into a statement of its own.
    for spot, finding in present.items():
        if spot not in moves and spot.code != fixed[0].code and _touches(edits, finding.location):
            same = (other for other in remaining if other.code == spot.code and other not in moves.values())
            if lifted := next(same, None):
                moves[spot] = lifted
    return moves


def _require_nothing_new(remaining: Iterable[Spot], moves: dict[Spot, Spot]) -> None:
    known = set(moves.values())
    if surprise := next((spot for spot in remaining if spot not in known), None):
        raise _RejectedError(f"the rewritten code would have {surprise.code}")


def _require_untouched(finding: Finding, edits: Sequence[Edit], *, may_move: bool) -> None:
    """A suppression or a baseline would lose track of code that is rewritten."""
    if not may_move and _touches(edits, finding.location):
        raise _RejectedError(
            f"it would rewrite an {finding.code} that is suppressed, baselined or not selected"
        )


def _require_mended(finding: Finding, edits: Sequence[Edit]) -> None:
    """A finding that is gone, though none of its code was edited, has only been hidden from its rule."""
    has_own_fix = finding.fix and set(finding.fix).issubset(edits)
    if not has_own_fix and not any(_touches(edits, note.location) for note in finding.trace):
        raise _RejectedError(f"it would hide an {finding.code} without mending it")


def _touches(edits: Sequence[Edit], span: Location) -> bool:
    return any(at[2:4] < span[4:] and span[2:4] < at[4:] and at[:2] == span[:2] for at, _ in edits)
