"""Reading and writing attributes and items, whatever the value."""

from collections.abc import Callable, Hashable

from leaklint.flow.columns import Column, Columns
from leaklint.flow.events import Choice, Learning
from leaklint.flow.frames import Frame
from leaklint.flow.roles import role_of
from leaklint.libraries.frames import indexing
from leaklint.libraries.frames.columns import drop_columns, names_of
from leaklint.libraries.frames.expressions import Expression
from leaklint.libraries.frames.indexing import Indexer
from leaklint.libraries.frames.joining import relabelled
from leaklint.libraries.frames.rowwise import passed_on, renewed
from leaklint.libraries.frames.table import Table, as_table, change, frame_of, known_frame, made, positions_of
from leaklint.libraries.frames.timing import Window, holds_dates, in_time
from leaklint.libraries.learning.choosing import Ranking
from leaklint.libraries.learning.estimator import Estimator
from leaklint.libraries.learning.estimator_methods import estimator_attribute, pipeline_member
from leaklint.libraries.learning.scoring import DRAWING
from leaklint.libraries.learning.splitting import Folds
from leaklint.libraries.learning.validation import Optimum
from leaklint.libraries.python.containers import dict_item, length_of, list_item, set_dict_item, set_list_item
from leaklint.libraries.python.numbers import Range, Shape
from leaklint.runtime.machine import Machine
from leaklint.runtime.objects import Instance, Namespace
from leaklint.runtime.values import (
    NONE,
    Const,
    Dict,
    Either,
    External,
    Method,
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


class _Member(Unknown):
    __slots__ = ()


def get_attribute(machine: Machine, value: Value, name: str) -> Value:
    value = value.settled
    if isinstance(value, Namespace):
        return value.find(name) or _unexplained_member(value, name)
    if isinstance(value, Table):
        return _table_attribute(machine, value, name)
    if isinstance(value, Optimum) and name == "fun":
        return estimator_attribute(machine, value.study, "best_value")
    if isinstance(value, Unknown):
        if name in _ONLY_ON_TABLES:
            return _table_attribute(machine, as_table(machine, value), name)
        return _member(value, Const(name), lambda: _table_attribute(machine, as_table(machine, value), name))
    if isinstance(value, Estimator):
        return estimator_attribute(machine, value, name)
    if isinstance(value, Either):
        return join_all([get_attribute(machine, option, name) for option in value.options])
    if isinstance(value, Window):
        return made(machine, value.frame)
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


def _member(whole: Unknown, key: Value, as_part_of_table: Callable[[], Value]) -> Value:
    """An item or attribute of an unknown value: a column of it, unless its key names a part of the rows."""
    at = identity(key)
    if (known := whole.members.get(at)) and known.value:
        return known.value
    name = at if isinstance(at, str) else ""
    is_own_table = isinstance(at, int) or role_of(name) is not None or "df" in name.split("_")
    member = _Member(
        whole.marks | key.marks, whole.step, name=name, reveal=None if is_own_table else as_part_of_table
    )
    whole.members[at] = Variable(member)
    return member


def _table_attribute(machine: Machine, table: Table, name: str) -> Value:
    frame = table.frame
    if name in _INDEXERS:
        return Indexer(table, by_position=_INDEXERS[name])
    if name == "columns":
        return names_of(frame)
    if name == "shape":
        return Shape(length_of(machine, table))
    if name == "index" and (frame.is_summary or not frame.rows):
        marks = frozenset(
            mark for mark in frame.columns.marks if isinstance(mark, Learning | Ranking | Choice)
        )
        return made(machine, frame._replace(columns=Columns.single(Column(marks)), rows=()))
    if name == "index":
        return made(machine, positions_of(frame))
    if name in ("str", "dt", "cat"):
        return Window(frame._replace(columns=renewed(frame.columns), mask=None, is_positions=False))
    if name in ("plot", "style"):
        return Method(table, "plot")
    if name not in frame.columns.named:
        if name == "T":
            return machine.send(table, "transpose")
        if name in _SAME_TABLE:
            is_array, selected = frame.is_array or name == "values", frame.selected or machine.step()
            return made(machine, frame._replace(is_array=is_array, selected=selected))
        if name in _NO_DATA:
            return Unknown()
        if name == "data" and frame.rows:
            return made(machine, frame._replace(columns=frame.columns.drop(["target"])))
        if frame.is_array or frame.is_positions or (frame.columns.only and not frame.is_grouped):
            return made(machine, frame._replace(columns=renewed(frame.columns), is_positions=False))
    return indexing.read(machine, Indexer(table, by_position=False), Seq.of(Slice(NONE, NONE), Const(name)))


def set_attribute(machine: Machine, owner: Value, name: str, value: Value) -> None:
    owner = owner.settled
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
            change(machine, owner, in_time(machine, owner.frame))
    elif isinstance(owner, Table) and name == "name" and (column := owner.frame.columns.only):
        change(machine, owner, owner.frame._replace(columns=Columns.single(column, identity(value))))
    elif isinstance(owner, Table) and name not in _NO_DATA:
        set_item(machine, owner, Const(name), value)
    elif isinstance(owner, Estimator):
        set_dict_item(machine, owner.settings, Const(name), value)


def get_item(machine: Machine, value: Value, key: Value) -> Value:
    value, key = value.settled, key.settled
    if isinstance(value, Unknown):
        if isinstance(value, _Member) and isinstance(identity(key), str):
            value.reveal = None  # it has columns, so it is not one
        if not _selects_from_table(key):
            return _member(value, key, lambda: get_item(machine, as_table(machine, value), key))
        value = as_table(machine, value)
    if isinstance(value, Table) and _is_bundled_part(value.frame, identity(key)):
        return _member(machine.symbol(value.frame.rows), key, Unknown)
    if isinstance(value, Table | Indexer):
        return indexing.read(machine, value, key)
    if isinstance(value, Seq):
        return list_item(machine, value, key)
    if isinstance(value, Dict):
        found = dict_item(value, key)
        if found is None and value.factory:
            set_dict_item(machine, value, key, found := machine.invoke(value.factory))
        return found or Unknown(name=str(identity(key)) if isinstance(key, Const) else "")
    if isinstance(value, Shape):
        return value.rows if identity(key) == 0 else Unknown()
    if isinstance(value, Window):
        return (
            made(machine, value.frame) if isinstance(key, Slice) or isinstance(identity(key), int) else value
        )
    if isinstance(value, Folds):
        return Seq.many(value.others) if isinstance(key, Slice) else value.one
    if isinstance(value, Range):
        return (
            get_item(machine, as_table(machine, value), key) if isinstance(key, Slice | Table) else Unknown()
        )
    if isinstance(value, Estimator):
        return pipeline_member(value, key) or Unknown()
    if isinstance(value, Either):
        return join_all([get_item(machine, option, key) for option in value.options])
    if isinstance(value, Instance):
        return (
            get_item(machine, as_table(machine, value), key)
            if value.find("__len__")
            else Unknown(value.marks)
        )
    if isinstance(value, External):
        if value is DRAWING:
            return value
        return machine.invoke(value, [key]) if value.name.endswith(("c_", "r_")) else Unknown()
    return passed_on(machine, [key]) if not isinstance(key, Const) else Unknown()


def _is_bundled_part(frame: Frame, name: Hashable) -> bool:
    """What was taken for a table may be a bundle of them, such as a `.mat` file with an `Xval`."""
    is_unexplained = all(not part.origin.root.is_known and not part.cuts for part in frame.rows)
    is_a_part = isinstance(name, str) and name.lower().startswith(("x", "y")) and role_of(name) is not None
    return is_a_part and is_unexplained and frame.columns.rest is not None and name not in frame.columns.named


def _selects_from_table(key: Value) -> bool:
    if isinstance(key, Unknown):
        return bool(key.amount or key.decision)
    return isinstance(key, Slice | Table | Seq)


def set_item(machine: Machine, owner: Value, key: Value, value: Value) -> None:
    owner, key = owner.settled, key.settled
    if isinstance(owner, Unknown):
        is_column = (
            isinstance(value.settled, Table)
            and bool(frame_of(machine, value).rows)
            and not role_of(str(identity(key)))
        )
        if not is_column and not _selects_from_table(key):
            machine.heap.set(owner.members.setdefault(identity(key), Variable()), value)
            return
        owner = as_table(machine, owner)
    if isinstance(owner, Table | Indexer):
        indexing.write(machine, owner, key, value)
    elif isinstance(owner, Seq):
        set_list_item(machine, owner, key, value)
    elif isinstance(owner, Dict):
        set_dict_item(machine, owner, key, value)


def delete_item(machine: Machine, owner: Value, key: Value) -> None:
    owner = owner.settled
    if isinstance(owner, Table | Unknown):
        table = as_table(machine, owner)
        change(machine, table, drop_columns(machine, table.frame, key))
    elif isinstance(owner, Seq):
        machine.heap.set(owner.box, owner.items.some())
    elif isinstance(owner, Dict):
        machine.heap.set(owner.box, {at: entry for at, entry in owner.entries.items() if at != identity(key)})
