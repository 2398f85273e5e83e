"""Mutable state that can be forked at a branch and joined again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, Generic, TypeVar

T = TypeVar("T")
_clock = count(1)


class HeapCell(Generic[T]):
    """A variable, an attribute, or the contents of a mutable object."""

    __slots__ = ("born", "join", "value")

    def __init__(self, value: T, join: Callable[[T, T], T]) -> None:
        self.value = value
        self.join = join
        self.born = next(_clock)


Changes = dict[HeapCell[Any], Any]


class Heap:
    def __init__(self) -> None:
        self._originals: Changes | None = None
        self._since = 0

    def set(self, cell: HeapCell[T], value: T) -> None:
        # An object made inside a trial exists in no other branch, so it has no earlier state to return to.
        if self._originals is not None and cell.born < self._since and cell not in self._originals:
            self._originals[cell] = cell.value
        cell.value = value

    @contextmanager
    def speculate(self) -> Iterator[Changes]:
        """Undo every write on leaving, and put it in the yielded changes."""
        changes: Changes = {}
        originals: Changes = {}
        outer = self._originals, self._since
        self._originals, self._since = originals, next(_clock)
        try:
            yield changes
        finally:
            self._originals, self._since = outer
            for cell, original in originals.items():
                changes[cell], cell.value = cell.value, original

    @contextmanager
    def commit(self) -> Iterator[None]:
        """Writes that no enclosing trial undoes."""
        outer, self._originals = self._originals, None
        try:
            yield
        finally:
            self._originals = outer

    def join(self, branches: list[Changes]) -> None:
        """Go on as if any one of the branches had run."""
        cells = list(dict.fromkeys(cell for changes in branches for cell in changes))
        # Joining variables reads the objects that they name, which must be joined first.
        for cell in sorted(cells, key=lambda cell: type(cell) is not HeapCell):
            value, *others = (changes.get(cell, cell.value) for changes in branches)
            for other in others:
                if other is not value:
                    value = cell.join(value, other)
            self.set(cell, value)
