"""Values that are printed, logged, saved or drawn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from leaklint.flow.events import BestScore, Choice, Report, Score
from leaklint.flow.taints import NO_TAINTS, of_kind
from leaklint.values.base import Value
from leaklint.values.heap import Guards, HeapCell
from leaklint.values.sequences import Seq

if TYPE_CHECKING:
    from leaklint.values.machine import Machine


class Heading(NamedTuple):
    """What was last shown without a score, as in `print("Training set")`. A later fit outdates it."""

    values: Sequence[Value] = ()
    fits_before: int = 0

    def joined(self, other: Heading, guards: Guards) -> Heading:
        if self.fits_before != other.fits_before:
            return max(self, other, key=lambda heading: heading.fits_before)
        return Heading(tuple(dict.fromkeys((*self.values, *other.values))), self.fits_before)


def new_heading() -> HeapCell[Heading]:
    return HeapCell(Heading(), Heading.joined)


def show(machine: Machine, values: Sequence[Value], *, is_drawn: bool = False) -> None:
    """Record that these values are printed, logged, saved or drawn."""
    parts = [part for value in values for part in value.walk()]
    shown = {taint for part in parts for taint in part.own_taints if isinstance(taint, Score | BestScore)}
    if not shown:
        machine.heap.set(machine.heading, Heading(values, len(machine.flow.fits)))
        return
    heading, fits = machine.heading.value
    words = (value.text for value in (*(heading if fits == len(machine.flow.fits) else ()), *parts))
    names = (part.name for part in parts if isinstance(part, Seq))
    report = Report(machine.step(), " ".join([*words, *names]), is_drawn)
    for score in shown:
        score.reports.append(report)
    scored = (part.own_taints for part in parts if not is_drawn and not part.own_taints.isdisjoint(shown))
    choices = of_kind(NO_TAINTS.union(*scored), Choice)
    for choice in (each for each in choices if not each.is_a_crossing):
        choice.shown_at.append(report.step)
        # The highest beside the lowest is the range of the scores.
        twins = [other for other in choices if other.step is choice.step]
        choice.is_kept |= len({other.picked_at.site.subject for other in twins}) < 2
