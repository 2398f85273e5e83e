"""The questions that rules ask of a program's flow."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from leaklint.flow.events import Evaluation, Flow, Learning, LearningKind, Score
from leaklint.flow.lineage import is_within_a_row, learnings_behind, learnings_in, target_of
from leaklint.flow.names import FITTING_METHODS, HELD_OUT, Role, names_features, names_sampling
from leaklint.flow.relations import apart, contain, overlap, separating_cut, share_origin, surely_overlap
from leaklint.flow.rows import Cut, Origin, Part, Rows, Split, SplitKind
from leaklint.flow.steps import Site, Step
from leaklint.flow.taints import of_kind
from leaklint.queries.cross_fitting import nuisances
from leaklint.queries.escapes import assumed_evaluations
from leaklint.queries.graph import Graph


class Exposure(NamedTuple):
    """A learning saw rows that a model, which it reached, is judged on."""

    learning: Learning
    evaluation: Evaluation


def held_out_side(evaluation: Evaluation) -> Cut | None:
    return separating_cut(evaluation.training_rows, evaluation.rows) or evaluation.rows[0].side


def split_of(evaluation: Evaluation) -> Split | None:
    cut = separating_cut(evaluation.training_rows, evaluation.rows)
    return cut.split if cut else None


def is_monitored(evaluation: Evaluation) -> bool:
    """Whether its only scores are those that a search or a training loop works out on the side."""
    return all(score.is_monitored for score in evaluation.scores)


def timeline_of(evaluation: Evaluation, split: Split) -> Step | None:
    """What showed, before the split, that its rows are a sequence in time."""
    timeline = evaluation.fit.features.timeline
    is_before = timeline and timeline.index < split.step.index and not timeline.excludes(split.step)
    return timeline if is_before else split.windows


class Facts:
    def __init__(self, flow: Flow) -> None:
        left_out = flow.training_passes | nuisances(flow)
        self.flow = replace(flow, evaluations=[e for e in flow.evaluations if e not in left_out])
        self.graph = Graph(flow.steps)
        # Rules set every choice against every evaluation, and many of those are on the same rows.
        self.contain = cache(contain)
        self.overlap = cache(overlap)
        self.apart = cache(apart)
        self.learnt_from_held_out = cache(self._learnt_from_held_out)
        self.may_choose = cache(lambda rows: any(self.overlap(each.rows, rows) for each in flow.choices))
        self.has_untouched_score = cache(self._has_untouched_score)

    @cached_property
    def held_out(self) -> list[Evaluation]:
        """Evaluations on rows that the model did not train on, or are presented so. Scored ones first."""
        unseen = {e for e in self.flow.evaluations if self.apart(e.training_rows, e.rows)}
        tested = {e.fit for e in unseen if e.scores or share_origin(e.training_rows, e.rows)}
        seen = [
            evaluation
            for evaluation in self.flow.evaluations
            if evaluation in unseen
            or (
                self.is_presented_as_held_out(evaluation.rows, evaluation.step)
                # What a splitter calls its test part may be the one to train on, with the other held out.
                and not (evaluation.fit in tested and contain(evaluation.rows, evaluation.training_rows))
            )
        ]
        seen.sort(key=lambda evaluation: not evaluation.scores)
        return seen + assumed_evaluations(self.flow, seen)

    @cached_property
    def estimates(self) -> list[Evaluation]:
        """Those that estimate something: not a file that is only predicted, nor a wrapper's own part."""
        return [e for e in self.held_out if (e.scores or _is_split_off(e)) and not _only_steers_a_fit(e)]

    @cached_property
    def scores(self) -> list[Score]:
        return list(
            dict.fromkeys(score for evaluation in self.flow.evaluations for score in evaluation.scores)
        )

    @cached_property
    def splits(self) -> dict[Split, Evaluation]:
        """Each split that yields an estimate, with the first that it yields."""
        used: dict[Split, Evaluation] = {}
        for evaluation in self.estimates:
            if split := split_of(evaluation):
                used.setdefault(split, evaluation)
            if split and split.kind is SplitKind.FOLDS:  # the folds inherit the order that a split left
                for cut in evaluation.rows[0].cuts:
                    if cut.split.kind is SplitKind.HOLDOUT:
                        used.setdefault(cut.split, evaluation)
        return used

    @cached_property
    def target_names(self) -> set[Hashable]:
        return {target.key for fit in self.flow.fits if (target := target_of(fit))}

    @cached_property
    def _runs_with_a_training_file(self) -> set[str | None]:
        """The runs in which a model is fitted on a file that is named for training."""
        return {
            fit.step.context.uncalled
            for fit in self.flow.fits
            if any(part.origin.role is Role.TRAINING for part in fit.features.rows)
        }

    @cached_property
    def _fitted_rows(self) -> set[Rows]:
        return {fit.features.rows for fit in self.flow.fits}

    def is_trained_on(self, rows: Rows) -> bool:
        return any(self.overlap(fitted, rows) for fitted in self._fitted_rows)

    def is_presented_as_held_out(self, rows: Rows, at: Step) -> bool:
        """A file called `test.csv` may be the only data set, so it takes a training file beside it."""
        has_training_file = not self._runs_with_a_training_file.isdisjoint((None, at.context.uncalled))
        return all(
            part.role in HELD_OUT
            and (
                _is_one_of_two(part)
                if part.side
                else has_training_file or part.origin.is_stacked_with_training
            )
            for part in rows
        )

    def kind_of(self, learning: Learning) -> LearningKind:
        """What a learning amounts to, now that the target is known."""
        if not self.target_names.isdisjoint(learning.subjects or ()):
            is_one_group = all(part.cuts and part.cuts[-1].is_a_group for part in learning.rows)
            if learning.kind is LearningKind.GROUP_STATISTIC or (
                learning.kind is LearningKind.STATISTIC and is_one_group
            ):
                return LearningKind.TARGET_ENCODING
            if learning.kind is LearningKind.CORRELATION:
                return LearningKind.SELECTION
        return LearningKind.STATISTIC if learning.kind is LearningKind.GROUP_STATISTIC else learning.kind

    @cached_property
    def _likely_estimates(self) -> list[Evaluation]:
        """A model trains on a table's first share, and is scored on rows of it that could not be followed.

        Those are taken to be the rest. If they are not, the model has no held-out score at all.
        """
        return [
            evaluation
            for evaluation in self.flow.evaluations
            if evaluation.is_reported
            and all(part.side and part.side.is_training for part in evaluation.training_rows)
            and all(part.cuts and not part.side for part in evaluation.rows)
            and share_origin(evaluation.training_rows, evaluation.rows)
            and not any(share_origin(other.training_rows, evaluation.rows) for other in self.estimates)
        ]

    @cached_property
    def _exposures(self) -> dict[LearningKind, list[Exposure]]:
        found: dict[LearningKind, list[Exposure]] = {}
        outer_first = sorted(self.estimates, key=_is_set_aside_by_a_fit)
        for evaluation in (*outer_first, *self._likely_estimates):
            side, is_apart = held_out_side(evaluation), self.apart(evaluation.training_rows, evaluation.rows)
            places = [evaluation.step, evaluation.fit.step, *([side.split.step] if side else [])]
            for learning in learnings_behind(evaluation.fit):
                rows = _rows_seen(learning, side)
                if (
                    self.overlap(rows, evaluation.rows)
                    and (self.overlap(rows, evaluation.training_rows) or _chose_on_test_rows(learning))
                    and (is_apart or surely_overlap(rows, _without_training_parts(evaluation)))
                    and not any(map(learning.step.excludes, places))
                    and not _keeps_groups_apart(evaluation, side, learning.data.grouped_by)
                ):
                    found.setdefault(self.kind_of(learning), []).append(Exposure(learning, evaluation))
        return found

    def all_exposures(self, kind: LearningKind) -> list[Exposure]:
        return self._exposures.get(kind, [])

    def exposures(self, kind: LearningKind, counts: Callable[[Exposure], bool] = bool) -> Iterator[Exposure]:
        """Learnings from both training and held-out rows that reached the training features.

        Each place in the code comes once, with the first of its exposures that `counts`.
        """
        seen = set()
        for exposure in self._exposures.get(kind, ()):
            cause = exposure.learning.step.site, exposure.evaluation.step.context.uncalled
            if cause not in seen and counts(exposure):
                seen.add(cause)
                yield exposure

    @property
    def encodings_with_own_labels(self) -> Iterator[Exposure]:
        """Target encodings that reached only the judged rows, and saw the labels of those."""
        for evaluation in self.estimates:
            trained_with = learnings_behind(evaluation.fit)
            for learning in learnings_in(evaluation.rows_given, target_of(evaluation.fit)):
                if (
                    self.kind_of(learning) is LearningKind.TARGET_ENCODING
                    and learning not in trained_with
                    and self.apart(evaluation.training_rows, evaluation.rows)
                    and contain(learning.rows, evaluation.rows)
                    and not learning.step.excludes(evaluation.step)
                ):
                    yield Exposure(learning, evaluation)

    def _learnt_from_held_out(self, evaluation: Evaluation) -> list[Learning]:
        """What reached the rows that are judged, and was learnt from them and no training row."""
        if _only_steers_a_fit(evaluation):
            return []
        return [
            learning
            for learning in learnings_in(evaluation.rows_given, target_of(evaluation.fit))
            if self.apart(evaluation.training_rows, learning.rows)
            and self.overlap(learning.rows, evaluation.rows)
            and not is_within_a_row(learning.data, evaluation.rows_given)
            and not (evaluation.is_assumed and learning in evaluation.fit.features.columns.taints)
            and not any(_may_be_no_test_set(part, evaluation) for part in learning.rows)
            and not learning.step.excludes(evaluation.step)
        ]

    def misleads(self, exposure: Exposure, *, despite_a_test_score: bool = False) -> bool:
        """Whether the exposed score matters. Inside a training part, only one that is relied on does."""
        rows = exposure.learning.rows
        if self.has_untouched_score(rows):
            return despite_a_test_score and exposure.evaluation.is_reported
        evaluation, split = exposure.evaluation, split_of(exposure.evaluation)
        is_training_part = all(part.side and part.side.is_training for part in rows)
        is_searched = (
            split is not None
            and split.kind is SplitKind.FOLDS
            and split.is_internal
            and is_monitored(evaluation)
        )
        return evaluation.is_reported or not (is_training_part or is_searched)

    def _is_cut_short(self, rows: Rows) -> bool:
        """Whether a limit ended the top level, or an uncalled function that evaluates on these rows."""
        runs = (e.step.context.uncalled for e in self.flow.evaluations if share_origin(e.training_rows, rows))
        return bool(self.flow.cut_short) and not self.flow.cut_short.isdisjoint([None, *runs])

    def _has_untouched_score(self, rows: Rows, after: Step | None = None) -> bool:
        """Whether a model that learnt from `rows` is scored on others."""
        if self._is_cut_short(rows) and (after or all(part.role is Role.TRAINING for part in rows)):
            return True  # the code that was not reached may hold one
        if all(not part.cuts and self._is_a_training_part(part.origin.root) for part in rows):
            return True  # its test part is out of sight, and so is the score
        since = after.index if after else -1
        for truth, step in self.flow.unexplained_scores:
            first = truth.rows[0]
            is_related = share_origin(rows, truth.rows) or not first.side
            if first.role in HELD_OUT and step.index > since and is_related and apart(rows, truth.rows):
                return True
        # Rows that were lost may be a test part only if something was held out from these.
        is_a_part = any(part.cuts or part.role or part.origin.gap for part in rows)
        return any(
            evaluation.scores[-1].step.index > since
            and share_origin(rows, evaluation.training_rows)
            and not surely_overlap(rows, evaluation.rows)
            and (apart(rows, evaluation.rows) or (is_a_part and contain(rows, evaluation.training_rows)))
            for evaluation in self.flow.evaluations
            if evaluation.scores and not contain(evaluation.training_rows, evaluation.rows)
        )

    def _is_a_training_part(self, origin: Origin) -> bool:
        """Whether other code split it off. A program's own `train` may be all the labelled rows."""
        if origin.role is not Role.TRAINING:
            return False
        fits = (fit for fit in self.flow.fits if fit.features.rows[0].origin.root is origin)
        is_an_argument = not origin.is_known and all(fit.step.context.uncalled for fit in fits)
        return is_an_argument or names_features(origin.name)

    @cached_property
    def retested_searches(self) -> list[tuple[Learning, Evaluation]]:
        """Searches whose winner is then scored on held-out rows that the search saw, and on no others."""
        return [
            (search, evaluation)
            for evaluation in self.estimates
            if not is_monitored(evaluation)
            for search in of_kind(evaluation.fit.settings, Learning)
            if contain(search.rows, evaluation.rows)
            and not self.is_presented_as_held_out(search.rows, search.step)
            and not self.has_untouched_score(search.rows, after=search.step)
        ]

    def is_nested(self, search: Learning) -> bool:
        """Whether a search over the same kind of model is later run inside other folds of these rows."""
        return any(
            isinstance(inner, Learning)
            and inner.step.index > search.step.index
            and _algorithms_tried(inner) == _algorithms_tried(search)
            and contain(search.rows, inner.rows)
            and apart(inner.rows, evaluation.rows)
            for evaluation in self.estimates
            if evaluation.scores
            for inner in evaluation.fit.settings
        )


