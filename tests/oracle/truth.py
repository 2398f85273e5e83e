"""What leaks in a program, found by running it. Nothing here knows how the program was generated."""

import re
import warnings
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import joblib
import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from threadpoolctl import ThreadpoolController

from tests.oracle.data import sample
from tests.oracle.program import Site
from tests.oracle.watching import ASSOCIATIONS, Rerun, Run, rows_of

CODES = frozenset({"LK101", "LK102", "LK103", "LK104", "LK201", "LK202"})
UNEXPLAINED = "unexplained"
"""In place of a code: the training data changed, though no watched call had learnt anything new."""
TRIALS = 16

_THREAD_POOLS = ThreadpoolController()


class Leak(NamedTuple):
    code: str
    site: Site


@dataclass
class Truth:
    leaks: set[Leak] = field(default_factory=set)
    debatable: set[Leak] = field(default_factory=set)
    """Influences that the rules neither require nor forbid a report of."""
    spoilt: set[Site] = field(default_factory=set)
    """The statements that take a score which a leak bears on."""

    @property
    def codes(self):
        return {leak.code for leak in self.leaks}

    def __or__(self, other):
        return Truth(self.leaks | other.leaks, self.debatable | other.debatable, self.spoilt | other.spoilt)


def truth(program, trials=TRIALS):
    """Every leak that any trial shows. The program may read only the files that `Data.read` describes."""
    found = Truth()
    for seed in range(trials):
        found |= trial(program, seed)
    return found


def trial(program, seed):
    """One experiment on one data set. A leak that it shows is real, but it can overlook a faint one."""
    with (
        _THREAD_POOLS.limit(limits=1),
        warnings.catch_warnings(action="ignore"),
        config_context(skip_parameter_validation=True),
    ):
        return _experiment(program, seed)


def _experiment(program, seed):
    run = Run(program, sample(seed))
    by_site = defaultdict(list)
    for evaluation in run.evaluations:
        if not re.search(r"""["']training score""", program.line(evaluation.scored_at)):
            by_site[evaluation.scored_at].append(evaluation)
    if not by_site:
        raise ValueError("the program scored no model on held-out rows")

    found = Truth({leak for group in by_site.values() for each in group for leak in _overlaps(each)})
    found.spoilt = {site for site, group in by_site.items() if any(map(_overlaps, group))}
    if "LK202" in found.codes:
        # The held-out rows are training rows too, so changing them proves nothing about other steps.
        sites = {*run.learners, *run.resamplings}
        found.debatable = {Leak(code, site) for code in CODES - {"LK202"} for site in sites}
        return found

    tests = [group[0] for group in by_site.values() if group[0].kind == "score"]
    inner = []
    for group in by_site.values():
        evaluation = group[seed % len(group)]
        if evaluation.kind == "search" and "best_score_" not in str(program):
            continue
        leaks = _influences(program, run, evaluation, seed)
        if any(_is_outside(test, group) for test in tests):
            inner += [(leak, len(group) > 1) for leak in leaks]
        else:
            found.leaks |= leaks
            found.spoilt |= {evaluation.scored_at} if leaks else set()
    return found | _within_training_part(inner, test_is_touched=bool(found.leaks))


def _is_outside(test, evaluations):
    used = rows_of(label for each in evaluations for label in each.trained_on + each.scored_on)
    return bool(rows_of(test.scored_on) - used)


def _within_training_part(leaks, test_is_touched):
    """Beside an untouched test score, only selection must be reported for spoiling the fold scores."""
    found = Truth()
    for leak, in_folds in leaks:
        if leak.code == UNEXPLAINED or (leak.code == "LK102" and in_folds):
            found.leaks.add(leak)
        elif leak.code == "LK103" or test_is_touched or not in_folds:
            found.debatable.add(leak)
    return found


def _overlaps(evaluation):
    trained, scored = evaluation.trained_on, evaluation.scored_on
    if evaluation.kind != "search" and len(set(map(id, trained)) & set(map(id, scored))) > 1:
        return {Leak("LK202", evaluation.fitted_at)}
    shared = rows_of(trained) & rows_of(scored)
    return {
        Leak("LK201", label.made_at) for label in trained + scored if label.made_at and label.rows & shared
    }


def _influences(program, run, evaluation, seed):
    """The statements through which a change to the held-out rows alone reaches the training data."""
    rows = sorted(rows_of(evaluation.scored_on) - rows_of(evaluation.trained_on))

    def rerun(data, free=None):
        return Rerun(program, data, run, evaluation.training, free)

    other_rows = run.data.with_other_rows(rows, seed)
    control = rerun(other_rows)
    if control.changed:
        return {Leak(UNEXPLAINED, evaluation.fitted_at)}

    def code(site):
        learner = run.learners[site]
        if isinstance(learner, BaseEstimator):
            return _code_for_fit(learner, *run.lessons[site, 1])
        if learner.__name__ in ASSOCIATIONS:
            return "LK102"
        # A median moves only if a value crosses it, so try both directions.
        repriced = (run.data.with_other_prices(rows, seed, around) for around in (100, -100))
        return "LK103" if any(rerun(data, site).changed for data in repriced) else "LK104"

    return {Leak(code(site), site) for site in control.suspects if rerun(other_rows, site).changed}


def _code_for_fit(estimator, features, labels=None):
    """A fit uses its labels if it learns something else when they are moved along by one row."""

    def state_after(shift):
        return joblib.hash(clone(estimator).fit(features, np.roll(labels, shift)))

    if labels is None or state_after(0) == state_after(1):
        return "LK101"
    return "LK103" if type(estimator).__name__.endswith("Encoder") else "LK102"
