"""Branches that choose: between candidates by their scores, or between values by a condition on data."""

from collections.abc import Iterator, Sequence

from leaklint.flow.choices import Contest, choose
from leaklint.flow.events import Score, selection_in
from leaklint.flow.taints import Taints, of_kind
from leaklint.interpreter.conditions import conditions_of
from leaklint.values.base import Const, Items, Option, Value
from leaklint.values.estimators import Estimator
from leaklint.values.heap import Branch, Changes
from leaklint.values.joining import Variable, join
from leaklint.values.machine import Machine
from leaklint.values.objects import Instance
from leaklint.values.tables import Table
from leaklint.values.unknown import Unknown


def note_choice(machine: Machine, test: Value, branches: Sequence[Branch], results: Sequence[Value]) -> None:
    """A branch on a score chooses if an arm stores the best so far, or gives one of two models."""
    if not of_kind(test.taints, Contest):
        return
    scores = of_kind(test.taints, Score)
    for changes, _ in branches:
        keeps_score = any(not value.taints.isdisjoint(scores) for value in _replacements(changes))
        given = [*results, *(value for value in changes.values() if isinstance(value, Value))]
        if keeps_score or (len(scores) > 1 and any(_is_candidate(value, scores) for value in given)):
            chosen = choose(machine, test.taints, among_passes=keeps_score)
            for cell, value in changes.items():
                if isinstance(value, Table) and not value.frame.rows:
                    changes[cell] = value.tainted(chosen)
            return


def _replacements(changes: Changes) -> Iterator[Value]:
    """What took the place of an earlier value, as opposed to being added beside it."""
    for cell, new in changes.items():
        if isinstance(cell, Variable) and cell.value and new:
            yield new
        elif isinstance(new, dict):
            yield from (value for _, value in new.values())
        elif isinstance(new, Items) and len(new.values) == len(cell.value.values):
            yield from (
                item for item, old in zip(new.values, cell.value.values, strict=True) if item is not old
            )


def _is_candidate(value: Value, rivals: Sequence[Score]) -> bool:
    """One model, or what it predicted or scored; not a verdict in words, or all the scores."""
    if any(isinstance(part, Estimator | Instance) for part in value.walk()):
        return True
    return bool(value.steps) and not value.taints.issuperset(rivals)


def control_taints_of(test: Value) -> Taints:
    """What a condition passes on to the values that it picks, if it is about one row or one column."""
    # Under `not`, `and` and `or`, the comparisons are the subjects of the test's conditions.
    asked = (condition.subject for outcome in (True, False) for condition in conditions_of(test, outcome))
    is_row_by_row = test.taints and any(isinstance(part, Table) and part.frame.is_one_row for part in asked)
    return test.taints if is_row_by_row else selection_in(test.taints)


def picked_under(control_taints: Taints, value: Value) -> Value:
    """A value that a condition on data picked, as in `1 if age > mean_age else 0`."""
    if not (control_taints and isinstance(value, Const | Unknown)):
        return value.tainted(control_taints)
    picked = join(value, Unknown(control_taints))
    if isinstance(picked, Unknown):
        picked.options = [Option(value)] if isinstance(value, Const) else value.options
    return picked
