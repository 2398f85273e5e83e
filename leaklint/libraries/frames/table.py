"""The table value, and how other values come to be seen as tables."""

from collections.abc import Hashable, Sequence
from functools import reduce
from itertools import pairwise

from leaklint.flow.amounts import ZERO
from leaklint.flow.columns import Column, Columns, Marks, of_kind
from leaklint.flow.events import BestScore, Learning, Lesson, Score
from leaklint.flow.frames import Frame
from leaklint.flow.relations import contain, share_origin
from leaklint.flow.rows import (
    By,
    Cut,
    Interval,
    Length,
    Origin,
    Part,
    Rows,
    Split,
    counted_by,
    length,
    narrow,
    union,
)
from leaklint.flow.seams import parts_between, without_run_up
from leaklint.flow.steps import Step
from leaklint.libraries.python.numbers import Range, amount_of, cursor_in
from leaklint.runtime.heap import Box
from leaklint.runtime.machine import Machine
from leaklint.runtime.objects import Instance
from leaklint.runtime.values import Dict, Either, Items, Seq, Unknown, Value, identity


def join_frames(first: Frame, second: Frame) -> Frame:
    if first.rows != second.rows and _is_more_telling(second, first):
        first, second = second, first
    return first._replace(
        columns=first.columns.merged(second.columns), timeline=first.timeline or second.timeline
    )


def _is_more_telling(frame: Frame, other: Frame) -> bool:
    """Of one data set the narrower rows, which show fewer leaks. Of two, the one that was worked on here."""
    if not other.rows or contain(other.rows, frame.rows):
        return True
    is_untouched = not other.columns.marks and not any(part.cuts for part in other.rows)
    is_worked_on = bool(frame.rows and (frame.columns.marks or frame.rows[0].cuts))
    return is_untouched and is_worked_on and not share_origin(frame.rows, other.rows)


class Table(Value):
    """A data frame, series, array or tensor; also a statistic or a score, which has no rows."""

    __slots__ = ("box",)

    def __init__(self, frame: Frame) -> None:
        self.box = Box(frame, join_frames)

    @property
    def frame(self) -> Frame:
        return self.box.value

    @property
    def own_marks(self) -> Marks:
        return self.box.value.columns.marks

    marks = own_marks
    parts = ()

    @property
    def step(self) -> Step | None:
        return self.box.value.step

    @property
    def steps(self) -> list[Step]:
        return [step] if (step := self.box.value.step) else []

    def go_by(self, name: str) -> None:
        if self.box.value.name != name:
            self.box.value = self.box.value._replace(name=name)

    def joined(self, other: Value) -> Value:
        if isinstance(other, Table):
            return Table(join_frames(self.frame, other.frame))
        return self.marked(other.marks)

    def marked(self, marks: Marks) -> "Table":
        return Table(self.frame._replace(columns=self.frame.columns.marked(marks))) if marks else self


def made(machine: Machine, frame: Frame) -> Table:
    """A table that the current operation produced."""
    return Table(Frame(frame.rows, frame.columns, machine.step(frame.step), *frame[3:]))


def change(machine: Machine, table: Table, frame: Frame) -> None:
    machine.heap.set(table.box, frame._replace(step=machine.step(frame.step), name=table.frame.name))


def summary(machine: Machine, marks: Marks) -> Table:
    return Table(Frame((), Columns.open(object(), marks), machine.step(), is_summary=True))


def source(
    machine: Machine, key: Hashable, name: str, *, is_known: bool, marks: Marks = frozenset()
) -> Frame:
    """All the rows of an origin, which is the same origin for the same key."""
    origin = machine.origins.get(key) or machine.origins.setdefault(key, Origin(name, is_known))
    return Frame((Part(origin),), Columns.open(origin, marks))


def with_rows(machine: Machine, frame: Frame, holder: Value) -> Frame:
    """Data that was typed in or filled in has rows of its own. A table of results has none."""
    if frame.rows or any(not isinstance(mark, Learning) for mark in frame.columns.marks):
        return frame
    if any(part.frame.is_summary for part in holder.walk() if isinstance(part, Table)):
        return frame
    name = holder.name if isinstance(holder, Seq) else ""
    return frame._replace(rows=source(machine, holder, name, is_known=False).rows)


