"""Which evaluations a program holds, and what stands between each and being verified."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from leaklint.flow.events import Evaluation, Fit, Learning, LearningKind, LooseEnd
from leaklint.flow.gaps import Gap, Reason
from leaklint.flow.lineage import is_within_a_row, learnings_behind, learnings_in, target_of
from leaklint.flow.names import HELD_OUT, Role, role_of
from leaklint.flow.relations import apart, are_proved_apart, contain, overlap, share_origin
from leaklint.flow.rows import Origin, Rows, Split, SplitKind, regroupings_of
from leaklint.flow.steps import Step
from leaklint.flow.taints import of_kind
from leaklint.queries.facts import Facts, held_out_side, is_monitored
from leaklint.queries.suspicions import suspicions_about

_ABOUT_OTHER_ROWS = (LearningKind.LOOK_AHEAD, LearningKind.CORRELATION)


class Doubts(NamedTuple):
    gaps: list[Gap]
    assumptions: list[str]


def judged_at(evaluation: Evaluation) -> Step:
    return evaluation.scores[0].step if evaluation.scores else evaluation.step


def is_within(step: Step, call: Step) -> bool:
    """Whether a step is this call, or is run by it."""
    return call.site in (step.site, *step.context.callers) and not step.excludes(call)


def origins_of(*all_rows: Rows) -> list[Origin]:
    return list(dict.fromkeys(part.origin for rows in all_rows for part in rows))


def learnings_of(evaluation: Evaluation) -> list[Learning]:
    """What was learnt on the way to the model, or to the rows that judge it."""
    fit = evaluation.fit
    applied = learnings_in(evaluation.rows_given, target_of(fit))
    return [
        each
        for each in dict.fromkeys([*learnings_behind(fit), *applied])
        if not each.step.excludes(evaluation.step) and not is_within_a_row(each.data, evaluation.rows_given)
    ]


def evaluations_to_judge(facts: Facts, is_leaking: Callable[[Evaluation], bool]) -> list[Evaluation]:
    """Those that someone could take for an estimate. Scores that only steer training are left out."""
    estimates = [e for e in facts.estimates if not e.is_assumed]
    final = [e for e in estimates if not _only_steers(e, facts)] or [e for e in estimates if not _has_seen(e)]
    others = [
        evaluation
        for evaluation in facts.flow.evaluations
        if evaluation.scores and evaluation not in estimates and _may_pass_for_estimate(evaluation, facts)
    ]
    assumed = (e for e in facts.estimates if e.is_assumed)
    escaped = [e for e in assumed if e.step.gap or facts.is_trained_on(e.training_rows)]
    leaking = filter(is_leaking, (*facts.flow.evaluations, *facts.held_out))
    judged = [*final, *others, *escaped, *leaking]
    return list(dict.fromkeys([*judged, *_with_lost_scores(facts, judged)]))


def _with_lost_scores(facts: Facts, judged: list[Evaluation]) -> Iterator[Evaluation]:
    """Predictions with no score to be seen, by a model that has no verdict and is surely scored somehow.

    A submission is predicted once, after the training. These are for validation rows, or are made while the
    model trains or by a network's loop over batches, or stand beside a metric that could not be traced.
    """
    settled = {evaluation.fit.step.site for evaluation in judged}
    runs_that_score = {
        end.step.context.uncalled
        for end in facts.flow.loose_ends
        if end.gap.reason is Reason.UNCONNECTED_SCORE
    }
    handed_on = [e for e in facts.held_out if e.is_assumed and facts.is_trained_on(e.training_rows)]
    for evaluation in (*facts.flow.evaluations, *handed_on):
        fit, context = evaluation.fit.step, evaluation.step.context
        if (
            evaluation.scores
            or fit.site in settled
            or share_origin(evaluation.training_rows, evaluation.rows)
        ):
            continue
        is_lost = any(origin.gap for origin in origins_of(evaluation.training_rows, evaluation.rows))
        is_while_training = any(loop in context.loops for loop in fit.context.loops if not loop.unrolled)
        is_by_batches = any(not loop.unrolled for loop in context.loops)
        is_watched = all(part.role is Role.VALIDATION for part in evaluation.rows) or (
            is_while_training and not evaluation.fit.is_classifier and not evaluation.fit.is_regressor
        )
        is_scored_somehow = context.uncalled in runs_that_score or (
            is_by_batches and evaluation.fit.labels is None and not context.uncalled
        )
        if is_watched or (is_lost and is_scored_somehow):
            settled.add(fit.site)
            yield evaluation


def _only_steers(evaluation: Evaluation, facts: Facts) -> bool:
    """Whether it is an inner score, such as that of a search's folds, which nobody takes for the result."""
    if evaluation.scores and is_monitored(evaluation) and not evaluation.is_reported:
        return True
    return any(
        not evaluation.is_reported or facts.has_untouched_score(each.rows) for each in _has_seen(evaluation)
    )


