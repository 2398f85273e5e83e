"""Ranking metrics that are written with sets: `len(set(recommended) & set(liked))`."""

from collections.abc import Sequence

from leaklint.flow.frames import Frame
from leaklint.flow.scores import scored
from leaklint.values.base import Keywords, Value
from leaklint.values.machine import Machine
from leaklint.values.tables import summary


class PredictedItems(Value):
    """A set of predictions. The size of what it shares with another set is a score."""

    __slots__ = ("frame", "is_matched")
    operator_priority = 2

    def __init__(self, frame: Frame, *, is_matched: bool = False) -> None:
        self.frame = frame
        self.is_matched = is_matched

    def operate(self, machine: Machine, operator: str, operands: Sequence[Value]) -> Value | None:
        return PredictedItems(self.frame, is_matched=True) if operator == "&" else machine.unknown()

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        return PredictedItems(self.frame, is_matched=True) if name == "intersection" else machine.unknown()

    def length(self, machine: Machine) -> Value:
        return summary(machine, scored(machine, [self.frame])) if self.is_matched else machine.unknown()
