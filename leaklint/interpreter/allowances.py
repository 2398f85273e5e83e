"""How far calls are followed where an entry point is built on a large library in the same project.

A library checks and converts its arguments without end, and none of that bears on leakage. Nothing here
applies to a project that has no code too large to follow.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from leaklint.flow import limits
from leaklint.sources.project import Project, Standing
from leaklint.values.base import Value
from leaklint.values.tables import Table


class Allowances:
    def __init__(self, project: Project, entry: Path) -> None:
        self._project, self._entry = project, entry
        self._began: int | None = None
        """The steps that were left when the outermost helper was called."""

    @cached_property
    def apply(self) -> bool:
        return Standing.USES_LIBRARY in self._project.standing(self._entry, "*")

    def is_helper(self, path: Path, name: str) -> bool:
        """Whether a definition is in another module, and lacks some of what an evaluation takes."""
        return (
            path != self._entry and self.apply and Standing.COMPLETE not in self._project.standing(path, name)
        )

    def is_in_large_library(self, path: Path, name: str) -> bool:
        return Standing.IN_LARGE_LIBRARY in self._project.standing(path, name)

    def is_spent(self, steps_left: int, given: Sequence[Value]) -> bool:
        spent = 0 if self._began is None else self._began - steps_left
        return spent > limits.HELPER_STEPS and (
            spent > limits.HELPER_STEPS_WITH_DATA or not holds_data(given)
        )

    @contextmanager
    def calling(self, steps_left: int, *, is_helper: bool) -> Iterator[None]:
        """A helper shares the allowance of the helper that calls it."""
        outer = self._began
        self._began = None if not is_helper else steps_left if outer is None else outer
        try:
            yield
        finally:
            self._began = outer


def holds_data(values: Sequence[Value]) -> bool:
    """Whether they hold rows whose source is known."""
    tables = (part for value in values for part in value.walk() if isinstance(part, Table))
    return any(part.origin.is_known and not part.origin.gap for table in tables for part in table.frame.rows)