def _has_seen(evaluation: Evaluation) -> list[Learning]:
    """The steps that were fitted on a training part before that part was split again for this evaluation."""
    return [
        learning
        for learning in learnings_of(evaluation)
        if learning.kind not in _ABOUT_OTHER_ROWS
        and all(part.side or part.role for part in learning.rows)
        and contain(learning.rows, evaluation.rows + evaluation.training_rows)
    ]


def _may_pass_for_estimate(evaluation: Evaluation, facts: Facts) -> bool:
    """A score on the training rows is plainly that, if the same data also yields an estimate."""
    fit = evaluation.fit
    trained, rows = evaluation.training_rows, evaluation.rows
    words = (
        word for score in evaluation.scores for word in (*score.names, *(each.text for each in score.reports))
    )
    is_claimed = any(role_of(word) in HELD_OUT for word in words)
    if not (contain(trained, rows) or contain(rows, trained)):
        return fit.is_supervised or not overlap(trained, rows) or is_claimed
    has_estimate = any(share_origin(other.training_rows, evaluation.rows) for other in facts.estimates)
    others = (each.rows for each in facts.flow.evaluations if each.fit is fit and each.scores)
    has_estimate |= not is_claimed and not all(overlap(trained, rows) for rows in others)
    are_others = not (contain(trained, rows) and contain(rows, trained))
    # One table stands for all the files that a loop read, of which these may be others.
    are_others |= evaluation.is_reported and any(part.origin.root.loops for part in rows)
    return not has_estimate and (fit.is_supervised or is_claimed or are_others or _is_on_a_training_part(fit))


def _is_on_a_training_part(fit: Fit) -> bool:
    return all(part.side and part.side.is_training for part in fit.features.rows)


def _has_another_side(split: Split) -> bool:
    """Rows that the author's own code merely skips, such as a header, are no held-out part."""
    return split.kind is not SplitKind.UNKNOWN or split.step.gap is not None


def loose_ends(facts: Facts, judged: list[Evaluation]) -> Iterator[LooseEnd]:
    """Training, scoring and splitting that was seen, and belongs to no evaluation."""
    flow = facts.flow
    evaluated = {evaluation.fit.step for evaluation in judged}
    if any(end.gap.reason is Reason.FORGOTTEN_SPLIT for end in flow.loose_ends):
        evaluated |= {learning.step for evaluation in judged for learning in learnings_of(evaluation)}
    runs_that_train = {fit.step.context.uncalled for fit in flow.fits}
    for end in flow.loose_ends:
        # A helper that only computes metrics of its arguments is no experiment.
        is_helper = end.gap.reason is Reason.UNCONNECTED_SCORE and end.step.context.uncalled not in {
            None,
            *runs_that_train,
        }
        if end.fitted_at not in evaluated and not is_helper:
            yield end
    for fit in flow.fits:
        is_judged = any(share_origin(e.training_rows, fit.features.rows) for e in judged)
        side = fit.features.rows[0].side
        if _is_on_a_training_part(fit) and not is_judged and side and _has_another_side(side.split):
            yield LooseEnd(fit.step, Gap(Reason.UNCONNECTED_SPLIT, side.split.step.site))


