"""What a rule yields."""

from collections.abc import Sequence
from typing import NamedTuple

from leaklint.flow.events import Evaluation, Learning
from leaklint.flow.steps import Step

Trace = Sequence[tuple[Step, str]]


class Leak(NamedTuple):
    message: str
    help: str
    trace: Trace
    """Starts at the place to edit."""
    evaluation: Evaluation | None = None
    learning: Learning | None = None

    @property
    def at(self) -> Step:
        return self.trace[0][0]

    @property
    def assumes_uncalled(self) -> str | None:
        return next(filter(None, (step.context.uncalled for step, _ in reversed(self.trace))), None)
