"""Marks: what a value depends on, carried along with it."""

from collections.abc import Iterable
from itertools import count
from typing import ClassVar, TypeVar

from leaklint.flow.steps import Step

_serials = count()


class Mark:
    """Something that a value depends on. Whatever is computed from the value carries it too."""

    __slots__ = ("serial",)
    step: Step
    is_prediction: ClassVar[bool] = False
    reaches_scores: ClassVar[bool] = False
    """Whether a score that is computed from the value carries it on."""

    def __post_init__(self) -> None:
        self.serial = next(_serials)

    @property
    def needs_certainty(self) -> bool:
        """Whether it is lost in a column that may not have been selected."""
        return False


Marks = frozenset[Mark]
NO_MARKS: Marks = frozenset()


M = TypeVar("M", bound=Mark)


def of_kind(marks: Iterable[Mark], kind: type[M]) -> list[M]:
    """The marks of one kind, oldest first."""
    found = [mark for mark in marks if isinstance(mark, kind)]
    return sorted(found, key=lambda mark: (mark.step.index, mark.serial)) if len(found) > 1 else found


def is_prediction(marks: Marks) -> bool:
    return any(mark.is_prediction for mark in marks)


def surviving_doubt(marks: Marks) -> Marks:
    return frozenset(mark for mark in marks if not mark.needs_certainty)
