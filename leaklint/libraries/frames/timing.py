"""Rows as a sequence in time: what shows them to be one, and what reads along it."""

import re
from collections.abc import Hashable

from leaklint.flow.amounts import ZERO, Amount
from leaklint.flow.columns import Column, Columns
from leaklint.flow.events import Learning, Lesson
from leaklint.flow.frames import Frame
from leaklint.libraries.call import Call, handler
from leaklint.libraries.frames.columns import keys_in, names_among, under_name
from leaklint.libraries.frames.rowwise import detached, passed_on, renewed, result
from leaklint.libraries.frames.table import frame_of, known_frame, made, positions_of, source
from leaklint.libraries.python.numbers import amount_of
from leaklint.runtime.machine import Machine
from leaklint.runtime.values import Const, Seq, Value

_DATE_NAME = re.compile(
    r"(.*[_ ])?(date|datetime|date_time|timestamp)|time|ds|.*[a-z](?-i:Date)", re.IGNORECASE
)


class Window(Value):
    """The result of `rolling`, `resample`, `.str` and their kin. Every method of it gives this table."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame


def is_date(columns: Columns, name: Hashable) -> bool:
    return isinstance(name, str) and (columns.get(name).is_date or bool(_DATE_NAME.fullmatch(name)))


def holds_dates(frame: Frame) -> bool:
    column = frame.columns.only
    return column is not None and (
        column.is_date or is_date(frame.columns, column.field and column.field.name)
    )


def in_time(machine: Machine, frame: Frame) -> Frame:
    if frame.is_summary and frame.rows:  # an aggregate that is used as a series is a data set of its own
        named = {name: under_name(column, name) for name, column in frame.columns.named.items()}
        frame = frame._replace(columns=frame.columns._replace(named=named), is_summary=False)
    return frame._replace(timeline=frame.timeline or machine.step())


def _along_time(
    machine: Machine, frame: Frame, ahead: Amount | None = None, *, takes_in_own_row: bool = False
) -> Frame:
    """Values that are computed from neighbouring rows: from later ones if it reads `ahead`."""
    columns = renewed(frame.columns) if takes_in_own_row else detached(frame.columns)
    if ahead is not None:
        columns = columns.marked(frozenset({Learning(Lesson.LOOK_AHEAD, machine.step(), frame, reach=ahead)}))
    moved = frame._replace(columns=columns, mask=None, is_grouped=False)
    return in_time(machine, moved) if frame.rows and not frame.is_one_row else moved


@handler
def shift(call: Call) -> Value:
    machine = call.machine
    frame = frame_of(machine, call.first)
    if call.along_columns or (call.name == "diff" and frame.is_array and not frame.columns.only):
        return made(machine, frame._replace(columns=detached(frame.columns)))
    periods = amount_of(call.get("periods", "n") or Const(1))
    if periods.is_negative:
        return made(machine, _along_time(machine, frame, periods.scaled(-1)))
    if call.name == "shift":
        frame = frame._replace(columns=frame.columns.each(lambda column: _lagged(column, periods)))
    return made(machine, _along_time(machine, frame, takes_in_own_row=call.name != "shift"))


def _lagged(column: Column, periods: Amount) -> Column:
    """A lag takes back a look ahead, unless it is plainly shorter."""

    def still_ahead(mark: Learning) -> bool:
        gap = mark.reach.minus(periods)
        return not gap.terms and gap.constant > 0

    marks = (m for m in column.marks if not (isinstance(m, Learning) and m.needs_certainty) or still_ahead(m))
    return column._replace(marks=frozenset(marks))


@handler
def window(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    half = amount_of(call.get("window") or Const(2)).scaled(0.5)
    ahead = half._replace(constant=int(half.constant)) if call.is_set("center") else None
    takes_in_own_row = ahead is None and call.constant("closed") not in ("left", "neither", ...)
    return Window(_along_time(call.machine, frame, ahead, takes_in_own_row=takes_in_own_row))


@handler
def moving_statistic(call: Call) -> Value:
    made_window = window(call)
    return made(call.machine, made_window.frame) if isinstance(made_window, Window) else made_window


@handler
def resample_time(call: Call) -> Value:
    return Window(in_time(call.machine, frame_of(call.machine, call.first))._replace(is_grouped=False))


@handler
def running_total(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    return made(call.machine, frame._replace(columns=renewed(frame.columns), is_grouped=False, mask=None))


@handler
def from_other_rows(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    return made(call.machine, frame._replace(columns=detached(frame.columns), is_grouped=False, mask=None))


@handler
def fill_backwards(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)._replace(is_grouped=False)
    if frame.timeline and not call.along_columns:
        ahead = Learning(Lesson.LOOK_AHEAD, call.machine.step(), frame, reach=ZERO)
        frame = frame._replace(columns=frame.columns.marked(frozenset({ahead})))
    return result(call, frame)


@handler
def set_index(call: Call) -> Value:
    machine, keys = call.machine, call.get("keys") or Seq.of()
    frame = frame_of(machine, call.first)
    given = known_frame(machine, keys)
    if holds_dates(given) if given else any(is_date(frame.columns, name) for name in keys_in(keys)):
        frame = in_time(machine, frame)
    elif given is None:
        frame = frame._replace(unique_by=names_among(keys))
    if given is None and call.constant("drop", True):
        frame = frame._replace(columns=frame.columns.drop(keys_in(keys)))
    return result(call, frame)


@handler
def date_range(call: Call) -> Value:
    frame = source(call.machine, call.machine.step(), "", is_known=False)
    dates = positions_of(in_time(call.machine, frame))
    return made(call.machine, dates._replace(is_positions=False, timeline=None))


@handler
def sliding_windows(call: Call) -> Value:
    frame = known_frame(call.machine, call.first)
    if frame is None:
        return passed_on(call.machine, call.values)
    return made(call.machine, _along_time(call.machine, frame._replace(columns=frame.columns.uncertain())))


@handler
def regular_times(call: Call) -> Value:
    return made(call.machine, in_time(call.machine, frame_of(call.machine, call.first)))
