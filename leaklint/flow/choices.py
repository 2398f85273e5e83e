"""Choices: the best of several scored candidates is kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from leaklint.flow.columns import Columns
from leaklint.flow.events import BestScore, Choice, Evaluation, Fit, Learning, LearningKind, Score
from leaklint.flow.frames import Frame
from leaklint.flow.recorder import Recorder
from leaklint.flow.relations import contain, separating_cut, share_origin
from leaklint.flow.rows import before
from leaklint.flow.steps import Step
from leaklint.flow.taints import NO_TAINTS, Taint, Taints, is_prediction, of_kind


@dataclass(eq=False, slots=True)
class Ranking(Taint):
    """Candidates are in order of score. That is no choice until the first is taken."""

    step: Step
    by: Taints


@dataclass(eq=False, slots=True)
class Contest(Taint):
    """A score was compared with something to see which is the higher."""

    step: Step


def contest(recorder: Recorder, taints: Taints, *, is_with_zero: bool) -> Taints:
    """A test like `precision + recall > 0` only guards a division."""
    scores = of_kind(taints, Score)
    for score in scores:
        score.compared_at.append(recorder.step())
    return frozenset({Contest(recorder.step())}) if scores and not is_with_zero else NO_TAINTS


@dataclass(eq=False, slots=True)
class SearchResults(Taint):
    """A search's table of scores, the top of which is its best score."""

    step: Step
    search: Learning
    scores_prefix: str
    """How the names of the columns that hold the scores start."""


@dataclass(eq=False, slots=True)
class BestPosition(Taint):
    """Where a search's winner is in its table of scores."""

    step: Step


def read_best_score(recorder: Recorder, searches: Iterable[Learning]) -> Taints:
    read = [BestScore(recorder.step(), search) for search in searches]
    recorder.flow.best_scores += read
    return frozenset(read)


def choose(
    recorder: Recorder,
    taints: Taints,
    *,
    is_kept: bool = True,
    among_passes: bool = False,
    is_tuned: bool = False,
) -> Taints:
    """Record a choice, if these taints hold the scores of several candidates on one set of rows.

    An optimiser's objective `is_tuned`: each call of it scores another candidate, whatever it varies.
    """
    if results := of_kind(taints, SearchResults):
        return read_best_score(recorder, (table.search for table in results))
    scores = [score for score in of_kind(taints, Score) if score.evaluations]
    scores = [score for score in scores if not score.is_monitored] or [
        s for s in scores if _is_across_fits(s, recorder) or (s.is_read_out and not is_kept)
    ]
    if not scores:
        return _choose_unseen(recorder, of_kind(taints, Score), is_kept, among_passes)
    runs = dict.fromkeys(tuple(other for other in scores if _may_be_rivals(score, other)) for score in scores)
    return NO_TAINTS.union(*(_choose_among(recorder, run, is_kept, among_passes, is_tuned) for run in runs))


def _may_be_rivals(first: Score, second: Score) -> bool:
    """Each run of the program has a choice of its own, and so has each data set in a table of results."""
    trained = (score.evaluations[0].training_rows for score in (first, second))
    are_known = all(
        part.origin.root.is_known for each in (first, second) for part in each.evaluations[0].rows
    )
    return not first.step.excludes(second.step) and (not are_known or share_origin(*trained))


def _choose_unseen(recorder: Recorder, scores: Sequence[Score], is_kept: bool, among_passes: bool) -> Taints:
    """Where the predictions could not be followed, only a curve or a running best shows rival candidates."""
    scores = [score for score in scores if score.truth]
    rivals = [score for score in scores if score.is_curve or (among_passes and _repeats_on_same_rows(score))]
    if not rivals or any(score.truth != rivals[0].truth for score in scores):
        return NO_TAINTS
    first = rivals[0]
    return _recorded(recorder, Choice(first.step, first.truth, recorder.step(), frozenset(rivals), is_kept))


def _repeats_on_same_rows(score: Score) -> bool:
    cut_in = {loop for part in score.truth for cut in part.cuts for loop in cut.split.step.context.loops}
    return not cut_in.issuperset(score.step.context.loops[-1:])


def _recorded(recorder: Recorder, choice: Choice) -> Taints:
    recorder.flow.choices.append(choice)
    return frozenset({choice})


def _choose_among(
    recorder: Recorder, scores: Sequence[Score], is_kept: bool, among_passes: bool, is_tuned: bool
) -> Taints:
    here = recorder.step()
    evaluations = [evaluation for score in scores for evaluation in score.evaluations]
    rows = evaluations[0].rows
    if not all(contain(rows, other.rows) and contain(other.rows, rows) for other in evaluations):
        return NO_TAINTS
    if _have_different_targets({evaluation.fit for evaluation in evaluations}):
        return NO_TAINTS
    outside = None if among_passes else here
    # One model that is scored for each class, feature or resample has no rivals.
    varies = any(e.is_thresholded or e.fit.step.repeats_without(outside) for e in evaluations)
    varies = varies or any(map(_is_of_a_blend, scores))
    repeated = is_tuned or (varies and any(score.step.repeats_without(outside) for score in scores))
    repeated = repeated or any(score.is_read_out for score in scores)
    models = {score.evaluations[0].fit for score in scores}
    curves = {score for score in scores if score.is_curve}
    if not (repeated or len(models) > 1 or curves):
        return NO_TAINTS
    innermost = max(scores, key=lambda score: len(score.step.context.loops))
    candidates = frozenset(models | curves)
    choice = Choice(innermost.step, rows, here, candidates, is_kept and not curves)
    return _recorded(recorder, choice) | _search_by_hand(innermost, evaluations)


