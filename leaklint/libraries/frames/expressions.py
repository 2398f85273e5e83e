"""Column expressions, as in Polars and Spark, which mean something only once given a table."""

from collections.abc import Callable, Sequence

from leaklint.flow.columns import Column, Columns
from leaklint.flow.frames import Groups
from leaklint.libraries.frames.columns import assign_columns
from leaklint.libraries.frames.rowwise import combine
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Keywords, Value
from leaklint.values.calls import Call
from leaklint.values.joining import join_all
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, as_table, frame_of, new_table
from leaklint.values.unknown import Unknown


class Expression(Value):
    operator_priority = 3

    def __init__(self, name: Value, evaluate: Callable[[Table], Value]) -> None:
        self.name = name
        self.evaluate = evaluate

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        return expression_method(machine, self, name, arguments, keywords)

    def get_attribute(self, machine: Machine, name: str) -> Value:
        return self

    def operate(self, machine: Machine, operator: str, operands: Sequence[Value]) -> Value:
        return deferred(machine, operands, lambda values: machine.operate(operator, *values))

    def passed_to(self, machine: Machine, function: Value, arguments: Sequence[Value]) -> Value | None:
        entry = machine.libraries.find(str(function.identity))
        if entry and entry.handler == column_expression.__name__:
            return None
        return deferred(machine, arguments, lambda values: combine(machine, values))


def on(table: Table, value: Value) -> Value:
    return value.evaluate(table) if isinstance(value, Expression) else value


def deferred(
    machine: Machine, operands: Sequence[Value], apply: Callable[[list[Value]], Value]
) -> Expression:
    def evaluate(table: Table) -> Value:
        machine.spend()
        return apply([on(table, operand) for operand in operands])

    return Expression(next(operand.name for operand in operands if isinstance(operand, Expression)), evaluate)


def expression_method(
    machine: Machine, expression: Expression, name: str, arguments: Sequence[Value], keywords: Keywords
) -> Expression:
    if name == "alias" and arguments:
        return Expression(arguments[0], expression.evaluate)
    if name == "over":
        return Expression(expression.name, lambda table: _over_groups(machine, expression, table))
    return deferred(
        machine,
        [expression, *arguments],
        lambda values: machine.call_method(values[0], name, values[1:], keywords),
    )


def _over_groups(machine: Machine, expression: Expression, table: Table) -> Value:
    value = expression.evaluate(Table(table.frame._replace(groups=Groups())))
    column = Columns.single(Column(value.taints))
    return new_table(machine, table.frame._replace(columns=column))


@handler
def column_expression(call: Call) -> Value:
    """`col("a")`, or a function of a column such as `mean("a")`."""
    machine, names = call.machine, call.first if len(call.arguments) == 1 else Seq.of(*call.arguments)
    if isinstance(names, Expression):
        expression = names
    elif call.name == "all":
        expression = Expression(Unknown(), lambda table: table)
    else:
        names = Seq(names.items) if isinstance(names, Seq) else names
        expression = Expression(names, lambda table: machine.item(table, names))
    return (
        expression
        if call.name in ("col", "all")
        else expression_method(machine, expression, call.name, (), {})
    )


def assignments(call: Call) -> list[tuple[Value, Value]]:
    """The columns that `with_columns`, `assign` or `agg` is given, each under its name."""
    given = [
        part for argument in call.arguments[1:] for part in argument.walk() if isinstance(part, Expression)
    ]
    return [
        *((part.name, part) for part in given),
        *((Const(name), part) for name, part in call.keywords.items()),
    ]


@handler
def with_columns(call: Call) -> Value:
    machine = call.machine
    table = as_table(machine, call.first)
    name, value = call.get("name"), call.get("value")
    for key, given in (
        [(name, value)] if name and value and len(call.entry.parameters) > 1 else assignments(call)
    ):
        computed = on(table, given)
        if computed is given and not isinstance(given, Table | Const | Unknown | Seq):
            computed = machine.invoke(given, [table])
        table = new_table(machine, assign_columns(machine, table.frame, key, computed))
    return table


@handler
def select_expressions(call: Call) -> Value:
    machine = call.machine
    table = as_table(machine, call.first)
    given = [part for argument in call.arguments[1:] for part in argument.walk() if not isinstance(part, Seq)]
    if any(isinstance(part, Table) and part.frame.is_positions for part in given):
        return machine.item(table, join_all(given))
    computed = [part for part in given if isinstance(part, Expression)]
    frame = frame_of(machine, with_columns(call)) if computed else table.frame
    names = [part.name if isinstance(part, Expression) else part for part in given]
    return machine.item(
        Table(frame._replace(is_array=False)), Seq.many(*names) if computed else _listed(names)
    )


def _listed(names: list[Value]) -> Seq:
    return Seq(Seq.of(*names).items)
