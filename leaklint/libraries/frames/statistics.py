"""Summaries of rows: statistics, group aggregates, and scores of columns against the labels."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from leaklint.flow.columns import Column, Columns, Field, is_prediction, of_kind
from leaklint.flow.events import Evaluation, Grouping, Learning, Lesson, Score
from leaklint.flow.frames import Frame
from leaklint.flow.rows import union
from leaklint.libraries.call import Call, constant_of, handler
from leaklint.libraries.frames.columns import keys_in, select_columns
from leaklint.libraries.frames.expressions import Expression, assignments
from leaklint.libraries.frames.reshaping import rearrange
from leaklint.libraries.frames.rowwise import combine, detached, passed_on, renewed
from leaklint.libraries.frames.table import Table, as_table, frame_of, known_frame, made, source, summary
from leaklint.libraries.frames.timing import Window, holds_dates, is_date
from leaklint.libraries.learning.choosing import choose
from leaklint.libraries.learning.scoring import record_score, score_of
from leaklint.libraries.vocabulary import Kind
from leaklint.runtime.machine import Machine
from leaklint.runtime.values import Const, Dict, External, Seq, Unknown, Value, identity, marks_of

_EXTREMES = ("max", "min", "amax", "amin", "nanmax", "nanmin")
_SPREADS = (
    "std",
    "var",
    "stdev",
    "pstdev",
    "nanstd",
    "sem",
    "describe",
    "percentile",
    "quantile",
    *_EXTREMES,
)
_DOWN_THE_ROWS = (0, "index", "rows")
_COUNTS = ("count", "size", "len")


def names_in(column: Column) -> frozenset[Hashable]:
    """The columns whose values are in this one, also by way of their group's statistics."""
    grouped = (mark for mark in of_kind(column.marks, Learning) if mark.lesson is Lesson.GROUP_STATISTIC)
    return frozenset(field.key for field in column.fields).union(*(mark.subjects or () for mark in grouped))


def summarised(machine: Machine, frame: Frame, *, of_values: bool = True) -> Columns:
    """Each column's summary, which carries what was learnt from that column."""
    lesson = Lesson.GROUP_STATISTIC if frame.is_grouped else Lesson.STATISTIC

    def learnt(column: Column) -> Column:
        if frame.is_grouped and _is_group_statistic(column, frame):  # so this only makes a lookup of it
            return column
        subjects = None if column is frame.columns.rest else names_in(column)
        learning = Learning(lesson, machine.step(), frame, subjects if of_values else frozenset())
        kept = (mark for mark in column.marks if not mark.needs_certainty and of_values)
        return Column(frozenset({*kept, learning}), Field.fresh(), is_certain=column.is_certain)

    return frame.columns.each(learnt)


def _is_group_statistic(column: Column, frame: Frame) -> bool:
    return not column.sources and any(
        learning.lesson is Lesson.GROUP_STATISTIC and learning.data.grouped_by == frame.grouped_by
        for learning in of_kind(column.marks, Learning)
        if learning.rows == frame.rows and frame.grouped_by
    )


def _summary_of(machine: Machine, frame: Frame, columns: Columns) -> Table:
    """A summary has no rows, unless it has one for each group: then it can be a data set of its own."""
    rows = source(machine, machine.step(), "", is_known=False).rows if frame.is_grouped else ()
    timeline = frame.grouped_by_date if frame.is_grouped else None
    return made(machine, Frame(rows, columns, frame.step, timeline=timeline, is_summary=True))


def _across_columns(machine: Machine, frame: Frame) -> Table:
    return made(machine, frame._replace(columns=renewed(Columns.single(frame.columns.blended)), mask=None))


