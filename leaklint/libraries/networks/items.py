"""The shape of a data set's items, such as `(image, label)`, kept in the names of its columns.

A split, a subset or a concatenation then needs to know nothing of items to preserve them.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from leaklint.flow.columns import Column, Columns, Field
from leaklint.flow.events import Learning
from leaklint.flow.frames import Frame
from leaklint.flow.names import names_labels
from leaklint.flow.taints import Taints, of_kind
from leaklint.values.base import Value, taints_of
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator
from leaklint.values.joining import OneOf
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table

Path = tuple[int | str, ...]


class Slot(NamedTuple):
    """The name of the column that holds one piece of each item: the positions and keys that lead to it."""

    path: Path

    @property
    def holds_labels(self) -> bool:
        first = self.path[0]
        return first > 0 if isinstance(first, int) else names_labels(first)


def pieces_of(item: Value, path: Path = ()) -> dict[Path, Value]:
    """What the tuples and dictionaries of an item hold."""
    item = item.resolved
    inside: Mapping[int | str, Value] = {}
    if isinstance(item, Seq) and item.items.is_exact and (item.is_tuple or not path):
        inside = dict(enumerate(item.parts))
    elif isinstance(item, Dict):
        named = [(at, value) for at, (_, value) in item.entries.items() if isinstance(at, str)]
        inside = dict(named) if len(named) == len(item.entries) else {}
    pieces = [pieces_of(value, (*path, at)) for at, value in inside.items()]
    return {at: piece for found in pieces for at, piece in found.items()} or {path: item}


def columns_of(items: Sequence[Value]) -> Columns:
    """One column for each piece. Items that differ in shape keep only their inputs."""
    options = [option for item in items for option in _options(item)]
    shapes = [pieces_of(option) for option in options]
    if len({frozenset(shape) for shape in shapes}) == 1 and () not in shapes[0]:
        return Columns({Slot(path): _column([shape[path] for shape in shapes]) for path in shapes[0]})
    inputs = [piece for shape in shapes for at, piece in shape.items() if not (at and Slot(at).holds_labels)]
    return Columns({}, _column(inputs))


def _options(item: Value) -> list[Value]:
    item = item.resolved
    return [option.value for option in item.objects] if isinstance(item, OneOf) else [item]


def _column(pieces: Sequence[Value]) -> Column:
    taints = (piece.taints for piece in pieces)
    return Column(frozenset().union(*taints), Field.fresh())


def _slots(columns: Columns) -> dict[Slot, Column]:
    return {name: column for name, column in columns.named.items() if isinstance(name, Slot)}


def inputs_of(frame: Frame) -> Frame:
    """What a trainer feeds its model: the first piece of a tuple, or all but the labels of a dictionary."""
    inputs = [column for slot, column in _slots(frame.columns).items() if not slot.holds_labels]
    if not inputs:
        return frame
    return frame._replace(columns=Columns.open(object(), frozenset().union(*(c.taints for c in inputs))))


def item_of(machine: Machine, frame: Frame) -> Value:
    """An item or a batch with these rows."""
    frame = frame.unmasked._replace(is_array=True, step=machine.step(frame.step))
    pieces = {
        slot.path: Table(frame._replace(columns=Columns.open(object(), column.taints)))
        for slot, column in _slots(frame.columns).items()
    }
    return _assembled(pieces) if pieces else Table(frame)


def _assembled(pieces: Mapping[Path, Value]) -> Value:
    if () in pieces:
        return pieces[()]
    groups: dict[Hashable, dict[Path, Value]] = {}
    for (first, *rest), piece in pieces.items():
        groups.setdefault(first, {})[tuple(rest)] = piece
    inside = {at: _assembled(group) for at, group in groups.items()}
    return Seq.of(*inside.values()) if 0 in inside else Dict.of(inside)


def learnt_settings(transform: Value) -> Taints:
    """What a transform was told of the data, as in `Normalize(images.mean(), images.std())`."""
    objects = [part for part in transform.walk() if isinstance(part, Estimator)]
    objects += [inner for part in objects for inner in part.parts_within()]
    return frozenset(of_kind(taints_of([transform, *(part.settings for part in objects)]), Learning))
