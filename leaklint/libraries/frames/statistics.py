"""Summaries of rows."""

from collections.abc import Hashable

from leaklint.flow.choices import choose
from leaklint.flow.columns import Column, Columns, Field, detached, determined_by, renewed
from leaklint.flow.events import Choice, Evaluation, Learning, LearningKind, Score
from leaklint.flow.frames import Extent, Frame
from leaklint.flow.scores import record_score
from leaklint.flow.taints import is_prediction, of_kind
from leaklint.flow.windows import statistic_of_window
from leaklint.libraries.frames.columns import under_name
from leaklint.libraries.frames.rowwise import combine
from leaklint.libraries.frames.time_series import holds_dates
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Value, taints_of
from leaklint.values.calls import Call
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, frame_of, known_frame, new_table, summary
from leaklint.values.unknown import Unknown, derived_unknown
from leaklint.vocabulary import Kind, Measure

_DOWN_THE_ROWS = (0, "index", "rows", "time")


def names_in(column: Column) -> frozenset[Hashable]:
    """The columns whose values are in this one, also by way of their group's statistics."""
    grouped = (
        taint for taint in of_kind(column.taints, Learning) if taint.kind is LearningKind.GROUP_STATISTIC
    )
    return frozenset(field.key for field in column.fields).union(*(taint.subjects or () for taint in grouped))


def summarised(machine: Machine, frame: Frame, *, of_values: bool = True) -> Columns:
    """Each column's summary, which carries what was learnt from that column."""
    kind = LearningKind.GROUP_STATISTIC if frame.is_grouped else LearningKind.STATISTIC

    def learnt(column: Column) -> Column:
        if frame.is_grouped and _is_group_statistic(column, frame):  # so this only makes a lookup of it
            return column
        subjects = None if column is frame.columns.rest else names_in(column)
        learning = Learning(kind, machine.step(), frame, subjects if of_values else frozenset())
        kept = (taint for taint in column.taints if not taint.needs_certainty and of_values)
        return Column(frozenset({*kept, learning}), Field.fresh(), is_certain=column.is_certain)

    return frame.columns.each(learnt)


def _is_group_statistic(column: Column, frame: Frame) -> bool:
    return not column.sources and any(
        learning.kind is LearningKind.GROUP_STATISTIC and learning.data.grouped_by == frame.grouped_by
        for learning in of_kind(column.taints, Learning)
        if learning.rows == frame.rows and frame.grouped_by
    )


def summary_of(machine: Machine, frame: Frame, columns: Columns) -> Table:
    """A summary has no rows, unless it has one for each group: then it can be a data set of its own."""
    rows = machine.source(machine.step(), "", is_known=False).rows if frame.is_grouped else ()
    timeline = frame.groups.by_date if frame.groups else None
    if rows:
        named = {
            name: under_name(each, name) if isinstance(name, str) else each
            for name, each in columns.named.items()
        }
        columns = columns._replace(named=named)
    return new_table(machine, Frame(rows, columns, frame.step, timeline=timeline, extent=Extent.SUMMARY))


def across_columns(machine: Machine, frame: Frame) -> Table:
    """Of the current row or window of a loop, it may also be a summary down the window."""
    if frame.is_one_row or frame.columns.rest or not all(each.is_certain for each in frame.columns.all):
        return new_table(machine, frame.with_values(renewed(Columns.single(frame.columns.blended))))
    return new_table(machine, frame.with_values(Columns.single(determined_by(frame.columns.all))))


@handler
def statistic(call: Call) -> Value:
    machine, data = call.machine, call.first
    if isinstance(data, Unknown) and data.amount and not data.reveal:
        return derived_unknown(machine, call.values)
    frame = frame_of(machine, data)
    if scores := of_kind(frame.columns.taints, Score):
        return _of_scores(call, frame, scores)
    axis = (call.get("axis", "dim") or Const(0)).identity
    if not frame.rows:
        return summary(machine, taints_of(call.values))
    if isinstance(data, Seq) and is_prediction(frame.columns.taints):  # an ensemble's predictions
        return new_table(machine, frame)
    if _is_list_of_columns(data) and (
        axis == 0 if call.get("axis") else call.entry.kind is not Kind.STATISTIC
    ):
        return combine(machine, data.parts)
    if call.constant("level") == 0:
        return new_table(machine, frame._replace(columns=detached(frame.columns)))
    if any(cut.is_before_the_current_row for cut in frame.rows[0].cuts):  # a trailing window
        return summary(machine, frame.columns.taints)
    if (axis[0] if isinstance(axis, tuple) and axis else axis) not in _DOWN_THE_ROWS:
        return across_columns(machine, frame)
    if frame.is_one_row:
        return across_columns(machine, frame.tainted(statistic_of_window(machine, frame)))
    is_count = frame.mask is not None and call.entry.measures is Measure.TOTAL
    column = frame.columns.blended
    is_a_date = column.is_date or (column.is_calendar and call.entry.measures is Measure.EXTREME)
    if (is_count or frame.is_positions or is_a_date or holds_dates(frame)) and not frame.is_grouped:
        return Unknown()
    return summary_of(machine, frame, summarised(machine, frame))