def positions_of(frame: Frame) -> Frame:
    blank = Columns.single(Column(is_date=frame.timeline is not None))
    return frame._replace(columns=blank, is_positions=True, mask=None, is_grouped=False)


def unexplained_subset(machine: Machine, rows: Rows, by: By = By.UNKNOWN, recipe: Hashable = None) -> Rows:
    return narrow(rows, Cut(Split(by, machine.step(), recipe=recipe), 1))


def known_frame(machine: Machine, value: Value) -> Frame | None:
    """The value's frame, if it has already shown itself to be a table."""
    value = value.settled
    if isinstance(value, Table):
        return value.frame
    if isinstance(value, Seq) and (
        value.items.over or value.items.shuffled or any(isinstance(part, Table) for part in value.walk())
    ):
        return _collected(machine, value)
    return None


def frame_of(machine: Machine, value: Value) -> Frame:
    return as_table(machine, value).frame


def as_table(machine: Machine, value: Value) -> Table:
    """The value, now that it is used as a table."""
    value = value.settled
    if isinstance(value, Table):
        return value
    if isinstance(value, Unknown):
        value.became = table = _revealed(machine, value)
        return table
    if isinstance(value, Seq):
        return Table(_collected(machine, value))
    if isinstance(value, Range):
        return Table(_counted(machine, value))
    if (
        isinstance(value, Dict)
        and value.entries
        and all(isinstance(v, Dict) for _, v in value.entries.values())
    ):
        return as_table(machine, Seq.many(*(record for _, record in value.entries.values())))
    if isinstance(value, Dict):
        frame = from_columns(machine, [(identity(key), part) for key, part in value.entries.values()])
        return Table(with_rows(machine, frame, value) if value.entries else frame)
    if isinstance(value, Instance | Either):
        held = [part for part in value.walk() if isinstance(part, Table) and part.frame.rows]
        return held[0] if held else Table(source(machine, value, "", is_known=False))
    return Table(Frame((), Columns.open(object(), value.marks)))


def _revealed(machine: Machine, value: Unknown) -> Table:
    if any(isinstance(mark, Score | BestScore) for mark in value.marks):
        return Table(Frame((), Columns.open(object(), value.marks), value.step, is_summary=True))
    if value.reveal:
        reveal, value.reveal = value.reveal, None
        frame = frame_of(machine, reveal())
        return Table(frame._replace(columns=frame.columns.marked(value.marks), name=value.name or frame.name))
    frame = source(machine, value, value.name or value.text, is_known=False, marks=value.marks)
    return Table(frame._replace(step=value.step, name=value.name))


def _counted(machine: Machine, numbers: Range) -> Frame:
    """The positions in a range: all the rows that its end counts, or else a slice of some table."""
    whole = counted_by(numbers.stop)
    rows = whole or source(machine, "positions", "", is_known=False).rows
    if numbers.start != ZERO or numbers.stop != length(rows):
        split = Split(By.POSITION, machine.step(), recipe="range")
        rows = narrow(rows, Cut(split, Interval(numbers.start, numbers.stop)))
    return positions_of(Frame(rows, Columns({})))


def from_columns(machine: Machine, columns: Sequence[tuple[Hashable, Value]]) -> Frame:
    frames = {name: known_frame(machine, value) for name, value in columns}
    named = {
        name: frame.columns.blended if (frame := frames[name]) else Column(value.marks)
        for name, value in columns
    }
    main = main_frame([frame for frame in frames.values() if frame]) or Frame((), Columns({}))
    return main._replace(columns=Columns(named), mask=None, is_positions=False, is_array=False)


def main_frame(frames: Sequence[Frame]) -> Frame | None:
    """Among tables that are combined, the one whose rows the result has."""
    if len(frames) < 2:
        return frames[0] if frames else None
    main = min(frames, key=lambda f: (not f.rows, f.is_summary, f.is_positions, not f.is_one_row))
    timeline = next(filter(None, (frame.timeline for frame in frames if not frame.is_summary)), None)
    return main._replace(timeline=timeline) if timeline and not main.timeline else main


