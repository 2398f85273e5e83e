"""Making series, cutting them in time, and deriving features from them."""

from leaklint.flow.events import Learning, LearningKind
from leaklint.flow.rows import Condition, Cut
from leaklint.libraries.frames.columns import select_columns
from leaklint.libraries.frames.masks import split_by_value
from leaklint.libraries.frames.reshaping import rearrange
from leaklint.libraries.frames.statistics import normaliser
from leaklint.libraries.frames.time_series import as_series, is_date
from leaklint.libraries.learning.splitting import aligned_frames, side_of
from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.hooks import External
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, as_table, change, frame_of, new_table


@handler
def time_series(call: Call) -> Value:
    """A series of some columns of a table, or of what the reader that `same_as` names makes of a file."""
    machine, data = call.machine, call.given("data")
    frame = frame_of(
        machine, machine.invoke(External(call.entry.same_as), [data]) if call.entry.same_as else data
    )
    if names := call.get("columns"):
        frame = select_columns(machine, frame, names)
    return call.returning(as_series(machine, frame))


@handler
def cut_in_time(call: Call) -> Value:
    """The rows before a point in time and those after it, or the one of the two that `side` numbers."""
    split, point = split_by_value(call.machine, "index"), Condition(True, call.given("point").identity)
    sides = [call.returning(side_of(call.frame, Cut(split, point, is_before))) for is_before in (True, False)]
    side = call.constant("side")
    return sides[side] if isinstance(side, int) else Seq.of(*sides)


@handler
def add_past_values(call: Call) -> Value:
    """A transformer that adds lags or trailing windows, and so takes its rows for a series."""
    return call.returning(as_series(call.machine, frame_of(call.machine, call.given("X"))))


@handler
def select_by_labels(call: Call) -> Value:
    frame = aligned_frames(call.machine, [call.first, call.given("y")])[0]
    chosen = frozenset({Learning(LearningKind.SELECTION, call.machine.step(), frame)})
    return new_table(call.machine, frame.with_values(frame.columns.uncertain().tainted(chosen)))


@handler
def roll_series(call: Call) -> Value:
    """Each series in a long table becomes many windows that overlap."""
    step = call.machine.step()
    call.machine.flow.window_cuts.add(step)
    return call.returning(frame_of(call.machine, rearrange(call))._replace(timeline=step))


@handler
def summarise_series(call: Call) -> Value:
    """A row for each series in a long table. They follow each other in time only as windows or dates."""
    series = call.frame
    are_windows = series.timeline in call.machine.flow.window_cuts
    are_in_time = are_windows or is_date(series.columns, call.given("column_id").text)
    frame = frame_of(call.machine, rearrange(call))
    return call.returning(frame if are_in_time else frame._replace(timeline=None))


@handler
def summarise_and_select(call: Call) -> Value:
    """Features of each series in a long table, of which those are kept that go with the labels."""
    return select_by_labels(call._replace(arguments=[summarise_series(call), *call.arguments[1:]]))


@handler
def impute_in_place(call: Call) -> Value:
    table, filled = as_table(call.machine, call.first), normaliser(call)
    if isinstance(filled, Table):
        change(call.machine, table, filled.frame)
    return table
