"""Between leaklint's locations and the protocol's, which count from 0 and in the client's code units."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec

from leaklint.editor.documents import Document, Piece
from leaklint.editor.session import View
from leaklint.findings import Location

START = types.Range(types.Position(0, 0), types.Position(0, 0))


class Cursor(NamedTuple):
    """A place in the checked text, counted from 1."""

    document: Document
    piece: Piece
    line: int
    column: int

    def is_within(self, span: Location) -> bool:
        return span[:2] == (self.document.path, self.piece.number) and (
            span[2:4] <= (self.line, self.column) <= span[4:]
        )


class Places(NamedTuple):
    view: View
    codec: PositionCodec

    def of(self, location: Location) -> types.Location:
        """Where something that was found is now. If its line is being retyped, it keeps to that line."""
        path, number, line, column, end_line, end_column = location
        if piece := self.piece(location):
            first, last = piece.line_now(line - 1), piece.line_now(end_line - 1)
            if first is None:
                first = piece.first_changed_line
            last = first if last is None else max(first, last)
            return self.as_typed(location._replace(line=first + 1, end_line=last + 1))
        cells = self.view.closed[path].cells if path in self.view.closed else ()
        if number is not None or not cells or cells[0].number is not None:
            return types.Location(self.uri(path), START)
        start = self._position(cells[0].lines, line, column)
        return types.Location(
            self.uri(path), types.Range(start, self._position(cells[0].lines, end_line, end_column))
        )

    def as_typed(self, location: Location) -> types.Location:
        """For a location in the editor's own text."""
        piece = self.piece(location)
        assert piece
        start = self._position(piece.lines, location.line, location.column, piece.first_line)
        end = self._position(piece.lines, location.end_line, location.end_column, piece.first_line)
        return types.Location(piece.uri, types.Range(start, end))

    def label(self, location: Location) -> str:
        """The cells of a closed notebook have no address, so words must say where."""
        is_addressed = location.cell is None or self.piece(location)
        return "" if is_addressed else f"cell {location.cell}, line {location.line}: "

    def piece(self, location: Location) -> Piece | None:
        document = self.view.documents.get(location.path)
        return document.piece(location.cell) if document else None

    def uri(self, path: Path) -> str:
        document = self.view.documents.get(path)
        return document.pieces[0].uri if document and document.pieces else path.as_uri()

    def cursor(self, uri: str, position: types.Position) -> Cursor | None:
        """None between cells, and on a line that has changed since it was last checked."""
        for document in self.view.documents.values():
            for piece in document.pieces:
                line = position.line - piece.first_line
                if piece.uri == uri and 0 <= line < len(piece.lines):
                    checked = piece.line_checked(line)
                    within = types.Position(0, position.character)
                    column = self.codec.position_from_client_units([piece.lines[line]], within).character
                    return None if checked is None else Cursor(document, piece, checked + 1, column + 1)
        return None

    def _position(self, lines: Sequence[str], line: int, column: int, first_line: int = 0) -> types.Position:
        line = min(line, len(lines))
        return types.Position(
            first_line + line - 1, self.codec.client_num_units(lines[line - 1][: column - 1])
        )