def _search_by_hand(score: Score, trials: Sequence[Evaluation]) -> Taints:
    """Candidates that are cross-validated one by one, and then compared, are a search over all the folds."""
    first = trials[0]
    side = separating_cut(first.training_rows, first.rows)
    if not (side and side.split.is_a_fold and side.split.is_internal):
        return NO_TAINTS
    searched = first.fit.features._replace(rows=before(first.rows, side.split))
    return frozenset({Learning(LearningKind.SEARCH, score.step, searched, trials=tuple(trials))})


def note_if_corrected(recorder: Recorder, compared: Sequence[Frame]) -> None:
    """Record a choice if predictions are scored that were made with a score on the same rows.

    weight = error_b / (error_a + error_b)
    mean_squared_error(y_test, weight * a + (1 - weight) * b)
    """
    for frame in compared:
        taints = frame.columns.taints if frame.holds_data and frame.columns.only else NO_TAINTS
        own = of_kind(taints, Evaluation)
        used = [s for s in of_kind(taints, Score) if not s.is_monitored and set(s.evaluations) & set(own)]
        if used and not of_kind(taints, Choice):
            fits = frozenset(evaluation.fit for evaluation in own)
            _recorded(recorder, Choice(used[0].step, own[0].rows, recorder.step(), fits))


def _is_of_a_blend(score: Score) -> bool:
    """Whether it scores the predictions of several models together, whose weights a loop could tune."""
    steps = {evaluation.fit.step for evaluation in score.evaluations}
    return any(not first.excludes(second) for first, second in combinations(steps, 2))


def threshold(recorder: Recorder, predictions: Taints, cut_off: Taints) -> Taints:
    """The choice that is made where predictions are compared with a statistic of themselves."""
    evaluations = of_kind(predictions, Evaluation)
    summaries = [
        (taint.step, taint.rows)
        for taint in of_kind(cut_off, Learning)
        if taint.kind is LearningKind.STATISTIC
        and is_prediction(taint.data.columns.taints)
        and taint.data.columns.taints.issuperset(of_kind(predictions, Score))  # else errors are compared
    ]
    for step, rows in reversed(summaries):
        for evaluation in evaluations:
            if contain(rows, evaluation.rows):
                fits = frozenset({evaluation.fit})
                choice = Choice(step, evaluation.rows, recorder.step(), fits, False, sets_threshold=True)
                return _recorded(recorder, choice)
    return NO_TAINTS


def _have_different_targets(fits: set[Fit]) -> bool:
    """Models of different things are no rivals. A target that a loop names stands for several."""
    targets = [(fit, fit.labels.columns.blended) for fit in fits if fit.labels]
    names = {frozenset(field.name for field in target.fields) - {None} for _, target in targets}
    return len(names - {frozenset()}) > 1 or any(
        field.name in loop.items
        for fit, target in targets
        for field in target.fields
        for loop in fit.step.context.loops
    )


def _is_across_fits(score: Score, recorder: Recorder) -> bool:
    """Whether a training history is one of several. Where its own best epoch lies is only looked at."""
    is_history = score.step is score.evaluations[0].fit.step
    return is_history and score.step.repeats_without(recorder.step())


def rank(recorder: Recorder, taints: Taints) -> Taints:
    return frozenset({Ranking(recorder.step(), taints)}) if of_kind(taints, Score) else NO_TAINTS


def take_first(recorder: Recorder, taints: Taints) -> Taints:
    rankings = of_kind(taints, Ranking)
    if not rankings:
        return NO_TAINTS
    return choose(recorder, rankings[-1].by.difference(of_kind(rankings[-1].by - taints, SearchResults)))


def score_at(recorder: Recorder, results: Columns, position: Taints) -> Taints:
    """The best score, read as in `results["mean_test_score"][best_index]`. Other columns hold no score."""
    if not of_kind(position, BestPosition):
        return NO_TAINTS
    prefixes = tuple(table.scores_prefix for table in of_kind(results.taints, SearchResults))
    is_score = any(isinstance(name, str) and name.startswith(prefixes) for name in results.named)
    return choose(recorder, results.taints) if is_score else NO_TAINTS


def keep_choices(taints: Taints) -> None:
    """A maximum that is searched for picks its candidate."""
    for choice in of_kind(taints, Choice):
        choice.is_kept = True
