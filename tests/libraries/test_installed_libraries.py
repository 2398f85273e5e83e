"""Runs what scikit-learn, imbalanced-learn and category_encoders export, and compares it with the tables."""

import inspect
import pkgutil

import category_encoders
import imblearn.model_selection
import imblearn.utils.testing
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn.experimental.enable_halving_search_cv
import sklearn.experimental.enable_iterative_imputer
import sklearn.metrics
import sklearn.model_selection
import sklearn.utils
from sklearn.base import is_classifier, is_regressor
from threadpoolctl import threadpool_limits

from leaklint.libraries.catalogue import Catalogue
from leaklint.libraries.tables import tables
from leaklint.vocabulary import Kind, Learns, Scheme, Task

from .specimens import COLUMNS, ROWS, SHARED, build, labels, numbers, samples

pytestmark = pytest.mark.filterwarnings("ignore")

CATALOGUE = Catalogue()
METHODS = ("transform", "fit_transform", "predict", "fit_predict", "fit_resample", "split")
# What these do is decided by the function or the fitted estimator that they are given.
WRAPPERS = ("sklearn.FunctionTransformer", "sklearn.FrozenEstimator")
# Removed from their library, and still found in code.
RETIRED = (
    "sklearn.cross_validation.",
    "sklearn.datasets.fetch_mldata",
    "sklearn.datasets.load_boston",
    "sklearn.decomposition.ProjectedGradientNMF",
    "sklearn.decomposition.RandomizedPCA",
    "sklearn.externals.",
    "sklearn.lda.",
    "sklearn.linear_model.Randomized",
    "sklearn.metrics.jaccard_similarity_score",
    "sklearn.mixture.GMM",
    "sklearn.preprocessing.Imputer",
    "sklearn.qda.",
)
NEEDS_STATSMODELS = "category_encoders.GLMMEncoder"
ABSTRACT = ("BaseCrossValidator", "BaseShuffleSplit")


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On tables this small, threads only spin while they wait for a core."""
    with threadpool_limits(1):
        yield


def exported():
    found = {f"sklearn.{name}": cls for name, cls in sklearn.utils.all_estimators()}
    found |= {f"imblearn.{name}": cls for name, cls in imblearn.utils.testing.all_estimators()}
    for module in (sklearn.model_selection, imblearn.model_selection, category_encoders):
        package = module.__name__.partition(".")[0]
        for name, member in vars(module).items():
            if inspect.isclass(member) and name not in ABSTRACT:
                found[f"{package}.{name}"] = member
    return {
        name: cls
        for name, cls in found.items()
        if name not in WRAPPERS and any(hasattr(cls, method) for method in METHODS)
    }


CLASSES = exported()
LISTED = {name: entry for name in CLASSES if (entry := CATALOGUE.find(name))}


def named(*kinds):
    return [name for name, entry in LISTED.items() if entry.kind in kinds]


TRANSFORMERS = [
    name for name in named(Kind.TRANSFORMER, Kind.PREDICTOR) if hasattr(CLASSES[name], "fit_transform")
]


def test_every_exported_class_is_listed():
    assert sorted(CLASSES.keys() - LISTED.keys()) == []
    assert {f"category_encoders.{name}" for name in category_encoders.__all__} <= {*LISTED, NEEDS_STATSMODELS}


def test_every_metric_of_labels_and_predictions_is_listed():
    for name, function in inspect.getmembers(sklearn.metrics, inspect.isfunction):
        if "y_true" in inspect.signature(function).parameters:
            entry = CATALOGUE.find(f"sklearn.metrics.{name}")
            assert entry and (entry.kind is Kind.METRIC or entry.handler == "metrics_and_counts"), name


def test_listed_names_exist_and_take_their_parameters_in_the_listed_order():
    for entry in tables().models:
        for name in entry.names:
            if not name.startswith(("sklearn.", "imblearn.", "category_encoders.", "scipy.")):
                continue
            if entry.handler or name.startswith((*RETIRED, NEEDS_STATSMODELS)) or name.endswith("*"):
                continue
            member = pkgutil.resolve_name(name)
            if not entry.parameters:
                continue
            accepted = inspect.signature(member).parameters
            positional = [key for key, value in accepted.items() if value.kind is not value.KEYWORD_ONLY]
            shared = min(len(positional), len(entry.parameters))
            # A renamed parameter may be listed under its old name, for as long as that is accepted.
            for listed, actual in zip(entry.parameters[:shared], positional[:shared], strict=True):
                assert listed == actual or listed not in positional, name
            assert {*entry.parameters, *entry.stateless_when} <= accepted.keys(), name


@pytest.mark.parametrize("name", LISTED)
def test_kind(name):
    cls, kind = CLASSES[name], LISTED[name].kind
    accepted = inspect.signature(cls).parameters.keys()
    if "steps" in accepted:
        assert kind is Kind.PIPELINE
    elif accepted & {"transformers", "transformer_list"}:
        assert kind is Kind.UNION
    elif hasattr(cls, "fit_resample"):
        assert kind is Kind.RESAMPLER
    elif hasattr(cls, "split"):
        assert kind is Kind.SPLITTER
    elif {"estimator", "refit"} <= accepted:
        assert kind is Kind.SEARCH
    elif kind is Kind.TRANSFORMER:
        assert hasattr(cls, "fit_transform")
    else:
        assert kind is Kind.PREDICTOR
        assert hasattr(cls, "predict") or hasattr(cls, "fit_predict")


@pytest.mark.parametrize("name", named(Kind.PREDICTOR))
def test_task(name):
    model = build(CLASSES[name])
    supervised = Task.CLASSIFIER if is_classifier(model) else Task.REGRESSOR if is_regressor(model) else None
    assert LISTED[name].task is (supervised or Task.UNSUPERVISED)


def shared_rows_after_fitting(transformer, table, y):
    """What becomes of the rows that all the samples share."""
    if not hasattr(transformer, "transform"):
        output = transformer.fit_transform(table, y)
    elif "X" in inspect.signature(transformer.fit).parameters:
        output = transformer.fit(table, y).transform(table)
    else:
        output = transformer.fit(table).transform(table)
    return np.asarray(output.toarray() if scipy.sparse.issparse(output) else output, dtype=float)[-SHARED:]


def observed_learning(name, **arguments):
    def changes_with(table, y):
        after = shared_rows_after_fitting(build(CLASSES[name], **arguments), table, y)
        return after.shape != before.shape or not np.allclose(after, before)

    first, other_rows, other_categories = samples(name)
    before = shared_rows_after_fitting(build(CLASSES[name], **arguments), first, labels())
    assert not changes_with(first, labels()), "the output must be repeatable for a change to mean anything"
    if changes_with(first, labels(seed=1)):
        return {Learns.SELECTION, Learns.TARGET}
    if changes_with(other_rows, labels()):
        return {Learns.ROWS}
    return {Learns.CATEGORIES if changes_with(other_categories, labels()) else Learns.NOTHING}


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_what_is_learnt(name):
    entry = LISTED[name]
    assert entry.learns in observed_learning(name)
    if entry.stateless_when:
        assert observed_learning(name, **entry.stateless_when) == {Learns.NOTHING}


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_keeps_columns(name):
    table = samples(name)[0]
    if not isinstance(table, pd.DataFrame):
        keeps = name == "sklearn.LabelEncoder"  # one column in, one column out
    else:
        fitted = build(CLASSES[name]).fit(table, labels())
        keeps = hasattr(fitted, "get_feature_names_out") and list(fitted.get_feature_names_out()) == COLUMNS
    # A selector may happen to keep everything.
    assert LISTED[name].keeps_columns == (keeps and not hasattr(CLASSES[name], "get_support"))


@pytest.mark.parametrize("name", [name for name in TRANSFORMERS if LISTED[name].columns_parameter])
def test_columns_parameter_leaves_the_other_columns_alone(name):
    table = samples(name)[0]
    output = build(CLASSES[name], **{LISTED[name].columns_parameter: ["a"]}).fit_transform(table, labels())
    assert output[COLUMNS[1:]].equals(table[COLUMNS[1:]])
    assert "a" not in output or not output["a"].equals(table["a"])


@pytest.mark.parametrize("name", named(Kind.RESAMPLER))
def test_copies_rows(name):
    _, resampled = build(CLASSES[name]).fit_resample(numbers(), labels())
    assert LISTED[name].copies_rows == (resampled.sum() > labels().sum())


@pytest.mark.parametrize("name", named(Kind.SEARCH))
def test_a_search_chooses_with_the_folds_it_is_given(name):
    class Folds(sklearn.model_selection.StratifiedKFold):
        used = False

        def split(self, X, y=None, groups=None):
            Folds.used = True
            return super().split(X, y)

    search = build(CLASSES[name], cv=Folds(2)).fit(numbers(), labels())
    assert Folds.used
    assert 0 <= search.best_score_ <= 1


GROUPS = np.arange(ROWS) % 8
SORTED_LABELS = np.sort(labels())


def folds(name, seed=0):
    splitter = build(CLASSES[name])
    if hasattr(splitter, "random_state"):
        splitter.random_state = seed
    return [(list(train), list(test)) for train, test in splitter.split(numbers(), SORTED_LABELS, GROUPS)]


@pytest.mark.parametrize("name", named(Kind.SPLITTER))
def test_splitter(name):
    entry, found = LISTED[name], folds(name)
    assert entry.shuffles == (found != folds(name, seed=1))
    assert (entry.scheme is Scheme.TIME) == all(max(train) < min(test) for train, test in found)
    assert (entry.scheme is Scheme.GROUPS) == all({*GROUPS[a]}.isdisjoint(GROUPS[b]) for a, b in found)
    assert (entry.scheme is Scheme.GIVEN) == ("test_fold" in inspect.signature(CLASSES[name]).parameters)
    relabelled = build(CLASSES[name]).split(numbers(), labels(), GROUPS)
    assert entry.stratifies == (found != [(list(train), list(test)) for train, test in relabelled])


def test_train_test_split_shuffles_by_default():
    train, _ = sklearn.model_selection.train_test_split(list(range(ROWS)), random_state=0)
    assert CATALOGUE.find("sklearn.model_selection.train_test_split").shuffles == (train != sorted(train))