@handler
def statistic(call: Call) -> Value:
    machine, data = call.machine, call.first
    if isinstance(data, Unknown) and data.amount and not data.reveal:
        return passed_on(machine, call.values)
    if isinstance(data, Expression):
        return machine.send(data, call.name)
    frame = frame_of(machine, data)
    if scores := of_kind(frame.columns.marks, Score):
        return _of_scores(call, frame, scores)
    axis = identity(call.get("axis", "dim") or Const(0))
    if not frame.rows:
        return summary(machine, marks_of(call.values))
    if isinstance(data, Seq) and is_prediction(frame.columns.marks):  # an ensemble's predictions
        return made(machine, frame)
    if _is_list_of_columns(data) and (
        axis == 0 if call.get("axis") else call.entry.kind is not Kind.STATISTIC
    ):
        return combine(machine, data.parts)
    if call.constant("level") == 0:
        return made(machine, frame._replace(columns=detached(frame.columns)))
    if any(cut.is_before_the_current_row for cut in frame.rows[0].cuts):  # a trailing window
        return summary(machine, frame.columns.marks)
    if frame.is_one_row or (axis[0] if isinstance(axis, tuple) and axis else axis) not in _DOWN_THE_ROWS:
        return _across_columns(machine, frame)
    is_count = frame.mask is not None and call.name in ("sum", "count_nonzero")
    if (
        is_count or frame.is_positions or frame.columns.blended.is_date or holds_dates(frame)
    ) and not frame.is_grouped:
        return Unknown()
    return _summary_of(machine, frame, summarised(machine, frame, of_values=call.name not in _COUNTS))


def _is_list_of_columns(data: Value) -> bool:
    frames = [part.frame for part in data.parts if isinstance(part, Table)]
    are_whole = all(frame.rows == frames[0].rows and not frame.is_one_row for frame in frames)
    return isinstance(data, Seq) and 0 < len(frames) == len(data.parts) and are_whole


def _of_scores(call: Call, frame: Frame, scores: list[Score]) -> Value:
    machine, marks = call.machine, frame.columns.marks
    errors = [score for score in scores if score.is_watched and not marks.isdisjoint(score.evaluations)]
    if errors or call.name == "auc":
        evaluations = [evaluation for score in errors or scores for evaluation in score.evaluations]
        kept = (mark for mark in marks if mark.reaches_scores)
        return summary(machine, frozenset({record_score(machine, evaluations), *kept}))
    for score in scores:
        score.has_spread |= call.name in _SPREADS
        if call.name in ("mean", "average"):
            score.means.append(machine.step())
    # Beside a mean, an extreme shows the spread. On a curve, it is a metric of its own.
    picks = (
        call.name in _EXTREMES
        and not call.along_columns
        and not any(score.means or score.is_curve for score in scores)
    )
    chosen = choose(machine, marks, is_kept=False) if picks else frozenset()
    return made(machine, Frame((), frame.columns.marked(chosen), is_summary=True))


@handler
def count(call: Call) -> Value:
    """A size is no statistic, but the size of each group is."""
    return statistic(call) if frame_of(call.machine, call.first).is_grouped else Unknown()


@handler
def frequencies(call: Call) -> Value:
    frame = known_frame(call.machine, call.first)
    if frame is None or not frame.rows or frame.is_one_row:
        return passed_on(call.machine, call.values)
    return _summary_of(call.machine, frame, summarised(call.machine, frame).mixed())


@handler
def best_position(call: Call) -> Value:
    """`argmax` picks a candidate by its score, or a class by its probability."""
    marks = call.first.marks
    if of_kind(marks, Score):
        return summary(call.machine, choose(call.machine, marks))
    frame = known_frame(call.machine, call.first)
    if frame and frame.rows and (of_kind(marks, Evaluation) or call.get("axis", "dim")):
        return made(call.machine, frame)
    return summary(call.machine, marks)


@handler
def normaliser(call: Call) -> Value:
    frame = frame_of(call.machine, call.first)
    if call.along_columns or frame.is_one_row or not frame.rows or call.get(call.entry.given_by):
        return combine(call.machine, call.values)
    subjects = names_in(frame.columns.blended)
    learning = Learning(Lesson.STATISTIC, call.machine.step(), frame, subjects)
    values = made(
        call.machine, frame._replace(columns=frame.columns.marked(frozenset({learning})), mask=None)
    )
    # What it could have been given, it returns beside the values.
    return Seq.of(values, summary(call.machine, frozenset({learning}))) if call.entry.given_by else values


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


