"""Reading and writing attributes, whatever the value."""

from leaklint.flow.columns import Column, Columns, renewed
from leaklint.flow.events import Choice, Learning
from leaklint.flow.names import role_of
from leaklint.libraries.frames import indexing
from leaklint.libraries.frames.coercion import as_table, known_frame
from leaklint.libraries.frames.columns import names_of
from leaklint.libraries.frames.expressions import Expression
from leaklint.libraries.frames.indexing import Indexer
from leaklint.libraries.frames.joining import relabelled
from leaklint.libraries.frames.table import Table, change, new_table, positions_of
from leaklint.libraries.frames.time_series import Accessor, as_series, holds_dates, note_index
from leaklint.libraries.learning.choosing import Ranking
from leaklint.libraries.learning.estimator import Estimator
from leaklint.libraries.learning.estimator_methods import estimator_attribute
from leaklint.libraries.learning.validation import Optimum
from leaklint.libraries.python.builtins import length_of
from leaklint.libraries.python.dictionaries import set_dict_item
from leaklint.libraries.python.items import set_item
from leaklint.libraries.python.members import member_of
from leaklint.libraries.python.numbers import Shape
from leaklint.values.machine import Machine
from leaklint.values.objects import Namespace
from leaklint.values.values import (
    NONE,
    Const,
    Dict,
    Method,
    OneOf,
    Seq,
    Slice,
    Unknown,
    Value,
    Variable,
    identity,
    join_all,
)

_SAME_TABLE = frozenset({"values", "array", "A", "real", "dataset", "history", "write", "importances_mean"})
_NO_DATA = frozenset(
    {"dtypes", "dtype", "ndim", "size", "name", "empty", "feature_names", "target_names", "device"}
)
_INDEXERS = {"loc": False, "at": False, "ix": False, "iloc": True, "iat": True}
_ONLY_ON_TABLES = frozenset({"shape", "columns", "index", "str", "dt", *_INDEXERS})


def get_attribute(machine: Machine, value: Value, name: str) -> Value:
    value = value.resolved
    if isinstance(value, Namespace):
        return value.find(name) or _unexplained_member(value, name)
    if isinstance(value, Table):
        return _table_attribute(machine, value, name)
    if isinstance(value, Optimum) and name == "fun":
        return estimator_attribute(machine, value.study, "best_value")
    if isinstance(value, Unknown):
        if name in _ONLY_ON_TABLES:
            return _table_attribute(machine, as_table(machine, value), name)
        return member_of(
            value, Const(name), lambda: _table_attribute(machine, as_table(machine, value), name)
        )
    if isinstance(value, Estimator):
        return estimator_attribute(machine, value, name)
    if isinstance(value, OneOf):
        return join_all([get_attribute(machine, option, name) for option in value.options])
    if isinstance(value, Accessor):
        return new_table(machine, value.frame)
    if isinstance(value, Expression) or (isinstance(value, Seq) and name == "values"):
        return value
    if isinstance(value, Seq) and name in _ONLY_ON_TABLES:
        return _table_attribute(machine, as_table(machine, value), name)
    if isinstance(value, Dict) and name in value.entries:
        return value.entries[name][1]
    return value if isinstance(value, Method) else Method(value, name)


def _unexplained_member(owner: Namespace, name: str) -> Value:
    owner.members[name] = variable = Variable(Unknown(name=name))
    assert variable.value is not None
    return variable.value


def _table_attribute(machine: Machine, table: Table, name: str) -> Value:
    frame = table.frame
    if name in _INDEXERS:
        return Indexer(table, by_position=_INDEXERS[name])
    if name == "columns":
        return names_of(frame)
    if name == "shape":
        return Shape(length_of(machine, table))
    if name == "index" and (frame.is_summary or not frame.rows):
        taints = frozenset(
            taint for taint in frame.columns.taints if isinstance(taint, Learning | Ranking | Choice)
        )
        return new_table(machine, frame._replace(columns=Columns.single(Column(taints)), rows=()))
    if name == "index":
        return new_table(machine, positions_of(frame))
    if name in ("str", "dt", "cat"):
        return Accessor(frame._replace(columns=renewed(frame.columns), mask=None, is_positions=False))
    if name in ("plot", "style"):
        return Method(table, "plot")
    if name not in frame.columns.named:
        if name == "T":
            return machine.call_method(table, "transpose")
        if name in _SAME_TABLE:
            is_array, selected = frame.is_array or name == "values", frame.selected or machine.step()
            return new_table(machine, frame._replace(is_array=is_array, selected=selected))
        if name in _NO_DATA:
            return Unknown()
        if name == "data" and frame.rows:
            return new_table(machine, frame._replace(columns=frame.columns.drop(["target"])))
        if frame.is_array or frame.is_positions or (frame.columns.only and not frame.is_grouped):
            return new_table(machine, frame._replace(columns=renewed(frame.columns), is_positions=False))
    return indexing.read(machine, Indexer(table, by_position=False), Seq.of(Slice(NONE, NONE), Const(name)))


def set_attribute(machine: Machine, owner: Value, name: str, value: Value) -> None:
    owner = owner.resolved
    if (
        isinstance(owner, Unknown)
        and (name in ("index", "columns") or isinstance(value, Table))
        and not role_of(name)
    ):
        owner = as_table(machine, owner) if name in ("index", "columns") or name in owner.members else owner
    if isinstance(owner, Namespace):
        machine.heap.set(owner.variable(name), value)
    elif isinstance(owner, Unknown):
        machine.heap.set(owner.members.setdefault(name, Variable()), value)
    elif isinstance(owner, Table) and name == "columns":
        change(machine, owner, owner.frame._replace(columns=relabelled(owner.frame, value)))
    elif isinstance(owner, Table) and name == "index":
        if (index := known_frame(machine, value)) and holds_dates(index):
            note_index(machine, index)
            change(machine, owner, as_series(machine, owner.frame))
    elif isinstance(owner, Table) and name == "name" and (column := owner.frame.columns.only):
        change(machine, owner, owner.frame._replace(columns=Columns.single(column, identity(value))))
    elif isinstance(owner, Table) and name not in _NO_DATA:
        set_item(machine, owner, Const(name), value)
    elif isinstance(owner, Estimator):
        set_dict_item(machine, owner.settings, Const(name), value)
