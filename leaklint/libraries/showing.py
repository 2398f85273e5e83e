"""Values that are printed, logged, saved or drawn."""

from collections.abc import Sequence

from leaklint.flow.events import BestScore, Choice, Report, Score
from leaklint.flow.taints import NO_TAINTS, of_kind
from leaklint.libraries.call import Call, handler
from leaklint.libraries.frames.table import Table
from leaklint.values.machine import Machine
from leaklint.values.values import Const, External, Seq, Unknown, Value

DRAWING = External("matplotlib.drawing")
"""A figure or its axes. Its items are drawings too, and its methods draw."""


def text_of(value: Value) -> str:
    """The words in a value that can be read without running the program."""
    if isinstance(value, Const):
        return value.value if isinstance(value.value, str) else ""
    if isinstance(value, Table):
        return " ".join(name for name in value.frame.columns.named if isinstance(name, str))
    return value.text if isinstance(value, Unknown) else ""


def show(machine: Machine, values: Sequence[Value], *, is_drawn: bool = False) -> None:
    """Record that these values are printed, logged, saved or drawn."""
    parts = [part for value in values for part in value.walk()]
    shown = {taint for part in parts for taint in part.own_taints if isinstance(taint, Score | BestScore)}
    if not shown:
        machine.heading = (values, len(machine.flow.fits))
        return
    heading, fits = machine.heading
    words = map(text_of, [*(heading if fits == len(machine.flow.fits) else ()), *parts])
    names = (part.name for part in parts if isinstance(part, Seq))
    report = Report(machine.step(), " ".join([*words, *names]), is_drawn)
    for score in shown:
        score.reports.append(report)
    scored = (part.own_taints for part in parts if not is_drawn and not part.own_taints.isdisjoint(shown))
    choices = of_kind(NO_TAINTS.union(*scored), Choice)
    for choice in choices:
        # The highest beside the lowest is the range of the scores.
        twins = [other for other in choices if other.step is choice.step]
        choice.is_kept |= len({other.picked_at.site.subject for other in twins}) < 2


@handler
def report(call: Call) -> Value:
    show(call.machine, [*call.values, *map(Const, call.keywords)])
    return Unknown()  # a widget gives back what its user chose


@handler
def draw(call: Call) -> Value:
    show(call.machine, call.values, is_drawn=True)
    return DRAWING