def _association(call: Call, *, takes_labels: bool) -> Value:
    machine = call.machine
    given = [value for value in call.values[:2] if not isinstance(value, Const)]
    frames = [frame for value in given if (frame := frame_of(machine, value)).rows]
    if len(frames) == 1 and frames[0].is_summary and (counts := of_kind(frames[0].columns.marks, Learning)):
        crossed = replace(
            counts[-1], lesson=Lesson.CORRELATION, step=machine.step()
        )  # a test of a cross table
        return summary(machine, frozenset({crossed}))
    if not frames or frames[0].is_one_row or of_kind(marks_of(given), Evaluation):
        return summary(machine, marks_of(given))
    whole = frames[0]._replace(rows=union(*(frame.rows for frame in frames)))
    if len(given) < 2 and (not takes_labels or not frames[0].columns.only):
        learning = Learning(Lesson.CORRELATION, machine.step(), whole)
    elif takes_labels and not _are_two_columns(frames):
        learning = Learning(Lesson.SELECTION, machine.step(), whole)
    else:
        subjects = frozenset().union(*(names_in(frame.columns.blended) for frame in frames))
        learning = Learning(Lesson.CORRELATION, machine.step(), whole, subjects)
    return summary(machine, frozenset({learning}))


def _are_two_columns(frames: list[Frame]) -> bool:
    """As opposed to the features and their labels. Columns at unknown places of one table look alike."""
    first, second = frames[0], frames[-1]
    are_alike = bool(first.columns.only and second.columns.only) or first.columns == second.columns
    return len(frames) == 2 and first.rows == second.rows and are_alike


@handler
def relevance(call: Call) -> Value:
    """How the features go with the labels."""
    return _association(call, takes_labels=True)


@handler
def correlation(call: Call) -> Value:
    """How columns go with each other. It uses the labels if one of them turns out to be the target."""
    return _association(call, takes_labels=False)


@handler
def group(call: Call) -> Value:
    machine = call.machine
    frame = frame_of(machine, call.first)
    # The first level of an index gathers again the pieces that one row was exploded or stacked into.
    if call.along_columns or call.constant("level") == 0:
        return Window(frame._replace(columns=frame.columns.uncertain()))
    keys = [name for name in keys_in(call.get("by") or Seq.of()) if isinstance(name, str)]
    machine.flow.groupings += [Grouping(machine.step(), frame.rows, name) for name in keys]
    by_date = len(keys) == 1 and is_date(frame.columns, keys[0])
    frame = frame._replace(is_grouped=True, grouped_by=frozenset(keys))
    return made(machine, frame._replace(grouped_by_date=machine.step() if by_date else None))


@handler
def aggregate(call: Call) -> Value:
    machine = call.machine
    table = as_table(machine, call.first)
    frame, how = table.frame, call.get("func")
    if call.along_columns:
        return _across_columns(machine, frame)
    named: dict[Hashable, Column] = {}
    if isinstance(how, Dict):
        for name, (key, functions) in how.entries.items():
            named[name] = _aggregated(machine, select_columns(machine, frame, key), functions).blended
    for key, recipe in assignments(call):
        if isinstance(recipe, Expression):
            named[identity(key)] = Column(recipe.evaluate(table).marks)
        elif isinstance(recipe, Seq) and len(recipe.items.values) == 2:
            column, function = recipe.items.values
            named[identity(key)] = _aggregated(
                machine, select_columns(machine, frame, column), function
            ).blended
        elif how is None:
            named[identity(key)] = _aggregated(machine, frame, recipe).blended
    if isinstance(how, Seq) and frame.columns.only:
        named = {
            identity(function): _aggregated(machine, frame, function).blended for function in how.items.values
        }
    columns = Columns(named) if named else _aggregated(machine, frame, how or Const("mean"))
    return _summary_of(machine, frame, columns) if frame.rows else summary(machine, frame.columns.marks)


