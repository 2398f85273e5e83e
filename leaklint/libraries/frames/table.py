"""The table value."""

from collections.abc import Hashable, Sequence

from leaklint.flow.columns import Column, Columns
from leaklint.flow.frames import Frame
from leaklint.flow.relations import contain, share_origin
from leaklint.flow.rows import (
    Cut,
    Origin,
    Part,
    Rows,
    Split,
    SplitKind,
    narrow,
)
from leaklint.flow.steps import Step
from leaklint.flow.taints import Taints
from leaklint.values.heap import HeapCell
from leaklint.values.machine import Machine
from leaklint.values.values import Value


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
    is_untouched = not other.columns.taints and not any(part.cuts for part in other.rows)
    is_worked_on = bool(frame.rows and (frame.columns.taints or frame.rows[0].cuts))
    return is_untouched and is_worked_on and not share_origin(frame.rows, other.rows)


class Table(Value):
    """A data frame, series, array or tensor; also a statistic or a score, which has no rows."""

    __slots__ = ("cell",)

    def __init__(self, frame: Frame) -> None:
        self.cell = HeapCell(frame, join_frames)

    @property
    def frame(self) -> Frame:
        return self.cell.value

    @property
    def own_taints(self) -> Taints:
        return self.cell.value.columns.taints

    taints = own_taints
    parts = ()

    @property
    def step(self) -> Step | None:
        return self.cell.value.step

    @property
    def steps(self) -> list[Step]:
        return [step] if (step := self.cell.value.step) else []

    def name_as(self, name: str) -> None:
        if self.cell.value.name != name:
            self.cell.value = self.cell.value._replace(name=name)

    def joined(self, other: Value) -> Value:
        if isinstance(other, Table):
            return Table(join_frames(self.frame, other.frame))
        return self.tainted(other.taints)

    def tainted(self, taints: Taints) -> "Table":
        return Table(self.frame._replace(columns=self.frame.columns.tainted(taints))) if taints else self


def new_table(machine: Machine, frame: Frame) -> Table:
    """A table that the current operation produced."""
    # By position, which is three times as fast as `_replace`.
    return Table(Frame(frame.rows, frame.columns, machine.step(frame.step), *frame[3:]))


def change(machine: Machine, table: Table, frame: Frame) -> None:
    machine.heap.set(table.cell, frame._replace(step=machine.step(frame.step), name=table.frame.name))


def summary(machine: Machine, taints: Taints) -> Table:
    return Table(Frame((), Columns.open(object(), taints), machine.step(), is_summary=True))


def source(
    machine: Machine, key: Hashable, name: str, *, is_known: bool, taints: Taints = frozenset()
) -> Frame:
    """All the rows of an origin, which is the same origin for the same key."""
    origin = machine.origins.get(key) or machine.origins.setdefault(key, Origin(name, is_known))
    return Frame((Part(origin),), Columns.open(origin, taints))


def positions_of(frame: Frame) -> Frame:
    blank = Columns.single(Column(is_date=frame.timeline is not None))
    return frame._replace(columns=blank, is_positions=True, mask=None, is_grouped=False)


def unexplained_subset(
    machine: Machine, rows: Rows, by: SplitKind = SplitKind.UNKNOWN, key: Hashable = None
) -> Rows:
    return narrow(rows, Cut(Split(by, machine.step(), key=key), 1))


def main_frame(frames: Sequence[Frame]) -> Frame | None:
    """Among tables that are combined, the one whose rows the result has."""
    if len(frames) < 2:
        return frames[0] if frames else None
    main = min(frames, key=lambda f: (not f.rows, f.is_summary, f.is_positions, not f.is_one_row))
    timeline = next(filter(None, (frame.timeline for frame in frames if not frame.is_summary)), None)
    return main._replace(timeline=timeline) if timeline and not main.timeline else main
