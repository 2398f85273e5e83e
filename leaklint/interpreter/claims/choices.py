"""Finds where what the author calls test rows choose a model or a threshold, whose score is then reported."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

import libcst as cst

from leaklint.flow import names
from leaklint.flow.events import ClaimedChoice
from leaklint.flow.names import Role
from leaklint.interpreter.claims.contests import Contest, compares_with, contests_in, plateaus_in
from leaklint.interpreter.claims.history import History, around
from leaklint.interpreter.claims.lineage import Claim, Lineage
from leaklint.interpreter.claims.reading import calls_in, stores_in, word_of, words_in
from leaklint.interpreter.claims.reporting import read_by, readers_of, reports_of
from leaklint.interpreter.claims.rivals import Rivals
from leaklint.interpreter.claims.scorings import Scorings, is_a_validation_fold, is_in_folds, result_shown
from leaklint.interpreter.claims.twins import validation_rows_tested
from leaklint.interpreter.scopes import Scope
from leaklint.interpreter.state import Execution

_MAY_KEEP = re.compile(r"best|max|min|stop", re.IGNORECASE)


def claimed_choices(history: History) -> Iterator[ClaimedChoice]:
    """One for each loop, curve or fit, though it may keep the best by several scores."""
    may_keep = cache(lambda block: bool(_MAY_KEEP.search(block.cell.text)))
    search = _Search(history)
    contests = [each for at in history.executions if may_keep(at.block) for each in contests_in(at, history)]
    contests.sort(key=lambda contest: len(contest.at.context.callers))  # the loop's own, before a helper's
    yield from filter(None, map(search.by_hand, contests))
    for at in reversed(history.executions):  # a helper's threshold before its caller's
        if type(at.node) is cst.Assign and any(
            names.names_a_threshold(word_of(target)) for target, _, _ in stores_in(at.node)
        ):
            yield from filter(None, [search.by_a_threshold(at, at.node.value)])
        elif type(at.node) is cst.Return and at.node.value and "trial" in at.scope.variables:
            yield from filter(None, [search.by_an_objective(at, at.node.value)])
    yield from filter(None, map(search.by_a_library, history.early_stops))
    if any("OnPlateau" in text for text in {at.block.cell.text for at in history.executions}):
        for choice in filter(None, map(search.by_hand, plateaus_in(history))):
            yield choice._replace(sets_rate=True)


class _Search:
    def __init__(self, history: History) -> None:
        self._history = history
        self._lineage = lineage = Lineage(history)
        self._rivals = Rivals(history, lineage)
        self._scorings = Scorings(history, lineage)
        self._settled: set[Execution] = set()

    def by_hand(self, contest: Contest) -> ClaimedChoice | None:
        claim = self._rivals.claim_of(contest)
        kept_as = word_of(contest.best) if contest.best else ""
        is_score = claim.is_score or kept_as == "best" or names.names_scoring(kept_as)
        is_test = claim.held_out is Role.TEST if contest.best else claim.roles == {Role.TEST}
        is_drawn = not is_test and is_score and bool(self._scorings.drawn_from(claim))
        retested = self._test_score_of(claim) if is_score and contest.best and not is_test else None
        if not (is_score and (is_test or is_drawn or retested)) or contest.keeps_the_worst:
            return None
        if is_a_validation_fold(claim):
            return None
        among = self._rivals.tried_by(contest, claim)
        if not among or any(write.at.excludes(contest.at) for write in claim.way):
            return None
        scoring, node = self._rivals.scored_by(contest, claim, among)
        if retested:
            report = None if among in self._settled else retested
            self._settled.add(among)
        elif is_drawn:
            report = None if among in self._settled else self._scorings.later_score_of_whole(among, claim)
            self._settled.update([among] if report else [])
        elif (report := self._report(contest, claim, scoring, among)) and not self._settles(among, claim):
            return None
        if not report:
            return None
        steps = self._history.steps_of(self._rivals.visit_of_rows(claim) or scoring)
        choice = self._choice((scoring, node), (contest.at, contest.node), report, steps)
        return choice._replace(is_cut_from_test=is_drawn or bool(retested))

    def _test_score_of(self, claim: Claim) -> Execution | None:
        """Where the validation rows behind a score are scored again, as test rows."""
        if claim.held_out is not Role.VALIDATION:
            return None
        variables = ((write.at.scope, name) for write in claim.way for name in sorted(claim.rows_called))
        return next(filter(None, map(self._retested.get, variables)), None)

    @cached_property
    def _retested(self) -> dict[tuple[Scope, str], Execution]:
        return dict(validation_rows_tested(self._history))

    def _report(
        self, contest: Contest, claim: Claim, scoring: Execution, among: Execution
    ) -> Execution | None:
        """Of a running best, the score of any pass counts."""
        history, at = self._history, contest.at
        if not contest.best:
            return result_shown(at, history)
        holders = read_by(contest.best, at, history) | read_by(contest.score, at, history)
        holders.update(*(history.variables_set_by(write.at) for write in claim.way))
        shown = list(reports_of(at, holders, scoring, history))
        words = {word for each in shown for word in words_in(each.node)}
        if any("oracle" in word for word in words):
            return None  # it is presented as a bound, and not as a result
        if at.context.uncalled and len(claim.rows_called) == 1 and _is_captioned_validation(at, history):
            return None  # one parameter's name is no more than the caption that contradicts it
        return shown[-1] if shown else self._scorings.later_report(among, claim)

    def by_a_library(self, fit: Execution) -> ClaimedChoice | None:
        """A fit is known to stop early, or to keep its best checkpoint, by the rows that it watches."""
        for call in calls_in(fit.node) if not is_in_folds(fit) else ():
            watched = (each for each in call.args if each.keyword and names.names_watched(each.keyword.value))
            given = (self._lineage.claim(each.value, fit) for each in watched)
            for claim in (*given, *self._scorings.served(fit, "val_dataloader")):
                report = claim.roles == {Role.TEST} and self._scorings.later_report(fit, claim)
                if report and self._settles(fit, claim):
                    return self._choice((fit, call), (fit, call), report, self._history.steps_of(fit))
                if whole := self._scorings.later_score_of_whole(fit, claim):
                    choice = self._choice((fit, call), (fit, call), whole, self._history.steps_of(fit))
                    return choice._replace(is_cut_from_test=True)
        return None

    def by_an_objective(self, at: Execution, result: cst.CSTNode) -> ClaimedChoice | None:
        """Optuna keeps the trial for which its objective returns the best score."""
        history, claim = self._history, self._lineage.claim(result, at)
        study = history.caller_of(at)
        if not study or "optimize" not in words_in(study.node):
            return None
        if claim.held_out is not Role.TEST or any(is_in_folds(write.at) for write in claim.way):
            return None
        reads = (each for each in history.after(study) if words_in(each.node) & {"best_value", "best_trial"})
        shown = (result_shown(each, history) for each in reads)
        report = next(filter(None, shown), None) or self._scorings.later_report(study, claim)
        if not report or not self._settles(study, claim):
            return None
        scoring, node = self._rivals.scored_by(Contest(at, result, result), claim, study)
        return self._choice((scoring, node), (study, study.node), report, history.steps_of(scoring))

    def by_a_threshold(self, at: Execution, value: cst.CSTNode) -> ClaimedChoice | None:
        """As in `threshold = np.percentile(test_errors, 99)`, with which those errors are then scored."""
        history, claim = self._history, self._lineage.claim(value, at)
        way = [at, *(write.at for write in claim.way)]
        is_computed = any(calls_in(value)) or isinstance(value, cst.Subscript)
        if claim.held_out is not Role.TEST or not is_computed or is_a_validation_fold(claim):
            return None
        is_of_predictions = any(names.names_predictions(word) for each in way for word in words_in(each.node))
        near = (*history.inside(at), *way, *(outer for each in way for outer in around(each)))
        if not is_of_predictions or not self._settled.isdisjoint(near):
            return None
        if at.activation.function and names.names_a_ranking(at.activation.function.name.value):
            return None
        cutoffs = {word_of(target) for target, _, _ in stores_in(at.node)}
        users = list(readers_of(at, set(), at, history))
        applied = (
            self._lineage.claim(each.node, each) for each in users if compares_with(each.node, cutoffs)
        )
        if not any(each.held_out is Role.TEST for each in applied):
            return None
        metrics = filter(_scores_decisions, users)
        report = next((shown for each in metrics for shown in reports_of(each, set(), each, history)), None)
        steps = range(min(each.first_step for each in way[:2]), history.steps_of(at).stop)
        if not report:
            return None
        self._settled.add(at)
        return self._choice((at, value), (at, value), report, steps)._replace(sets_threshold=True)

    def _settles(self, among: Execution, claim: Claim) -> bool:
        """Whether this is the first finding for these candidates, and no untouched rows excuse it."""
        if among in self._settled or self._scorings.is_an_inner_part(among, claim):
            return False
        self._settled.add(among)
        return True

    def _choice(
        self,
        scored: tuple[Execution, cst.CSTNode],
        kept: tuple[Execution, cst.CSTNode],
        report: Execution,
        steps: range,
    ) -> ClaimedChoice:
        step = self._history.step
        return ClaimedChoice(step(*scored), step(*kept), step(report, report.node), steps)


def _scores_decisions(at: Execution) -> bool:
    """As `f1_score(truth, flags)` and `precision = hits / alarms` do."""
    named = (*calls_in(at.node), *(target for target, _, _ in stores_in(at.node)))
    return any(names.names_a_metric(word_of(each)) for each in named)


def _is_captioned_validation(at: Execution, history: History) -> bool:
    words = (word for each in history.executions if each.scope is at.scope for word in words_in(each.node))
    captions = {names.role_of(word) for word in words if " " in word}
    return Role.VALIDATION in captions and Role.TEST not in captions
