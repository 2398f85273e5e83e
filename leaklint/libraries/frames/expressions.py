"""Column expressions, as in Polars and Spark, which mean something only once given a table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from leaklint.flow.columns import Column, Columns, Field
from leaklint.flow.steps import Site, Step
from leaklint.libraries.arguments import listed
from leaklint.libraries.frames.columns import ANY_OTHER_NAME, drop_columns, select_columns
from leaklint.libraries.frames.rowwise import combine
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Keywords, Value
from leaklint.values.calls import Call
from leaklint.values.hooks import External, LibraryObject
from leaklint.values.machine import Machine
from leaklint.values.objects import Routine
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, frame_of, new_table
from leaklint.values.unknown import Unknown
from leaklint.vocabulary import described_by


class Expression(LibraryObject):
    entry = described_by("expression")
    operator_priority = 3

    def __init__(
        self, name: Value | None, evaluate: Callable[[Table], Value], *, is_selection: bool = False
    ) -> None:
        self.name = name
        """What its column is called. None if it gives several, each of which keeps its name."""
        self.evaluate = evaluate
        self.is_selection = is_selection
        """It only picks columns."""

    def operate(self, machine: Machine, operator: str, operands: Sequence[Value]) -> Value:
        picks = [operand for operand in operands if isinstance(operand, Expression) and operand.is_selection]
        if len(picks) == len(operands) and operator in ("-", "&", "|", "^", "~") and self.name is None:
            return Expression(None, _some_columns, is_selection=True)  # selectors combine as sets do
        return deferred(machine, operands, lambda values: machine.operate(operator, *values))

    def passed_to(self, machine: Machine, function: Value, arguments: Sequence[Value]) -> Value | None:
        entry = machine.libraries.find(str(function.identity))
        if entry and self.entry.names[0] in entry.interfaces:
            return None
        return deferred(machine, arguments, lambda values: machine.invoke(function, values))


def on(table: Table, value: Value) -> Value:
    value = value.resolved
    return value.evaluate(table) if isinstance(value, Expression) else value


@contextmanager
def written_at(machine: Machine, site: Site, operands: Sequence[Value]) -> Iterator[None]:
    """Make a step where a piece of an expression is written, which is where its findings belong."""
    outer, inputs = machine.current, [step for value in operands for step in value.steps]
    machine.current = Step(site, len(machine.flow.steps), inputs, machine.context)
    machine.flow.steps.append(machine.current)
    yield
    machine.current = outer


def deferred(
    machine: Machine, operands: Sequence[Value], apply: Callable[[list[Value]], Value]
) -> Expression:
    site = machine.site()

    def evaluate(table: Table) -> Value:
        machine.spend()
        values = [on(table, operand) for operand in operands]
        with written_at(machine, site, values):
            return apply(values)

    names = (operand.name for operand in operands if isinstance(operand, Expression))
    return Expression(next(names, Unknown()), evaluate)


def column(machine: Machine, names: Value) -> Value:
    """What a string or a list means where an expression is expected. Any other value is itself."""
    if isinstance(names, Seq) and names.items.is_exact and len(names.parts) == 1:
        names = names.parts[0]
    if names.identity == "*":
        return Expression(None, lambda table: table, is_selection=True)
    if any(isinstance(part, External) or part.text.startswith("^") for part in names.walk()):
        return Expression(None, _some_columns, is_selection=True)  # by type, or by a regular expression
    if not (isinstance(names, Seq | Unknown) or names.text or names is ANY_OTHER_NAME) or isinstance(
        names, Table
    ):
        return names
    return Expression(
        None if isinstance(names, Seq) else names,
        lambda table: Table(select_columns(machine, table.frame, names)._replace(step=table.step)),
        is_selection=True,
    )


def _some_columns(table: Table) -> Value:
    return Table(table.frame.with_values(table.frame.columns.uncertain()))


def _receiver(call: Call) -> Expression:
    """The first argument of a method or function of expressions. With none, it is about whole rows."""
    given = column(call.machine, call.first if call.arguments else Const("*"))
    return given if isinstance(given, Expression) else Expression(Unknown(), lambda _: given)


def _method_of(call: Call, receiver: Expression, name: str, arguments: Sequence[Value]) -> Expression:
    machine, count = call.machine, len(arguments) + 1

    def apply(values: list[Value]) -> Value:
        keywords: Keywords = dict(zip(call.keywords, values[count:], strict=True))
        return machine.call_method(values[0], name, values[1:count], keywords)

    return deferred(machine, [receiver, *arguments, *call.keywords.values()], apply)


# ---- Functions that make expressions


@handler
def named_columns(call: Call) -> Value:
    return column(call.machine, listed(call.arguments) if call.arguments else Const("*"))


@handler
def column_of_that_name(call: Call) -> Value:
    return column(call.machine, Const(call.name))


@handler
def selected_columns(call: Call) -> Value:
    """Columns that are picked by their type or by a part of their name."""
    return Expression(None, _some_columns, is_selection=True)


@handler
def other_columns(call: Call) -> Value:
    """`exclude("id")`, as a function or as a method."""
    machine, is_member = call.machine, call.entry.is_member
    whole = _receiver(call if is_member else call._replace(arguments=()))
    names = names_picked(listed(call.arguments[is_member:]))

    def evaluate(table: Table) -> Value:
        frame = frame_of(machine, whole.evaluate(table))
        return Table(drop_columns(machine, frame, names))

    return Expression(None, evaluate, is_selection=whole.is_selection)


def names_picked(given: Seq) -> Seq:
    """The names in a list of names and selections. One that stands for several is an unknown name."""

    def name(value: Value) -> Value:
        if isinstance(value, Expression):
            return value.name or Unknown()
        return Unknown() if value.text.startswith("^") or isinstance(value, External) else value

    return Seq(given.items._replace(values=tuple(map(name, given.parts))))


@handler
def literal(call: Call) -> Value:
    value = call.first
    return Expression(Unknown(), lambda table: on(table, value))


@handler
def row_number(call: Call) -> Value:
    """A column that is made from no other, such as the position of each row."""
    machine = call.machine

    def evaluate(table: Table) -> Value:
        return new_table(machine, table.frame.with_values(Columns.single(Column(field=Field.fresh()))))

    return Expression(Unknown(), evaluate)


@handler
def random_column(call: Call) -> Value:
    """Random numbers, one for each row. Comparing them draws a sample, and sorting by them shuffles."""
    machine, numbers = call.machine, row_number(call)

    def evaluate(table: Table) -> Value:
        frame = frame_of(machine, on(table, numbers))
        return Table(frame._replace(shuffled=frame.step, is_array=True))

    return Expression(Unknown(), evaluate)


@handler
def method_of_column(call: Call) -> Value:
    """`mean("a")` is `col("a").mean()`, or the method that `same_as` names."""
    name = call.entry.same_as or call.name
    computed = _method_of(call, _receiver(call), name, call.arguments[1:])
    return computed if call.arguments else Expression(Const(call.name), computed.evaluate)


@handler
def row_by_row_of_columns(call: Call) -> Value:
    """One column from others. Its first argument may be a column's name, as may all that are `variadic`."""
    machine, is_member = call.machine, call.entry.is_member
    given = [*call.arguments[is_member:], *call.keywords.values()]
    if given and isinstance(names := given[0].resolved, Seq) and names.items.is_exact:
        given[:1] = [column(machine, part) for part in names.parts]
    elif given:
        given[0] = column(machine, given[0].resolved)
    computed = deferred(machine, [*call.arguments[:is_member], *given], lambda values: _one(machine, values))
    return Expression(computed.name or Unknown(), computed.evaluate)


