"""Signs of a leak that fall short of a finding. An evaluation that shows one is not verified."""

from collections.abc import Iterator

from leaklint.flow.copies import Multiplied
from leaklint.flow.events import Evaluation, Fit, Learning, Score
from leaklint.flow.gaps import Gap, Reason
from leaklint.flow.lineage import target_of
from leaklint.flow.names import Role
from leaklint.flow.relations import apart, contain
from leaklint.flow.taints import NO_TAINTS, of_kind
from leaklint.queries.facts import Facts, split_of


def suspicions_about(evaluation: Evaluation, facts: Facts) -> Iterator[Gap]:
    yield from _unexplained_comparisons(evaluation, facts)
    yield from _untracked_windows(evaluation, facts)
    yield from _relatives_split_at_random(evaluation)
    yield from _choices_in_another_run(evaluation, facts)
    yield from _target_among_the_numbers(evaluation.fit)
    yield from _leads_that_may_be_features(evaluation.fit)


def _leads_that_may_be_features(fit: Fit) -> Iterator[Gap]:
    """A selection that cannot be followed is trusted to leave out the target's own lead, and no other."""
    doubted = NO_TAINTS.union(*(each.taints for each in fit.features.columns.all if not each.is_certain))
    of_the_target = fit.labels.columns.taints if fit.labels else doubted
    leads = (each for each in of_kind(doubted - of_the_target, Learning) if each.needs_certainty)
    yield from (Gap(Reason.UNTRACKED_LEAD, each.step.site) for each in leads)


def _target_among_the_numbers(fit: Fit) -> Iterator[Gap]:
    """Every numeric column is a feature, and the model does not show whether its target is a number."""
    target = target_of(fit)
    if (
        target
        and not (fit.is_classifier or fit.is_regressor)
        and fit.features.columns.holds_if_numeric(target)
    ):
        yield Gap(Reason.UNTYPED_TARGET, (fit.features.selected or fit.step).site)


def _unexplained_comparisons(evaluation: Evaluation, facts: Facts) -> Iterator[Gap]:
    """As in `if test_accuracy > goal: break`, in the loop that trains the model."""
    is_test = all(p.role is Role.TEST and not (p.side and p.side.split.is_a_fold) for p in evaluation.rows)
    if not is_test or facts.may_choose(evaluation.rows):
        return
    training = {loop for loop in evaluation.fit.step.context.loops if not loop.unrolled}
    for score in (score for score in evaluation.scores if not score.is_monitored):
        for step in score.compared_at:
            if not training.isdisjoint(step.context.loops):
                yield Gap(Reason.UNEXPLAINED_COMPARISON, step.site)


def _choices_in_another_run(evaluation: Evaluation, facts: Facts) -> Iterator[Gap]:
    """Under `--mode test`, the model that is loaded may be one that these rows chose under `--mode train`."""
    if not evaluation.fit.step.excludes(evaluation.step):
        return
    others = (each for each in facts.flow.evaluations if each.step.excludes(evaluation.step))
    watched = [each.rows for each in others if any(map(_may_choose, each.scores))]
    watched += [choice.rows for choice in facts.flow.choices if choice.rows]
    if any(rows[0].role is Role.TEST and not apart(rows, evaluation.rows) for rows in watched):
        yield Gap(Reason.UNSEEN_MODEL, evaluation.step.site)


def _may_choose(score: Score) -> bool:
    """It is compared with something, or a trainer works it out, which may keep its best checkpoint."""
    return bool(score.compared_at) or (score.is_monitored and not score.is_of_residuals)


def _untracked_windows(evaluation: Evaluation, facts: Facts) -> Iterator[Gap]:
    """The windows lie within each sample, or else they are the samples and their track was lost."""
    split, features = split_of(evaluation), evaluation.fit.features
    if split is None or not split.is_random or split.respects_time is not False or features.timeline:
        return
    for window in sorted(facts.flow.window_cuts, key=lambda step: step.index):
        if window.index < split.step.index and facts.graph.reaches(window, split.step):
            yield Gap(Reason.UNTRACKED_WINDOWS, window.site)


def _relatives_split_at_random(evaluation: Evaluation) -> Iterator[Gap]:
    """Several samples were made of each row, and were then split with no regard to which."""
    split, features = split_of(evaluation), evaluation.fit.features
    if split is None or not split.is_random or split.respects_groups is not False:
        return
    labels = evaluation.fit.labels.columns.taints if evaluation.fit.labels else features.columns.taints
    for each in of_kind(labels, Multiplied):
        if each.step.index < split.step.index and contain(each.rows, (*features.rows, *evaluation.rows)):
            yield Gap(Reason.UNTRACKED_RELATIVES, each.step.site)
