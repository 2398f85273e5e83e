"""Operations that compute each row from that row alone, and calls that are not understood."""

from collections.abc import Sequence

from leaklint.flow.columns import NO_MARKS, Column, Columns, Field, blend, is_prediction, surviving_doubt
from leaklint.flow.events import Handover, resamplings_in
from leaklint.flow.frames import Frame
from leaklint.flow.roles import role_of
from leaklint.libraries.call import Call, handler
from leaklint.libraries.frames.table import (
    Table,
    change,
    frame_of,
    known_frame,
    made,
    main_frame,
    unexplained_subset,
)
from leaklint.libraries.learning.scoring import may_be_truth, score_of
from leaklint.runtime.machine import Machine
from leaklint.runtime.values import NONE, TRUE, Const, Dict, Seq, Unknown, Value, identity, marks_of


def combine(machine: Machine, values: Sequence[Value]) -> Value:
    """The value computed element by element from these."""
    values = [value.settled for value in values if not isinstance(value, Const)]
    known = [(value, known_frame(machine, value)) for value in values]
    frames = [frame for _, frame in known if frame]
    main = main_frame(frames)
    perhaps_data = [
        value for value in values if isinstance(value, Unknown) and (value.reveal or not value.amount)
    ]
    if main is None or (not main.rows and perhaps_data):
        return passed_on(machine, values, perhaps_data[0] if perhaps_data else None)
    others = [
        frame.columns.blended if frame and frame.rows and not frame.is_summary else Column(value.marks)
        for value, frame in known
        if frame is None or frame.columns is not main.columns
    ]
    columns = main.columns
    if any(other.field for other in others):
        columns = columns.each(lambda column: _blend_into(column, others))
    else:
        columns = columns.marked(NO_MARKS.union(*(other.marks for other in others)))
    if any(column.constants for column in columns.named.values()):
        columns = columns.each(lambda column: column._replace(constants=()))
    return made(machine, main._replace(columns=columns, mask=None, is_positions=False))


def _blend_into(column: Column, others: list[Column]) -> Column:
    blended = blend([column._replace(is_certain=True), *others])
    return blended._replace(is_certain=column.is_certain, field=blended.field or column.field)


def passed_on(machine: Machine, values: Sequence[Value], like: Value | None = None) -> Unknown:
    """An unknown value that depends on these."""
    marks = marks_of(values)
    return Unknown(marks, machine.step() if marks else None, reveal=(lambda: like) if like else None)


def renewed(columns: Columns) -> Columns:
    """Columns that are computed from these, but no longer hold the same values."""
    return columns.each(lambda column: Column(column.marks, Field.fresh(), column.fields, column.is_certain))


def detached(columns: Columns) -> Columns:
    """Columns whose values come from other rows, or from who knows where."""
    return columns.each(lambda column: Column(column.marks, Field.fresh(), is_certain=column.is_certain))


def result(call: Call, frame: Frame) -> Value:
    """Return the new frame or, given `inplace=True`, store it."""
    table = call.first
    if isinstance(table, Table) and call.is_set("inplace"):
        change(call.machine, table, frame)
        return NONE
    return made(call.machine, frame)


@handler
def rowwise(call: Call) -> Value:
    value = combine(call.machine, call.values)
    return result(call, value.frame) if isinstance(value, Table) and call.is_set("inplace") else value


@handler
def inert(call: Call) -> Value:
    return Unknown()


@handler
def unchanged(call: Call) -> Value:
    """Returns its first argument, as a progress bar does."""
    return call.first


@handler
def recast(call: Call) -> Value:
    """The same values in another type or shape. The other arguments are only sizes and types."""
    frame = known_frame(call.machine, call.first)
    if frame is None:
        return (
            call.first if isinstance(call.first, Seq) else passed_on(call.machine, [call.first], call.first)
        )
    return made(call.machine, frame)


@handler
def to_array(call: Call) -> Value:
    data = call.first
    if isinstance(data, Seq) and all(isinstance(identity(item), str) for item in data.items.values):
        return data
    return made(call.machine, frame_of(call.machine, data)._replace(is_array=True))


@handler
def to_dates(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    columns = frame.columns.each(lambda column: column._replace(is_date=True))
    return made(call.machine, frame._replace(columns=columns)) if frame.rows else Unknown(call.first.marks)


@handler
def fill(call: Call) -> Value:
    """`fillna` and `replace`, which a dictionary confines to the columns that it names."""
    frame = frame_of(call.machine, call.first)
    strategy = call.constant("strategy")
    if strategy in ("mean", "min", "max"):
        call = call._replace(keywords={"value": call.machine.send(call.first, str(strategy))})
    if call.constant("method") in ("bfill", "backfill") or strategy == "backward":
        return call.machine.send(call.first, "bfill", (), {"inplace": call.get("inplace") or NONE})
    columns = frame.columns
    for given in call.values[1:]:
        if (
            isinstance(given, Dict)
            and not columns.only
            and all(isinstance(name, str) for name in given.entries)
        ):
            for name, (_, value) in given.entries.items():
                if marks := value.marks:
                    columns = columns.assign(name, columns.get(name).marked(marks))
        else:
            columns = columns.marked(given.marks - resamplings_in(given.marks))
    return result(call, frame._replace(columns=columns, mask=None))


def unknown_call(machine: Machine, values: Sequence[Value]) -> Value:
    """It passes on what its inputs learnt, learns nothing, and keeps their rows if they have the same."""
    frames = [part.frame for value in values for part in _shallow(value) if isinstance(part, Table)]
    frames = [frame for frame in frames if frame.rows and not frame.is_summary]
    predicted = [frame for frame in frames if is_prediction(frame.columns.marks)]
    if predicted and any(may_be_truth(frame, predicted[0]) for frame in frames if frame not in predicted):
        return score_of(machine, frames)
    if len({frame.rows for frame in frames}) != 1:
        hand_over(machine, values)
        unknowns = [value for value in values if isinstance(value.settled, Unknown) and value.marks]
        kept = Unknown(surviving_doubt(marks_of(values)))
        return passed_on(machine, [kept], unknowns[0] if len(unknowns) == 1 and not frames else None)
    first, step = frames[0], machine.step()
    rows = first.rows if first.is_one_row else unexplained_subset(machine, first.rows)
    marks = NO_MARKS.union(*(frame.columns.uncertain().blended.marks for frame in frames))
    marks |= marks_of(value for value in values if not isinstance(value.settled, Table))
    like = Frame(rows, Columns.open(object()), step, timeline=first.timeline, is_one_row=first.is_one_row)
    return Unknown(marks, step, reveal=lambda: Table(like))


def _shallow(value: Value) -> list[Value]:
    value = value.settled
    return value.walk() if isinstance(value, Seq) else [value]


def hand_over(machine: Machine, values: Sequence[Value]) -> None:
    """Record that the tables among these values go where they cannot be followed."""
    for value in values:
        for part in value.walk():
            if isinstance(part, Unknown) and part.marks and role_of(part.name):
                part = Table(frame_of(machine, part))
            if isinstance(part, Table) and (frame := part.frame).rows and frame.rows[0].role:
                machine.flow.handovers.append(Handover(frame, machine.step(frame.step)))


@handler
def encoded_with_categories(call: Call) -> Value:
    return Seq.of(recast(call), Unknown())


@handler
def update(call: Call) -> Value:
    return fill(call._replace(keywords={"inplace": TRUE}))