def _collected(machine: Machine, sequence: Seq) -> Frame:
    """The table whose rows are a list's items."""
    counters = [cursor_in(amount_of(item)) for item in sequence.items.values if isinstance(item, Unknown)]
    if (
        len(sequence.items.values) == len(counters) == 1
        and (cursor := counters[0])
        and not sequence.items.is_partial
    ):
        frame = _counted(machine, Range(cursor.start, cursor.stop))
    else:
        frame = _of_items(machine, sequence)
    return frame._replace(shuffled=sequence.items.shuffled or frame.shuffled, name=sequence.name)


def _of_items(machine: Machine, sequence: Seq) -> Frame:
    inner = (part.items.over for part in sequence.walk() if isinstance(part, Seq))
    items = sequence.items._replace(over=next(filter(None, inner), ()))
    frames = [part.frame for part in sequence.walk() if isinstance(part, Table) and part.frame.rows]
    frames = [frame for frame in frames if not frame.is_summary]
    records = [item for item in items.values if isinstance(item, Dict)]
    if records and len(records) == len(items.values):
        columns = reduce(Columns.merged, (frame_of(machine, record).columns for record in records))
        if any(not score.is_watched for score in of_kind(columns.marks, Score)):
            return Frame((), columns)  # a table of results, which may hold their predictions too
    else:
        columns = Columns.open(sequence, sequence.marks)
    if frames and items.is_exact and not items.over and not any(frame.is_one_row for frame in frames):
        return frames[0]._replace(rows=union(*(frame.rows for frame in frames)), columns=columns, mask=None)
    if frames and not items.over and not any(_is_swept(frame, sequence) for frame in frames):
        if any(frame.is_one_row for frame in frames):  # pieces of the current row
            return frames[0]._replace(columns=columns, mask=None, is_one_row=True)
        # Each item is a whole table, such as an image or a signal, and becomes one row.
        return source(machine, sequence, sequence.name, is_known=False)._replace(
            columns=columns, is_array=True
        )
    frames = [frame for frame in frames if frame.is_one_row]
    rows = union(*(swept(frame.rows) for frame in frames)) or items.over
    if not rows:
        return with_rows(machine, Frame((), columns), sequence) if items.values else Frame((), columns)
    if items.is_partial:
        rows = unexplained_subset(machine, rows, recipe=sequence)
    if not frames:
        return Frame(rows, columns, is_array=True)
    if copy := _second_of_a_row(items):
        copied = Learning(Lesson.RESAMPLING, copy, frames[0]._replace(rows=rows, name=""))
        columns = columns.marked(frozenset({copied}))
    timeline = next(filter(None, (frame.timeline or _window_cut(frame) for frame in frames)), None)
    return frames[0]._replace(
        rows=rows, columns=columns, timeline=timeline, is_one_row=False, mask=None, is_array=True
    )


def _second_of_a_row(items: Items) -> Step | None:
    """Where an altered copy of the current row was made, to be listed beside the row itself."""
    rows = [item.frame for item in items.values if isinstance(item, Table) and item.frame.is_one_row]
    for first, second in pairwise(rows if items.over and not items.is_partial else ()):
        is_alike = first.rows == second.rows and first.is_array and first.columns.rest == second.columns.rest
        if (
            is_alike
            and first.columns.rest
            and first.step
            and second.step
            and first.step in second.step.inputs
        ):
            return second.step
    return None


def _is_swept(frame: Frame, sequence: Seq) -> bool:
    """Whether a frame moved along its rows while the list was being filled."""
    windows = (cut.piece for cut in frame.rows[0].cuts if isinstance(cut.piece, Interval))
    cursors = (cursor_in(window.stop) or cursor_in(window.start) for window in windows)
    return any(cursor and cursor.depth > sequence.loops for cursor in cursors)


def _window_cut(frame: Frame) -> Step | None:
    """Where a frame was cut from a series as a window that slides one row at a time."""
    for cut in frame.rows[0].cuts:
        if isinstance(window := cut.piece, Interval) and (cursor := cursor_in(window.start)):
            width = window.stop.minus(window.start)
            if cursor.is_consecutive and cursor_in(window.stop) and (width.terms or width.constant > 1):
                return cut.split.step
    return None


def swept(rows: Rows) -> Rows:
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
            return swept(without_run_up(whole)) if start != window.start or stop != window.stop else rows
    return rows