def _chose_on_test_rows(learning: Learning) -> bool:
    """As by importances on the test part. Validation rows are there for that, and LK105 has fitted steps."""
    if learning.kind is not LearningKind.SELECTION or learning.is_fitted:
        return False
    return all(p.role is Role.TEST and not (p.side and p.side.split.is_a_fold) for p in learning.rows)


def _algorithms_tried(search: Learning) -> set[str]:
    return {trial.fit.algorithm for trial in search.trials}


def _is_one_of_two(part: Part) -> bool:
    """Rows that a filter calls valid may only be those without gaps, unless others are for training."""
    is_filtered = part.side is not None and part.side.split.kind in (
        SplitKind.FILTER,
        SplitKind.VALUE,
        SplitKind.UNKNOWN,
    )
    return not is_filtered or part.role is Role.TEST or part.origin.root.has_training_part


def _keeps_groups_apart(evaluation: Evaluation, side: Cut | None, keys: frozenset[str]) -> bool:
    """Whether a cut on one of the keys, such as the date, leaves each group wholly in one part."""
    if not keys:
        return False
    own = {cut for part in evaluation.training_rows for cut in part.cuts if cut.split.kind is SplitKind.VALUE}
    own -= {cut for part in evaluation.rows for cut in part.cuts}
    return any(cut and cut.split.column in keys for cut in (side, *own))


