"""How lists, dictionaries, ranges and unknown values come to be seen as tables."""

from collections.abc import Hashable, Sequence
from functools import reduce
from itertools import pairwise

from leaklint.flow.columns import Column, Columns
from leaklint.flow.events import BestScore, Learning, LearningKind, Score
from leaklint.flow.frames import Frame
from leaklint.flow.linear import ZERO
from leaklint.flow.rows import Cut, Interval, Split, SplitKind, counted_by, length, narrow, union
from leaklint.flow.steps import Step
from leaklint.flow.taints import of_kind
from leaklint.libraries.frames.sweeps import is_swept, rows_swept, window_cut
from leaklint.libraries.frames.table import Table, main_frame, positions_of, source, unexplained_subset
from leaklint.libraries.python.numbers import Range, amount_of, cursor_in
from leaklint.values.machine import Machine
from leaklint.values.objects import Instance
from leaklint.values.values import Dict, Items, OneOf, Seq, Unknown, Value, identity


def known_frame(machine: Machine, value: Value) -> Frame | None:
    """The value's frame, if it has already shown itself to be a table."""
    value = value.resolved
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
    value = value.resolved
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
    if isinstance(value, Instance | OneOf):
        held = [part for part in value.walk() if isinstance(part, Table) and part.frame.rows]
        return held[0] if held else Table(source(machine, value, "", is_known=False))
    return Table(Frame((), Columns.open(object(), value.taints)))


def with_rows(machine: Machine, frame: Frame, holder: Value) -> Frame:
    """Data that was typed in or filled in has rows of its own. A table of results has none."""
    if frame.rows or any(not isinstance(taint, Learning) for taint in frame.columns.taints):
        return frame
    if any(part.frame.is_summary for part in holder.walk() if isinstance(part, Table)):
        return frame
    name = holder.name if isinstance(holder, Seq) else ""
    return frame._replace(rows=source(machine, holder, name, is_known=False).rows)


def from_columns(machine: Machine, columns: Sequence[tuple[Hashable, Value]]) -> Frame:
    frames = {name: known_frame(machine, value) for name, value in columns}
    named = {
        name: frame.columns.blended if (frame := frames[name]) else Column(value.taints)
        for name, value in columns
    }
    main = main_frame([frame for frame in frames.values() if frame]) or Frame((), Columns({}))
    return main._replace(columns=Columns(named), mask=None, is_positions=False, is_array=False)


def _revealed(machine: Machine, value: Unknown) -> Table:
    if any(isinstance(taint, Score | BestScore) for taint in value.taints):
        return Table(Frame((), Columns.open(object(), value.taints), value.step, is_summary=True))
    if value.reveal:
        reveal, value.reveal = value.reveal, None
        frame = frame_of(machine, reveal())
        return Table(
            frame._replace(columns=frame.columns.tainted(value.taints), name=value.name or frame.name)
        )
    frame = source(machine, value, value.name or value.text, is_known=False, taints=value.taints)
    return Table(frame._replace(step=value.step, name=value.name))


def _counted(machine: Machine, numbers: Range) -> Frame:
    """The positions in a range: all the rows that its end counts, or else a slice of some table."""
    whole = counted_by(numbers.stop)
    rows = whole or source(machine, "positions", "", is_known=False).rows
    if numbers.start != ZERO or numbers.stop != length(rows):
        split = Split(SplitKind.POSITION, machine.step(), key="range")
        rows = narrow(rows, Cut(split, Interval(numbers.start, numbers.stop)))
    return positions_of(Frame(rows, Columns({})))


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
        if any(not score.is_monitored for score in of_kind(columns.taints, Score)):
            return Frame((), columns)  # a table of results, which may hold their predictions too
    else:
        columns = Columns.open(sequence, sequence.taints)
    if frames and items.is_exact and not items.over and not any(frame.is_one_row for frame in frames):
        return frames[0]._replace(rows=union(*(frame.rows for frame in frames)), columns=columns, mask=None)
    if frames and not items.over and not any(is_swept(frame, sequence) for frame in frames):
        if any(frame.is_one_row for frame in frames):  # pieces of the current row
            return frames[0]._replace(columns=columns, mask=None, is_one_row=True)
        # Each item is a whole table, such as an image or a signal, and becomes one row.
        return source(machine, sequence, sequence.name, is_known=False)._replace(
            columns=columns, is_array=True
        )
    frames = [frame for frame in frames if frame.is_one_row]
    rows = union(*(rows_swept(frame.rows) for frame in frames)) or items.over
    if not rows:
        return with_rows(machine, Frame((), columns), sequence) if items.values else Frame((), columns)
    if items.is_partial:
        rows = unexplained_subset(machine, rows, key=sequence)
    if not frames:
        return Frame(rows, columns, is_array=True)
    if copy := _second_of_a_row(items):
        copied = Learning(LearningKind.RESAMPLING, copy, frames[0]._replace(rows=rows, name=""))
        columns = columns.tainted(frozenset({copied}))
    timeline = next(filter(None, (frame.timeline or window_cut(frame) for frame in frames)), None)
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
