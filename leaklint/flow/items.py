"""The shape of a data set's items, such as `(image, label)`, kept in the names of its columns.

A split, a subset or a concatenation then needs to know nothing of items to preserve them.
"""

from typing import NamedTuple

from leaklint.flow.columns import Column, Columns
from leaklint.flow.frames import Frame
from leaklint.flow.names import names_labels

ItemPath = tuple[int | str, ...]


class Slot(NamedTuple):
    """The name of the column that holds one piece of each item: the positions and keys that lead to it."""

    path: ItemPath

    @property
    def holds_labels(self) -> bool:
        first = self.path[0]
        return first > 0 if isinstance(first, int) else names_labels(first)


def slots_of(columns: Columns) -> dict[Slot, Column]:
    return {name: column for name, column in columns.named.items() if isinstance(name, Slot)}


def inputs_of(frame: Frame) -> Frame:
    """What a trainer feeds its model: the first piece of a tuple, or all but the labels of a dictionary."""
    inputs = [column for slot, column in slots_of(frame.columns).items() if not slot.holds_labels]
    if not inputs:
        return frame
    return frame._replace(columns=Columns.open(object(), frozenset().union(*(c.taints for c in inputs))))
