"""What the editor has open, as plain values that another thread can work on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from leaklint.sources import reading
from leaklint.sources.source import Source


@dataclass(frozen=True)
class Piece:
    """A script, or one cell of a notebook."""

    uri: str
    version: int | None
    number: int | None
    text: str
    first_line: int = 0
    """Where it starts in the text that `uri` names, counted from 0."""
    stand_in: str | None = None
    """While `text` is half typed, the last text that could be parsed."""

    @property
    def checked_text(self) -> str:
        return self.text if self.stand_in is None else self.stand_in

    @cached_property
    def lines(self) -> list[str]:
        return reading.LINE_END.split(self.text)

    def line_now(self, checked_line: int) -> int | None:
        """Where a line of the checked text is in the editor's, counted from 0. None if it has changed."""
        above, below, added = self._unchanged
        if checked_line < above:
            return checked_line
        return checked_line + added if checked_line + added >= len(self.lines) - below else None

    def line_checked(self, line: int) -> int | None:
        """The inverse of `line_now`."""
        above, below, added = self._unchanged
        if line < above:
            return line
        return line - added if line >= len(self.lines) - below else None

    @property
    def first_changed_line(self) -> int:
        return min(self._unchanged[0], len(self.lines) - 1)

    @cached_property
    def _unchanged(self) -> tuple[int, int, int]:
        """How many lines are the same at the top and at the bottom, and how many were added between."""
        checked = reading.LINE_END.split(self.checked_text)
        above = _shared_start(checked, self.lines)
        below = _shared_start(reversed(checked[above:]), reversed(self.lines[above:]))
        return above, below, len(self.lines) - len(checked)


def _shared_start(first: Iterable[str], second: Iterable[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))


@dataclass(frozen=True)
class Document:
    path: Path
    pieces: tuple[Piece, ...]

    @property
    def is_half_typed(self) -> bool:
        return any(piece.stand_in is not None for piece in self.pieces)

    def piece(self, number: int | None) -> Piece | None:
        return next((piece for piece in self.pieces if piece.number == number), None)

    def source(self) -> Source:
        if script := self.piece(None):
            return reading.from_text(script.checked_text, self.path)
        return reading.from_numbered_cells(((p.number or 0, p.checked_text) for p in self.pieces), self.path)

    def following(self, earlier: "Document") -> "Document":
        """This version, in which each piece that an edit has just broken has its last good text stand in."""
        same = {(piece.uri, piece.text): piece for piece in earlier.pieces}
        present = {(piece.uri, piece.text) for piece in self.pieces}
        gone = [piece for piece in earlier.pieces if (piece.uri, piece.text) not in present]

        def stand_in(piece: Piece) -> str | None:
            if unchanged := same.get((piece.uri, piece.text)):
                return unchanged.stand_in
            if self._parses(piece):
                return None
            candidates = (each for each in gone if each.uri == piece.uri)
            before = min(candidates, key=lambda each: abs(each.first_line - piece.first_line), default=None)
            if before is None:
                return ""
            return before.checked_text if self._parses(replace(before, text=before.checked_text)) else None

        return replace(self, pieces=tuple(replace(each, stand_in=stand_in(each)) for each in self.pieces))

    def typed(self, piece: Piece) -> Source:
        """One piece alone, as it stands in the editor."""
        return Document(self.path, (replace(piece, stand_in=None),)).source()

    def _parses(self, piece: Piece) -> bool:
        from leaklint.syntax import parse

        return not parse(self.typed(piece)).problems