def doubts_about(evaluation: Evaluation, facts: Facts) -> Doubts:
    """The gaps and assumptions in its backward slice, in its rows, and in how those lie to each other."""
    fit, learnings = evaluation.fit, learnings_of(evaluation)
    ends = [evaluation.step, fit.step, fit.features.step, *(learning.step for learning in learnings)]
    steps = [step for step in facts.graph.doubts_behind(ends) if not step.excludes(evaluation.step)]
    origins = origins_of(evaluation.training_rows, evaluation.rows, *(each.rows for each in learnings))
    doubts = Doubts(
        [step.gap for step in steps if step.gap], [step.assumption for step in steps if step.assumption]
    )
    _doubt_the_origins(evaluation, origins, doubts)
    _doubt_the_split(evaluation, doubts)
    if not (evaluation.scores or doubts.gaps or evaluation in facts.estimates):
        doubts.gaps.append(Gap(Reason.UNSEEN_SCORE, evaluation.step.site))
    doubts.gaps.extend(suspicions_about(evaluation, facts))
    _doubt_the_learnings(evaluation, learnings, doubts)
    if facts.may_choose(evaluation.rows):
        doubts.assumptions.append(
            "this score is taken for a validation score, as these rows also choose the model"
        )
    if fit.labels and _may_hold_target(fit):
        doubts.assumptions.append(
            "the target is not among the features, whose columns could not all be named"
        )
    return Doubts(list(dict.fromkeys(doubts.gaps)), list(dict.fromkeys(doubts.assumptions)))


def _may_hold_target(fit: Fit) -> bool:
    columns, target = fit.features.columns, target_of(fit)
    is_dropped = target is not None and target.name in columns.dropped
    return not is_dropped and not all(column.is_certain for column in columns.all)


def _doubt_the_origins(evaluation: Evaluation, origins: list[Origin], doubts: Doubts) -> None:
    """A function that splits its own argument is an experiment, to which that argument is the source."""
    is_split_here = are_proved_apart(evaluation.training_rows, evaluation.rows)
    for origin in reversed(origins):
        if origin.gap and origin.gap.reason is Reason.NO_CALLER and is_split_here:
            doubts.assumptions.append(
                f"nothing was learnt from `{origin.gap.subject}` before it was passed in"
            )
        elif origin.gap:
            doubts.gaps.insert(0, origin.gap._replace(is_at_source=not origin.is_lost))


def _doubt_the_split(evaluation: Evaluation, doubts: Doubts) -> None:
    trained, judged, site = evaluation.training_rows, evaluation.rows, evaluation.step.site
    # Pieces of one sample may lie on both sides of a split that came after they were cut.
    shared = (split for split in regroupings_of(trained) if split in regroupings_of(judged))
    doubts.gaps.extend(Gap(Reason.UNTRACKED_ROWS, split.step.site) for split in shared)
    if evaluation.is_assumed:
        doubts.gaps.append(evaluation.step.gap or Gap(Reason.UNSEEN_SCORE, site))
    elif contain(trained, judged):
        doubts.gaps.append(Gap(Reason.SAME_ROWS, site))
    elif not apart(trained, judged):
        doubts.gaps.append(Gap(Reason.UNRELATED_ROWS, site))
    elif not share_origin(trained, judged):
        first, second = (origins_of(rows)[0].in_words for rows in (trained, judged))
        doubts.assumptions.append(f"{first} and {second} hold different rows")
    elif not are_proved_apart(trained, judged):
        doubts.assumptions.append("the bounds or values that pick the two parts leave no row in both")


def _doubt_the_learnings(evaluation: Evaluation, learnings: list[Learning], doubts: Doubts) -> None:
    side = held_out_side(evaluation)
    for column in evaluation.fit.features.columns.all:
        for stacked in of_kind(column.taints, Evaluation):  # another model's predictions
            if apart(stacked.training_rows, evaluation.rows):
                continue
            if column.is_certain:
                doubts.gaps.append(Gap(Reason.UNRELATED_LEARNING, stacked.fit.step.site))
            else:
                doubts.assumptions.append("the predictions that were stored in the table are not features")
    for learning in learnings:
        if learning.kind in _ABOUT_OTHER_ROWS or apart(learning.rows, evaluation.rows):
            continue
        if learning.data.is_grouped and _are_made_by(learning.step, evaluation.rows):
            continue  # each group became one of the rows, as when sales are summed by day
        if side and side.split.column in learning.data.grouped_by:
            doubts.assumptions.append(f"each `{side.split.column}` lies wholly in one part")
        else:
            doubts.gaps.append(Gap(Reason.UNRELATED_LEARNING, learning.step.site))


def _are_made_by(step: Step, rows: Rows) -> bool:
    return all(
        not part.origin.is_known and part.origin.site.statement == step.site.statement for part in rows
    )
