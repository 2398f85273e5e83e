"""Turns a data set's items, such as `(image, label)`, into columns and back."""

from collections.abc import Hashable, Mapping, Sequence

from leaklint.flow.columns import Column, Columns, Field
from leaklint.flow.events import Learning
from leaklint.flow.frames import Frame
from leaklint.flow.items import ItemPath, Slot, slots_of
from leaklint.flow.taints import Taints, of_kind
from leaklint.values.base import Value, taints_of
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator
from leaklint.values.joining import OneOf
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table


def pieces_of(item: Value, path: ItemPath = ()) -> dict[ItemPath, Value]:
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


def item_of(machine: Machine, frame: Frame) -> Value:
    """An item or a batch with these rows."""
    frame = frame.unmasked._replace(is_array=True, step=machine.step(frame.step))
    pieces = {
        slot.path: Table(frame._replace(columns=Columns.open(object(), column.taints)))
        for slot, column in slots_of(frame.columns).items()
    }
    return _assembled(pieces) if pieces else Table(frame)


def _assembled(pieces: Mapping[ItemPath, Value]) -> Value:
    if () in pieces:
        return pieces[()]
    groups: dict[Hashable, dict[ItemPath, Value]] = {}
    for (first, *rest), piece in pieces.items():
        groups.setdefault(first, {})[tuple(rest)] = piece
    inside = {at: _assembled(group) for at, group in groups.items()}
    return Seq.of(*inside.values()) if 0 in inside else Dict.of(inside)


def learnt_settings(transform: Value) -> Taints:
    """What a transform was told of the data, as in `Normalize(images.mean(), images.std())`."""
    objects = [part for part in transform.walk() if isinstance(part, Estimator)]
    objects += [inner for part in objects for inner in part.parts_within()]
    return frozenset(of_kind(taints_of([transform, *(part.settings for part in objects)]), Learning))