def _aggregated(machine: Machine, frame: Frame, function: Value) -> Columns:
    return summarised(machine, frame, of_values=constant_of(function) not in _COUNTS)


@handler
def pivot(call: Call) -> Value:
    if call.get("columns"):
        return rearrange(call)
    frame = frame_of(call.machine, call.first)._replace(is_grouped=True)
    if values := call.get("values"):
        frame = select_columns(call.machine, frame, values)
    return _summary_of(call.machine, frame, summarised(call.machine, frame).mixed())


@handler
def transform(call: Call) -> Value:
    """`transform` gives each row its group's result."""
    machine, function = call.machine, call.get("func") or Unknown()
    table = as_table(machine, call.first)
    value = _applied(machine, table, function, call.arguments[2:])
    frame = known_frame(machine, value)
    if frame and frame.rows and not frame.is_summary:
        return made(machine, frame._replace(is_grouped=False))
    columns = detached(table.frame.columns).marked(value.marks)
    return made(machine, table.frame._replace(columns=columns, is_grouped=False))


def _applied(machine: Machine, table: Table, function: Value, extra: Sequence[Value] = ()) -> Value:
    if isinstance(function, Const) and isinstance(function.value, str):
        return machine.send(table, function.value, extra)
    if isinstance(function, External) and function.name == "builtins.len" and table.frame.is_grouped:
        return machine.send(table, "count")
    return machine.invoke(function, [table, *extra])


@handler
def apply(call: Call) -> Value:
    """A function of each column, group, row or element; or a lookup of each element."""
    machine, function = call.machine, call.get("func", "arg", "function") or Unknown()
    table = as_table(machine, call.first)
    frame = table.frame
    if isinstance(function, Table | Dict | Seq):
        return made(machine, frame._replace(columns=frame.columns.marked(function.marks), mask=None))
    extra = call.get("args")
    arguments = list(extra.items.values) if isinstance(extra, Seq) else []
    is_whole = frame.is_grouped or (
        call.name == "apply" and not call.along_columns and not frame.columns.only
    )
    if is_whole:
        value = _applied(machine, table, function, arguments)
        if isinstance(value, Table):
            return made(machine, value.frame._replace(is_grouped=False))
    else:
        keywords = {
            name: value for name, value in call.keywords.items() if name not in ("axis", "args", "func")
        }
        value = machine.invoke(function, [Table(frame._replace(is_one_row=True)), *arguments], keywords)
    given = known_frame(machine, value)
    if frame.columns.only or call.name != "apply" or not call.along_columns:
        columns = renewed(frame.columns) if frame.columns.only else frame.columns
    elif given and given.columns.rest and given.rows and not given.columns.only:  # the row itself, changed
        return made(machine, frame._replace(columns=given.columns))
    else:
        columns = renewed(Columns.single(given.columns.blended if given else Column()))
    marks = value.marks - frame.columns.marks if not call.along_columns else value.marks
    return made(machine, frame._replace(columns=columns.marked(marks), mask=None, is_grouped=False))


@handler
def pipe(call: Call) -> Value:
    function, *extra = call.arguments[1:] or [Unknown()]
    return call.machine.invoke(function, [call.first, *extra], call.keywords)


@handler
def cross_table(call: Call) -> Value:
    """Counts of one column against another: of predictions, a confusion matrix."""
    machine = call.machine
    frames = [frame_of(machine, value) for value in call.values[:2]]
    if of_kind(marks_of(call.values), Evaluation):
        return score_of(machine, frames)
    frame = frames[-1]._replace(is_grouped=True) if frames else frame_of(machine, Unknown())
    return _summary_of(machine, frame, summarised(machine, frame).mixed())
