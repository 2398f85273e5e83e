"""Reading and writing items, whatever the value."""

from collections.abc import Hashable

from leaklint.flow.frames import Frame
from leaklint.flow.names import role_of
from leaklint.libraries.frames import indexing
from leaklint.libraries.frames.coercion import as_table, frame_of
from leaklint.libraries.frames.columns import drop_columns
from leaklint.libraries.frames.indexing import Indexer
from leaklint.libraries.frames.table import Table, change, new_table
from leaklint.libraries.frames.time_series import Accessor
from leaklint.libraries.learning.estimator import Estimator
from leaklint.libraries.learning.estimator_methods import pipeline_member
from leaklint.libraries.learning.splitting import Folds
from leaklint.libraries.python.dictionaries import dict_item, set_dict_item
from leaklint.libraries.python.lists import list_item, set_list_item
from leaklint.libraries.python.members import Member, member_of
from leaklint.libraries.python.numbers import Range, Shape
from leaklint.libraries.showing import DRAWING
from leaklint.libraries.unknown import derived_unknown
from leaklint.values.machine import Machine
from leaklint.values.objects import Instance
from leaklint.values.values import (
    Const,
    Dict,
    External,
    OneOf,
    Seq,
    Slice,
    Unknown,
    Value,
    Variable,
    identity,
    join_all,
)


def get_item(machine: Machine, value: Value, key: Value) -> Value:
    value, key = value.resolved, key.resolved
    if isinstance(value, Unknown):
        if isinstance(value, Member) and isinstance(identity(key), str):
            value.reveal = None  # it has columns, so it is not one
        if not _selects_from_table(key):
            return member_of(value, key, lambda: get_item(machine, as_table(machine, value), key))
        value = as_table(machine, value)
    if isinstance(value, Table) and _is_bundled_part(value.frame, identity(key)):
        return member_of(machine.symbol(value.frame.rows), key, Unknown)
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
    if isinstance(value, Accessor):
        return (
            new_table(machine, value.frame)
            if isinstance(key, Slice) or isinstance(identity(key), int)
            else value
        )
    if isinstance(value, Folds):
        return Seq.many(value.others) if isinstance(key, Slice) else value.one
    if isinstance(value, Range):
        return (
            get_item(machine, as_table(machine, value), key) if isinstance(key, Slice | Table) else Unknown()
        )
    if isinstance(value, Estimator):
        return pipeline_member(value, key) or Unknown()
    if isinstance(value, OneOf):
        return join_all([get_item(machine, option, key) for option in value.options])
    if isinstance(value, Instance):
        return (
            get_item(machine, as_table(machine, value), key)
            if value.find("__len__")
            else Unknown(value.taints)
        )
    if isinstance(value, External):
        if value is DRAWING:
            return value
        return machine.invoke(value, [key]) if value.name.endswith(("c_", "r_")) else Unknown()
    return derived_unknown(machine, [key]) if not isinstance(key, Const) else Unknown()


def _is_bundled_part(frame: Frame, name: Hashable) -> bool:
    """What was taken for a table may be a bundle of them, such as a `.mat` file with an `Xval`."""
    is_unexplained = all(not part.origin.root.is_known and not part.cuts for part in frame.rows)
    is_a_part = isinstance(name, str) and name.lower().startswith(("x", "y")) and role_of(name) is not None
    return is_a_part and is_unexplained and frame.columns.rest is not None and name not in frame.columns.named


def _selects_from_table(key: Value) -> bool:
    if isinstance(key, Unknown):
        return bool(key.amount or key.condition)
    return isinstance(key, Slice | Table | Seq)


def set_item(machine: Machine, owner: Value, key: Value, value: Value) -> None:
    owner, key = owner.resolved, key.resolved
    if isinstance(owner, Unknown):
        is_column = (
            isinstance(value.resolved, Table)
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
    owner = owner.resolved
    if isinstance(owner, Table | Unknown):
        table = as_table(machine, owner)
        change(machine, table, drop_columns(machine, table.frame, key))
    elif isinstance(owner, Seq):
        machine.heap.set(owner.cell, owner.items.some())
    elif isinstance(owner, Dict):
        machine.heap.set(
            owner.cell, {at: entry for at, entry in owner.entries.items() if at != identity(key)}
        )