def _is_list_of_columns(data: Value) -> bool:
    frames = [part.frame for part in data.parts if isinstance(part, Table)]
    are_whole = all(frame.rows == frames[0].rows and not frame.is_one_row for frame in frames)
    return isinstance(data, Seq) and 0 < len(frames) == len(data.parts) and are_whole


def _of_scores(call: Call, frame: Frame, scores: list[Score]) -> Value:
    machine, taints, measure = call.machine, frame.columns.taints, call.entry.measures
    errors = [score for score in scores if score.is_monitored and not taints.isdisjoint(score.evaluations)]
    if errors or measure is Measure.AREA:
        evaluations = [evaluation for score in errors or scores for evaluation in score.evaluations]
        kept = (taint for taint in taints if taint.reaches_scores)
        total = record_score(machine, evaluations)
        total.is_of_residuals = all(score.is_of_residuals for score in errors or scores)
        return summary(machine, frozenset({total, *kept}))
    for score in scores:
        score.has_spread |= measure in (Measure.SPREAD, Measure.EXTREME)
        if measure is Measure.MEAN:
            score.means.append(machine.step())
    # Beside a mean of the same scores, an extreme shows the spread. On a curve, it is a metric of its own.
    picks = (
        measure is Measure.EXTREME
        and (not call.along_columns or _are_of_runs_and_epochs(scores))
        and not any(score.is_curve for score in scores)
        and all(mean.repeats_without(machine.step()) for score in scores for mean in score.means)
    )
    chosen = choose(machine, taints, is_kept=False) if picks else frozenset()
    return new_table(machine, Frame((), frame.columns.tainted(chosen), extent=Extent.SUMMARY))


def _are_of_runs_and_epochs(scores: list[Score]) -> bool:
    """As in `accuracy[run, epoch] = ...`, where each row of the table has rivals of its own."""
    return len(scores) == 1 and sum(not loop.unrolled for loop in scores[0].step.context.loops) > 1


@handler
def count(call: Call) -> Value:
    """A size is no statistic, but the size of each group is."""
    frame = call.frame
    if not (frame.is_grouped and frame.rows):
        return Unknown()
    return summary_of(call.machine, frame, summarised(call.machine, frame, of_values=False))


@handler
def frequencies(call: Call) -> Value:
    frame = known_frame(call.machine, call.first)
    if frame is None or not frame.rows or frame.is_one_row:
        return derived_unknown(call.machine, call.values)
    return summary_of(call.machine, frame, summarised(call.machine, frame).mixed())


@handler
def covariance(call: Call) -> Value:
    """Of the columns, whichever way the table was turned for it."""
    frame = frame_of(call.machine, call.first)
    return frequencies(call._replace(arguments=[Table(frame._replace(is_transposed=False))]))


@handler
def singular_values(call: Call) -> Value:
    """The first factor has the table's rows. All three were learnt from them."""
    learnt = covariance(call)
    return Seq.of(combine(call.machine, [call.first, learnt]), learnt, learnt)


def _is_a_distance(value: Value) -> bool:
    """As `abs(fnr - fpr)` is."""
    return value.step is not None and value.step.site.member in ("abs", "absolute", "fabs")


@handler
def best_position(call: Call) -> Value:
    """`argmax` picks a candidate by its score, or a class by its probability."""
    taints = call.first.taints
    if scores := of_kind(taints, Score):
        chosen = choose(call.machine, taints)
        for choice in of_kind(chosen, Choice):
            choice.is_a_crossing = all(score.is_curve for score in scores) and _is_a_distance(call.first)
        return summary(call.machine, chosen)
    frame = known_frame(call.machine, call.first)
    if frame and frame.rows and (of_kind(taints, Evaluation) or call.get("axis", "dim")):
        return call.returning(frame)
    return summary(call.machine, taints)


@handler
def normaliser(call: Call) -> Value:
    frame = call.frame
    is_within_rows = call.along_columns or call.constant("axis") in (2, 3, 4) or frame.is_one_row
    if is_within_rows or not frame.rows or call.get(call.entry.given_by):
        return combine(call.machine, call.values)
    subjects = names_in(frame.columns.blended)
    learning = Learning(LearningKind.STATISTIC, call.machine.step(), frame, subjects)
    values = new_table(call.machine, frame.with_values(frame.columns.tainted(frozenset({learning}))))
    # What it could have been given, it returns beside the values.
    is_pair = call.entry.given_by and call.constant("return_params", True)
    return Seq.of(values, summary(call.machine, frozenset({learning}))) if is_pair else values


@handler
def unit_norm(call: Call) -> Value:
    return normaliser(call) if call.constant("axis") == 0 else combine(call.machine, call.values)


@handler
def bin_values(call: Call) -> Value:
    """`cut` with a number of bins spreads them over the range of the values."""
    bins = call.get("bins")
    if isinstance(bins, Seq) and bins.items.is_exact:  # the outer edges only let every value in
        return combine(call.machine, [call.first, *bins.items.values[1:-1]])
    return normaliser(call) if isinstance(call.constant("bins"), int) else combine(call.machine, call.values)