def _may_be_no_test_set(part: Part, evaluation: Evaluation) -> bool:
    """A training file, or a selection from the held-out rows that may be just one of them."""
    picks = {cut for cut in part.cuts if cut.split.kind is SplitKind.UNKNOWN}
    is_picked = not picks <= {cut for held in evaluation.rows for cut in held.cuts}
    return is_picked or (part.role is Role.TRAINING and not part.cuts)


def _is_set_aside_by_a_fit(evaluation: Evaluation) -> bool:
    """As by `validation_split`."""
    split = split_of(evaluation)
    return split is not None and split.is_internal and split.kind is not SplitKind.FOLDS


def _without_training_parts(evaluation: Evaluation) -> Rows:
    """Judged rows that are the very part that trains are a mistake of their own, or were not told apart."""

    def before_filters(part: Part) -> Part:
        return Part(part.origin, tuple(cut for cut in part.cuts if not cut.is_incidental))

    trained = {part for part in map(before_filters, evaluation.training_rows) if part.role is Role.TRAINING}
    return tuple(part for part in evaluation.rows if before_filters(part) not in trained)


def _is_split_off(evaluation: Evaluation) -> bool:
    """Not a separate file, and not rows that a final refit has taken in."""
    trained, rows = evaluation.training_rows, evaluation.rows
    return share_origin(trained, rows) and not contain(trained, rows)


