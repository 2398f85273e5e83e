"""Expressions that are evaluated group by group, or over a window of rows that SQL describes."""

from leaklint.flow.columns import Columns, detached
from leaklint.flow.events import Learning, LearningKind
from leaklint.flow.frames import Frame, Groups
from leaklint.flow.gaps import Reason
from leaklint.flow.linear import ZERO
from leaklint.flow.taints import surviving_doubt
from leaklint.libraries.arguments import listed
from leaklint.libraries.frames.columns import names_among
from leaklint.libraries.frames.expressions import Expression, names_picked, on, written_at
from leaklint.libraries.frames.time_series import as_series, is_date
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Keywords, Value
from leaklint.values.calls import Call
from leaklint.values.hooks import LibraryObject
from leaklint.values.machine import Machine
from leaklint.values.numbers import amount_of
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, frame_of, new_table
from leaklint.vocabulary import described_by


class Window(LibraryObject):
    """Spark's `Window.partitionBy("store").orderBy("date").rowsBetween(-7, -1)`."""

    entry = described_by("sql_window")

    def __init__(self, clauses: Keywords) -> None:
        self.clauses = clauses

    def names(self, clause: str) -> frozenset[str]:
        return names_among(names_picked(listed([self.clauses.get(clause, Seq.of())])))

    def is_open_at(self, bound: str, unbounded: str) -> bool:
        """An order ends the window at its own row, unless a bound says otherwise."""
        if bound in self.clauses:
            return str(self.clauses[bound].identity).endswith(unbounded)
        return bound == "start" or "order" not in self.clauses


@handler
def window_clause(call: Call) -> Value:
    earlier = call.first.clauses if isinstance(call.first, Window) else {}
    given = {name: value for name in call.entry.parameters if (value := call.get(name))}
    return Window({**earlier, **given})


@handler
def over(call: Call) -> Value:
    machine, inner, keys = call.machine, call.first, listed([call.get("partition") or Seq.of()])
    window = next((key for key in keys.parts if isinstance(key, Window)), Window({"partition": keys}))
    site, order = machine.site(), call.get("order")
    if not isinstance(inner, Expression):
        return inner

    def evaluate(table: Table) -> Value:
        frame = table.frame
        ordered_by = window.names("order") | names_among(order or Seq.of())
        with written_at(machine, site, [table]):
            if any(is_date(frame.columns, name) for name in ordered_by):
                frame = as_series(machine, frame)
            if window.is_open_at("start", "Preceding") and window.is_open_at("end", "Following"):
                return _by_group(machine, inner, frame, window.names("partition"))
            return _by_window(machine, inner, frame, window)

    return Expression(inner.name, evaluate)


def _by_group(machine: Machine, expression: Expression, frame: Frame, keys: frozenset[str]) -> Value:
    """Each row gets its group's result."""
    result = frame_of(machine, on(Table(frame._replace(groups=Groups(keys))), expression))
    timeline = frame.timeline or (None if result.is_summary else result.timeline)
    machine.step(result.step)
    return new_table(machine, frame.with_values(result.columns)._replace(timeline=timeline))


def _by_window(machine: Machine, expression: Expression, frame: Frame, window: Window) -> Value:
    """A statistic is of the current row and its neighbours, as in `rolling`."""
    result = frame_of(machine, on(Table(frame.one_row), expression))
    columns, end = result.columns, window.clauses.get("end", Const(0))
    reach = amount_of(end) if isinstance(end, Const) else ZERO
    keys = listed([window.clauses.get("order", Seq.of())]).parts
    is_ascending = all(key.is_selection for key in keys if isinstance(key, Expression))
    if reach.is_negative:
        columns = detached(columns)
    elif reach != ZERO or window.is_open_at("end", "Following"):
        ahead = Learning(LearningKind.LOOK_AHEAD, machine.step(), frame, reach=reach)
        columns = detached(columns).tainted(frozenset({ahead}))
    if not is_ascending or not (isinstance(end, Const) or str(end.identity).endswith(("Row", "Following"))):
        columns = _in_unknown_direction(machine, columns)
    machine.step(result.step)
    return new_table(machine, frame.with_values(columns))


def _in_unknown_direction(machine: Machine, columns: Columns) -> Columns:
    if any(column.sources or column.taints for column in columns.all):
        machine.lose_track(machine.gap(Reason.UNKNOWN_CALL))
    return detached(columns).each(lambda column: column._replace(taints=surviving_doubt(column.taints)))
