"""The rows that a loop's current row or window passes over."""

from leaklint.flow.frames import Frame
from leaklint.flow.linear import cursor_in
from leaklint.flow.rows import Interval, Length, Part, Rows, length, narrow
from leaklint.flow.stacking import parts_between, without_run_up
from leaklint.flow.steps import Step


def rows_swept(rows: Rows) -> Rows:
    """All the rows that a loop's current row or window passes over."""
    for cut in rows[0].cuts if rows else ():
        window = cut.piece
        if isinstance(window, Interval) and (cursor := cursor_in(window.stop) or cursor_in(window.start)):
            start = window.start.substituted(cursor, cursor.start)
            stop = window.stop.substituted(cursor, cursor.stop)
            whole = tuple(
                Part(part.origin, tuple(other for other in part.cuts if other != cut)) for part in rows
            )
            if start.terms or stop.only(Length) != length(whole).only(Length):
                whole = parts_between(whole, start, stop) or narrow(
                    whole, cut._replace(piece=Interval(start, stop))
                )
            return rows_swept(without_run_up(whole)) if start != window.start or stop != window.stop else rows
    return rows


def is_swept(frame: Frame, outer_loops: int) -> bool:
    """Whether a frame is a window that a loop, inside that many others, moves along its rows."""
    windows = (cut.piece for cut in frame.rows[0].cuts if isinstance(cut.piece, Interval))
    cursors = (cursor_in(window.stop) or cursor_in(window.start) for window in windows)
    return any(cursor and cursor.depth > outer_loops for cursor in cursors)


def window_cut(frame: Frame) -> Step | None:
    """Where a frame was cut from a series as a window that slides one row at a time."""
    for cut in frame.rows[0].cuts:
        if isinstance(window := cut.piece, Interval) and (cursor := cursor_in(window.start)):
            width = window.stop.minus(window.start)
            if cursor.is_consecutive and cursor_in(window.stop) and (width.terms or width.constant > 1):
                return cut.split.step
    return None
