"""Mutable state that can be forked at a branch and joined again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from leaklint.flow.steps import PathCondition

T = TypeVar("T")
Guard = frozenset[PathCondition]
"""Conditions that hold wherever a value is the one that is used."""
Guards = tuple[Guard, Guard]
ALWAYS: Guard = frozenset()
UNGUARDED: Guards = (ALWAYS, ALWAYS)

now = count(1).__next__
"""A clock that only tells which of two things came first."""


class HeapCell(Generic[T]):
    """A variable, an attribute, or the contents of a mutable object. Only `Heap.set` may change it."""

    __slots__ = ("born", "join", "value")

    def __init__(self, value: T, join: Callable[[T, T, Guards], T]) -> None:
        self.value = value
        self.join = join
        self.born = now()


Changes = dict[HeapCell[Any], Any]


class Branch(NamedTuple):
    changes: Changes
    guard: Guard = ALWAYS


class Heap:
    def __init__(self) -> None:
        self._originals: Changes | None = None
        self._since = 0

    def set(self, cell: HeapCell[T], value: T) -> None:
        # An object made inside a branch exists in no other, so it has no earlier state to return to.
        if self._originals is not None and cell.born < self._since and cell not in self._originals:
            self._originals[cell] = cell.value
        cell.value = value

    @contextmanager
    def speculate(self) -> Iterator[Changes]:
        """Undo every write on leaving, and put it in the yielded changes."""
        changes: Changes = {}
        originals: Changes = {}
        outer = self._originals, self._since
        self._originals, self._since = originals, now()
        try:
            yield changes
        finally:
            self._originals, self._since = outer
            for cell, original in originals.items():
                changes[cell], cell.value = cell.value, original

    @contextmanager
    def commit(self) -> Iterator[None]:
        """Writes that no enclosing speculation undoes."""
        outer, self._originals = self._originals, None
        try:
            yield
        finally:
            self._originals = outer

    def join(self, branches: Sequence[Branch]) -> None:
        """Go on as if any one of the branches had run."""
        cells = dict.fromkeys(cell for branch in branches for cell in branch.changes)
        # Joining variables reads the objects that they name, which must be joined first.
        for cell in sorted(cells, key=lambda cell: type(cell) is not HeapCell):
            value, guard = branches[0].changes.get(cell, cell.value), branches[0].guard
            for changes, other_guard in branches[1:]:
                other = changes.get(cell, cell.value)
                if other is not value:
                    value = cell.join(value, other, (guard, other_guard))
                guard &= other_guard
            self.set(cell, value)
