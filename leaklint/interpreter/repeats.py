"""Calls that are not run again, because the same call has had no effect several times."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from leaklint.flow import limits
from leaklint.interpreter.state import Interpreter
from leaklint.values.base import NONE, Const, Keywords, Value
from leaklint.values.unknown import Unknown


@dataclass(slots=True)
class Repeat:
    """The calls of one function with the same constants, and the same data in the same state."""

    used: float = 0
    """How much of their allowance those without effect have used."""
    result: Value = NONE

    @contextmanager
    def watched(self, it: Interpreter) -> Iterator[None]:
        """Set `result` in the block. `log(df)` has no effect: it returns nothing and leaves `df` alone."""
        flow, steps_left = it.flow, it.steps_left
        steps, events = len(flow.steps), len(flow.fits) + len(flow.evaluations)
        yield
        only_looked = self.result is NONE and events == len(flow.fits) + len(flow.evaluations)
        is_idle = len(flow.steps) == steps
        if is_idle or only_looked:
            spent = steps_left - it.steps_left if is_idle and isinstance(self.result, Const | Unknown) else 0
            self.used += max(1 / limits.IDLE_CALLS, spent / limits.IDLE_STEPS)


def signature(arguments: Sequence[Value], keywords: Keywords) -> Hashable:
    return *keywords, *(_state_of(value) for value in (*arguments, *keywords.values()))


def _state_of(value: Value) -> Hashable:
    return value.identity if isinstance(value, Const) else (type(value).__name__, value.step)


def hides_data(given: Sequence[Value]) -> bool:
    """Whether a container among these holds data, of which a signature shows nothing."""
    return any(value.parts and value.steps for value in given)
