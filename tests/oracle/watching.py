"""Runs a program under the real libraries, and notes what its models are trained and scored on."""

from collections import Counter
from contextlib import suppress
from copy import copy
from functools import partial
from inspect import signature
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.model_selection import check_cv

from tests.oracle.data import Label
from tests.oracle.program import Site

FITS = {"fit", "fit_transform", "fit_predict"}
CROSS_VALIDATIONS = {"cross_val_score", "cross_validate", "cross_val_predict"}
ASSOCIATIONS = {"corr", "corrwith", "f_classif", "f_regression"}
RESCALINGS = {"scale", "minmax_scale", "zscore"}
SUMMARIES = {"mean", "median", "std", "min", "max", "quantile", "percentile", "value_counts", "qcut"}


class Evaluation(NamedTuple):
    kind: str
    """`score` for a scoring call, `folds` for cross-validation, `search` for the folds inside a search."""
    scored_at: Site
    fitted_at: Site
    training: int
    """An index into `Run.trainings`."""
    trained_on: list[Label]
    scored_on: list[Label]


class Run:
    """One run of a program. `lessons` holds what each fit was given and each statistic came to."""

    def __init__(self, program, data):
        self.data = data
        self.trainings = []
        self.evaluations = []
        self.lessons = {}
        self.learners = {}
        self.resamplings = set()
        self._calls = Counter()
        self._origins = {}
        np.random.seed(0)
        program.run(self._watch)

    def _watch(self, function, site):
        watcher = self._watcher(function)
        return partial(watcher, function, site) if watcher else function

    def _watcher(self, function):
        name, owner = function.__name__, getattr(function, "__self__", None)
        module = getattr(function, "__module__", None) or ""
        if isinstance(owner, BaseEstimator):
            methods = {"predict": self._predict, "score": self._score, "fit_resample": self._resample}
            return self._fit if name in FITS else methods.get(name)
        if name in SUMMARIES | ASSOCIATIONS | RESCALINGS or isinstance(
            owner, DataFrameGroupBy | SeriesGroupBy
        ):
            return self._statistic
        if name in CROSS_VALIDATIONS:
            return self._cross_validate
        if name in {"resample", "sample", "concat"}:
            return self._copy_rows
        if module.startswith("sklearn.metrics"):
            return self._metric
        return self._read if module.startswith("pandas") and name.startswith("read_") else None

    def _read(self, _function, _site, path):
        return self.data.read(path)

    def _learn(self, site, learner, lesson):
        """Note a lesson, and return the one that the program is to use instead, if any."""
        self._calls[site] += 1
        self.lessons[site, self._calls[site]] = [copy(value) for value in lesson]
        self.learners[site] = learner

    def _statistic(self, function, site, *arguments, **options):
        result = function(*arguments, **options)
        if options.get("axis") == 1:
            return result
        rows = arguments[:1] if function.__name__ in RESCALINGS else ()
        earlier = self._learn(site, function, [result, *rows])
        if earlier is None:
            return result
        # A rescaling cannot be asked to keep its lesson, so its old output moves by as much as its input did.
        return earlier[0] + np.asarray(rows[0] - earlier[1]) if rows else copy(earlier[0])

    def _fit(self, method, site, *arguments):
        estimator = method.__self__
        if is_classifier(estimator) or is_regressor(estimator):
            if hasattr(estimator, "param_grid"):
                self._folds("search", site, estimator, *arguments, cv=estimator.cv)
            self._origins[id(estimator)] = estimator, site, self._train(*arguments)
        earlier = self._learn(site, estimator, arguments)
        if earlier is None:
            return method(*arguments)
        result = method(*earlier)
        if method.__name__ == "fit":
            return result
        applied = getattr(estimator, method.__name__.removeprefix("fit_"))(arguments[0])
        return applied if issparse(applied) else _splice(result, applied, earlier[0], arguments[0])

    def _train(self, features, targets):
        self.trainings.append((np.array(features), np.array(targets)))
        return len(self.trainings) - 1

    def _evaluate(self, kind, scored_at, fitted_at, training, targets):
        rows = map(self.data.identify, (self.trainings[training][1], targets))
        self.evaluations.append(Evaluation(kind, scored_at, fitted_at, training, *rows))

    def _folds(self, kind, site, estimator, X, y, groups=None, cv=None, **_):
        features, targets = np.asarray(X), np.asarray(y)
        for train, test in check_cv(cv, y, classifier=is_classifier(estimator)).split(X, y, groups):
            self._evaluate(kind, site, site, self._train(features[train], targets[train]), targets[test])

    def _cross_validate(self, function, site, *arguments, **options):
        self._folds("folds", site, **signature(function).bind(*arguments, **options).arguments)
        # Without this, a fold that cannot be fitted would only score NaN.
        strict = {} if function.__name__ == "cross_val_predict" else {"error_score": "raise"}
        return function(*arguments, **options, **strict)

    def _predict(self, method, _site, features):
        predictions = method(features)
        if origin := self._origins.get(id(method.__self__)):
            self._origins[id(predictions)] = predictions, *origin[1:]
        return predictions

    def _score(self, method, site, features, targets):
        self._evaluate("score", site, *self._origins[id(method.__self__)][1:], targets)
        return method(features, targets)

    def _metric(self, function, site, targets, predictions):
        if origin := self._origins.get(id(predictions)):
            self._evaluate("score", site, *origin[1:], targets)
        return function(targets, predictions)

    def _resample(self, method, site, features, targets):
        self.resamplings.add(site)
        new_features, new_targets = method(features, targets)
        given = self.data.identify(targets)
        if hasattr(method.__self__, "sample_indices_"):
            labels = [Label(given[n], given[n].rows, site) for n in method.__self__.sample_indices_]
        else:
            # Synthetic rows come last, and every row of their class took part in the search for neighbours.
            kin = {name: rows_of(label for label in given if label == name) for name in set(given)}
            labels = given + [Label(name, kin[name], site) for name in list(new_targets)[len(given) :]]
        relabelled = pd.Series(labels, dtype=object, name="label")
        return new_features, relabelled if isinstance(targets, pd.Series) else relabelled.to_numpy()

    def _copy_rows(self, function, site, *arguments, **options):
        """Give copies of a row labels of their own, so that a copy can be told from the row itself."""
        table = function(*arguments, **options)
        if not isinstance(table, pd.DataFrame) or "label" not in table:
            return table
        self.resamplings.add(site)
        with_replacement = options.get("replace", function.__name__ == "resample")
        seen, labels = set(), []
        for label in table["label"]:
            labels.append(Label(label, label.rows, site) if with_replacement or id(label) in seen else label)
            seen.add(id(label))
        return table.assign(label=pd.Series(labels, index=table.index, dtype=object))


