"""Taints: what a value depends on, carried along with it."""

from collections.abc import Iterable
from itertools import count
from typing import ClassVar, TypeVar

from leaklint.flow.steps import Step

_serials = count()


class Taint:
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


Taints = frozenset[Taint]
NO_TAINTS: Taints = frozenset()


M = TypeVar("M", bound=Taint)


def of_kind(taints: Iterable[Taint], kind: type[M]) -> list[M]:
    """The taints of one kind, oldest first."""
    found = [taint for taint in taints if isinstance(taint, kind)]
    return sorted(found, key=lambda taint: (taint.step.index, taint.serial)) if len(found) > 1 else found


def is_prediction(taints: Taints) -> bool:
    return any(taint.is_prediction for taint in taints)


def surviving_doubt(taints: Taints) -> Taints:
    return frozenset(taint for taint in taints if not taint.needs_certainty)