def calls_of_own_fit(step: Step) -> list[Site]:
    """The calls, outermost first, of `fit` methods that the user wrote and that this step is inside."""
    callers = step.context.callers
    return [
        caller
        for caller, inside in zip(callers, (*callers[1:], step.site), strict=False)
        if caller.member in FITTING_METHODS and inside.function.rpartition(".")[2] in FITTING_METHODS
    ]


def _only_steers_a_fit(evaluation: Evaluation) -> bool:
    """Whether the user's own estimator or sampler cuts these rows off to tune itself, and shows no score."""
    split = split_of(evaluation)
    if split is None or evaluation.is_reported:
        return False
    is_in_a_fit = bool(calls_of_own_fit(split.step)) or str(split.step.context.uncalled).endswith(".fit")
    is_inside = split.step.context.is_in_estimator or is_in_a_sampler(split.step)
    return is_in_a_fit or (bool(evaluation.scores) and is_inside)


def is_in_a_sampler(step: Step) -> bool:
    """Whether a method like `fit_resample` runs alone. It returns rows, and its scores only choose them."""
    owner, _, method = str(step.context.uncalled).rpartition(".")
    return bool(owner) and not owner.endswith(":") and names_sampling(method)


def _splits_in(rows: Rows) -> set[Split]:
    return {cut.split for part in rows for cut in part.cuts}


def _rows_seen(learning: Learning, side: Cut | None) -> Rows:
    if len(learning.rows) == 1 and not learning.rows[0].cuts:
        return learning.rows + learning.rows[0].origin.stands_beside
    if not learning.spans_folds or (side and side.split in _splits_in(learning.rows)):
        return learning.rows
    return tuple(
        Part(part.origin, part.cuts[:-1])
        if part.cuts and part.cuts[-1].split.kind is SplitKind.FOLDS
        else part
        for part in learning.rows
    )