class _Trained(Exception):
    """The model in question has been handed its data, so the rest of the program is of no interest."""


class Rerun(Run):
    """A run on changed data, up to one training, in which only the statement at `free` may learn afresh.

    Every other fit and statistic keeps its lesson from the original run. Those that would have learnt
    something else are the `suspects`.
    """

    def __init__(self, program, data, original, training, free=None):
        self._original, self._training, self._free = original, training, free
        self.suspects = set()
        with suppress(_Trained):
            super().__init__(program, data)
        self.changed = not all(map(_same, original.trainings[training], self.trainings[training]))

    def _train(self, features, targets):
        index = super()._train(features, targets)
        if index == self._training:
            raise _Trained
        return index

    def _learn(self, site, learner, lesson):
        self._calls[site] += 1
        earlier = self._original.lessons[site, self._calls[site]]
        if site == self._free or all(map(_same, earlier, lesson)):
            return None
        self.suspects.add(site)
        # The free statement may have chosen other columns, which the old lesson does not fit.
        return earlier if list(map(_layout, earlier)) == list(map(_layout, lesson)) else None


def rows_of(labels):
    return frozenset().union(*(label.rows for label in labels))


def _layout(value):
    names = set(value.index) if isinstance(value, pd.Series) else list(getattr(value, "columns", ()))
    return np.shape(value), names


def _differences(old, new):
    old, new = np.asarray(old), np.asarray(new)
    if old.dtype.kind == new.dtype.kind == "f":
        return ~np.isclose(old, new, rtol=1e-9, atol=1e-9, equal_nan=True)
    return (old != new) & ~(pd.isna(old) & pd.isna(new))


def _same(old, new):
    return np.shape(old) == np.shape(new) and not _differences(old, new).any()


def _splice(old_output, new_output, old_input, new_input):
    """The old output, except in the rows whose own input has changed."""
    changed = _differences(old_input, new_input).reshape(len(old_input), -1).any(axis=1)
    output = old_output.copy()
    output[changed] = np.asarray(new_output)[changed]
    return output