def _one(machine: Machine, values: list[Value]) -> Value:
    value = combine(machine, values)
    if not isinstance(value, Table):
        return value
    return Table(value.frame._replace(columns=Columns.single(value.frame.columns.blended)))


@handler
def user_defined_function(call: Call) -> Value:
    """Spark's `udf`, as a call or a decorator. What it makes acts like the function that `same_as` names."""
    is_given = isinstance(call.first, Routine | External)
    return External(call.entry.same_as if is_given else call.entry.names[0])


# ---- Methods of expressions


@handler
def deferred_method(call: Call) -> Value:
    return _method_of(call, _receiver(call), call.name, call.arguments[1:])


@handler
def deferred_attribute(call: Call) -> Value:
    machine, name = call.machine, call.name
    return deferred(machine, call.arguments, lambda values: machine.attribute(values[0], name))


@handler
def aliased(call: Call) -> Value:
    return Expression(call.given("name"), _receiver(call).evaluate)


@handler
def affixed(call: Call) -> Value:
    """`name.suffix("_lag")` and `name.prefix("lag_")`."""
    machine, inner = call.machine, _receiver(call)
    before, after = call.get("prefix") or Const(""), call.get("suffix") or Const("")

    def renamed(name: Value) -> Value:
        return machine.operate("+", machine.operate("+", before, name), after)

    def evaluate(table: Table) -> Value:
        frame = frame_of(machine, inner.evaluate(table))
        named = {
            renamed(Const(name)).identity if isinstance(name, str) else name: each
            for name, each in frame.columns.named.items()
        }
        return Table(frame._replace(columns=frame.columns._replace(named=named)))

    return Expression(renamed(inner.name), inner.evaluate) if inner.name else Expression(None, evaluate)
