"""Table methods that give it another shape."""

from leaklint.flow.columns import ENCODED, Columns, Field, OneHot, detached
from leaklint.flow.frames import Frame
from leaklint.libraries.frames.columns import (
    keys_in,
)
from leaklint.libraries.frames.rowwise import recast, to_array
from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.hooks import DECLINED
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, frame_of, known_frame, new_table


@handler
def dummies(call: Call) -> Value:
    """The encoded columns take new names, so what is dropped afterwards cannot be followed."""
    frame = call.frame
    columns = frame.columns
    names = keys_in(listed) if (listed := call.get("columns")) else [None]
    is_complete = call.constant("drop_first", False) is False and not call.get("prefix", "prefix_sep")
    whole = frozenset(Field(OneHot, name) for name in names if is_complete and isinstance(name, str | None))
    if columns.only and not listed:
        columns = Columns.single(columns.only)
    elif listed:
        encoded = columns.get(None)._replace(taints=columns.select(names).taints, sources=whole)
        columns = columns.drop(names).beside(Columns.single(encoded))
    elif rest := columns.rest:
        kept = (
            {Field(rest.field.table, ENCODED)}
            if rest.field and not call.get("prefix", "prefix_sep")
            else set()
        )
        columns = columns._replace(
            rest=rest._replace(field=Field.fresh(), sources=rest.sources | kept | whole)
        )
    return call.returning(frame._replace(columns=columns, is_array=False))


@handler
def align(call: Call) -> Value:
    both = (call.first, call.given("other"))
    frames = (frame_of(call.machine, value) for value in both)
    return Seq.of(
        *(new_table(call.machine, frame._replace(columns=frame.columns.uncertain())) for frame in frames)
    )


@handler
def rearrange(call: Call) -> Value:
    """Rows become columns or columns rows, so that the result is another data set."""
    machine = call.machine
    frame = call.frame.reordered
    rows = machine.opaque_subset(frame.rows)
    return new_table(
        machine, frame.unmasked._replace(rows=rows, columns=detached(frame.columns.uncertain()).mixed())
    )


@handler
def transpose(call: Call) -> Value:
    """With axes given, it is taken to reorder those within a row."""
    frame = known_frame(call.machine, call.first)
    if frame is None or call.values[1:] or frame.columns.only or isinstance(call.first, Seq):
        return recast(call)
    frame = _with_windows_as_columns(call.machine, frame)
    return call.returning(frame._replace(is_transposed=not frame.is_transposed))


@handler
def swap_axes(call: Call) -> Value:
    is_transposed = {axis.identity for axis in call.values[1:]} == {0, 1}
    return transpose(call._replace(arguments=[call.first], keywords={})) if is_transposed else recast(call)


@handler
def stack_along(call: Call) -> Value:
    value = to_array(call)
    if isinstance(value, Table) and call.constant("axis", 0) not in (0, ...):
        return Table(_with_windows_as_columns(call.machine, value.frame))
    return value


def _with_windows_as_columns(machine: Machine, frame: Frame) -> Frame:
    """Windows that were cut along every sample at once, as in `trials[:, at : at + width]`, are features.

    Those that were cut down the rows are lags, and each row is still a window.
    """
    is_along_samples = all(part.cuts and part.cuts[-1].is_incidental for part in frame.rows)
    is_cut_so = is_along_samples and frame.timeline in machine.flow.window_cuts
    return frame._replace(timeline=None) if is_cut_so else frame


@handler
def with_inserted_column(call: Call) -> Value:
    """As in `np.insert(X, 0, 1, axis=1)`, after which the other columns are at other positions."""
    if not call.along_columns:
        return DECLINED
    frame = call.frame
    return call.returning(frame.with_values(frame.columns.uncertain().tainted(call.given("values").taints)))


@handler
def each_record(call: Call) -> Value:
    is_listed = call.constant("orient") == "records" and call.frame.holds_data
    return call.machine.call_method(call.first, "itertuples") if is_listed else DECLINED
