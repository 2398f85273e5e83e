"""Choices: the best of several scored candidates is kept."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from leaklint.flow.columns import Columns
from leaklint.flow.events import BestScore, Choice, Fit, Learning, Score, selection_in
from leaklint.flow.relations import contain
from leaklint.flow.steps import Step
from leaklint.flow.taints import NO_TAINTS, Taint, Taints, of_kind
from leaklint.libraries.frames.table import Table
from leaklint.libraries.learning.estimator import Estimator
from leaklint.values.heap import Changes
from leaklint.values.machine import Machine
from leaklint.values.objects import Instance
from leaklint.values.values import Items, Unknown, Value, Variable, join


@dataclass(eq=False, slots=True)
class Ranking(Taint):
    """Candidates are in order of score. That is no choice until the first is taken."""

    step: Step
    by: Taints


@dataclass(eq=False, slots=True)
class Contest(Taint):
    """A score was compared with something to see which is the higher."""

    step: Step


def contest(machine: Machine, taints: Taints) -> Taints:
    return frozenset({Contest(machine.step())}) if of_kind(taints, Score) else NO_TAINTS


@dataclass(eq=False, slots=True)
class SearchResults(Taint):
    """A search's table of scores, the top of which is its best score."""

    step: Step
    search: Learning


@dataclass(eq=False, slots=True)
class BestPosition(Taint):
    """Where a search's winner is in its table of scores."""

    step: Step


def read_best_score(machine: Machine, searches: Iterable[Learning]) -> Taints:
    read = [BestScore(machine.step(), search) for search in searches]
    machine.flow.best_scores += read
    return frozenset(read)


def choose(machine: Machine, taints: Taints, *, is_kept: bool = True, among_passes: bool = False) -> Taints:
    """Record a choice, if these taints hold the scores of several candidates on one set of rows."""
    if results := of_kind(taints, SearchResults):
        return read_best_score(machine, (table.search for table in results))
    scores = [score for score in of_kind(taints, Score) if score.evaluations]
    scores = [score for score in scores if not score.is_monitored] or [
        s for s in scores if _is_across_fits(s, machine)
    ]
    if not scores:
        return NO_TAINTS
    here = machine.step()
    evaluations = [evaluation for score in scores for evaluation in score.evaluations]
    rows = evaluations[0].rows
    if not all(contain(rows, other.rows) and contain(other.rows, rows) for other in evaluations):
        return NO_TAINTS
    if _have_different_targets({evaluation.fit for evaluation in evaluations}):
        return NO_TAINTS
    outside = None if among_passes else here
    # One model that is scored for each class, feature or resample has no rivals.
    varies = any(e.is_thresholded or e.fit.step.repeats_without(outside) for e in evaluations)
    repeated = varies and any(score.step.repeats_without(outside) for score in scores)
    models = {score.evaluations[0].fit for score in scores}
    curves = {score for score in scores if score.is_curve}
    if not (repeated or len(models) > 1 or curves):
        return NO_TAINTS
    innermost = max(scores, key=lambda score: len(score.step.context.loops))
    choice = Choice(innermost.step, rows, here, frozenset(models | curves), is_kept and not curves)
    machine.flow.choices.append(choice)
    return frozenset({choice})


def _have_different_targets(fits: set[Fit]) -> bool:
    """Models of different things are no rivals. A target that a loop names stands for several."""
    targets = [(fit, fit.labels.columns.blended) for fit in fits if fit.labels]
    names = {frozenset(field.name for field in target.fields) - {None} for _, target in targets}
    return len(names - {frozenset()}) > 1 or any(
        isinstance(field.name, Unknown) and field.name in loop.items
        for fit, target in targets
        for field in target.fields
        for loop in fit.step.context.loops
    )


def _is_across_fits(score: Score, machine: Machine) -> bool:
    """Whether a training history is one of several. Its own best epoch is only looked at."""
    is_history = score.step is score.evaluations[0].fit.step
    return is_history and score.step.repeats_without(machine.step())


def rank(machine: Machine, taints: Taints) -> Taints:
    return frozenset({Ranking(machine.step(), taints)}) if of_kind(taints, Score) else NO_TAINTS


def take_first(machine: Machine, taints: Taints) -> Taints:
    rankings = of_kind(taints, Ranking)
    if not rankings:
        return NO_TAINTS
    return choose(machine, rankings[-1].by.difference(of_kind(rankings[-1].by - taints, SearchResults)))


def score_at(machine: Machine, results: Columns, position: Value) -> Taints:
    """The winner's place in a search's results holds its parameters and timings too."""
    is_score = any(isinstance(name, str) and name.startswith("mean_test") for name in results.named)
    return (
        choose(machine, results.taints) if is_score and of_kind(position.taints, BestPosition) else NO_TAINTS
    )


def keep_choices(taints: Taints) -> None:
    """A maximum that is searched for picks its candidate."""
    for choice in of_kind(taints, Choice):
        choice.is_kept = True


def decide(machine: Machine, test: Value, changes: Changes, results: Sequence[Value]) -> None:
    """A branch on a score chooses if it stores the best so far, or gives one of two models."""
    if not of_kind(test.taints, Contest):
        return
    scores = of_kind(test.taints, Score)
    keeps_score = any(not value.taints.isdisjoint(scores) for value in _replacements(changes))
    given = [*results, *(value for value in changes.values() if isinstance(value, Value))]
    if keeps_score or (len(scores) > 1 and any(_is_candidate(value, scores) for value in given)):
        chosen = choose(machine, test.taints, among_passes=keeps_score)
        for cell, value in changes.items():
            if isinstance(value, Table) and not value.frame.rows:
                changes[cell] = value.tainted(chosen)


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


def passed_on_by(test: Value) -> Taints:
    """What a condition passes on to the values that it picks, if it is about one row or one column."""
    is_row_by_row = isinstance(test, Table) and test.frame.is_one_row
    return frozenset(of_kind(test.taints, Learning)) if is_row_by_row else selection_in(test.taints)


def picked_under(control_taints: Taints, value: Value) -> Value:
    return join(value, Unknown(control_taints)) if control_taints else value
