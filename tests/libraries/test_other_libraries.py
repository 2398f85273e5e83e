"""The names and parameters in the tables are real, for each library that is installed.

Most of these libraries are too heavy for CI, where their cases are skipped. Install some and run this file.
"""

import importlib.util
import inspect
import pkgutil

import pytest

from leaklint.libraries.catalogue import Catalogue
from leaklint.libraries.tables import tables
from leaklint.vocabulary import CLASSES, Kind

pytestmark = pytest.mark.filterwarnings("ignore")

PACKAGES = (
    "PIL autogluon bayes_opt catboost cv2 darts feature_engine gensim h2o hyperopt lightgbm mlforecast mlxtend mne "
    "nltk numpy optuna pandas pmdarima polars prophet pycaret pyspark scipy skforecast skimage sklearn sktime "
    "statsforecast statsmodels talib tsfresh utilsforecast xgboost"
).split()
# Removed from their library, and still found in code.
RETIRED = ()
# A class that has each interface, under which its methods are looked up.
OWNERS = {
    "catboost": "catboost.CatBoostClassifier",
    "darts": "darts.models.LinearRegressionModel",
    "embedding": None,
    "lightgbm": "lightgbm.LGBMClassifier",
    "skforecast": "skforecast.recursive.ForecasterRecursive",
    "sktime": "sktime.forecasting.naive.NaiveForecaster",
    "sql_window": "pyspark.sql.WindowSpec",
}


def resolved(name):
    """What `from package.module import last` gives, which may differ from a submodule of that name."""
    owner, _, last = name.rpartition(".")
    return getattr(pkgutil.resolve_name(owner), last, None) or pkgutil.resolve_name(name)


def require(package):
    if importlib.util.find_spec(package) is None:
        pytest.skip(f"{package} is not installed")


def misplaced(entry, function):
    """The entry's parameters that the function takes at another position."""
    try:
        accepted = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # compiled, with no signature
        return []
    positional = [each.name for each in accepted if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    real = [entry.synonyms.get(name, name) for name in positional]
    return [name for at, name in enumerate(entry.parameters) if name in real and real.index(name) != at]


def faults_of(name, entry):
    try:
        member = resolved(name.removesuffix(".*")) if "." in name.removesuffix(".*") else None
    except (AttributeError, ImportError) as error:
        return [f"{name}: {error}"]
    if name.endswith("*"):
        return []
    faults = [f"{name}: `{parameter}` is misplaced" for parameter in misplaced(entry, member)]
    if entry.kind in CLASSES and inspect.isclass(member):
        for method, described in entry.methods.items():
            if "*" not in method and not method.startswith("__") and described.kind is not Kind.ALIAS:
                faults += faults_of_method(member, method, described)
    return faults


def faults_of_method(owner, name, entry):
    if not hasattr(owner, name):
        return [f"{owner.__name__} has no `{name}`"]
    return [f"{owner.__name__}.{name}: `{each}` is misplaced" for each in misplaced(entry, getattr(owner, name))]


@pytest.mark.parametrize("package", PACKAGES)
def test_functions_and_classes(package):
    require(package)
    listed = [(name, entry) for entry in tables().models for name in entry.names if name.startswith(f"{package}.")]
    assert listed
    assert [fault for name, entry in listed if not name.startswith(RETIRED) for fault in faults_of(name, entry)] == []


@pytest.mark.parametrize("interface", [name for name, owner in OWNERS.items() if owner])
def test_methods_of_an_interface(interface):
    require(OWNERS[interface].partition(".")[0])
    owner, methods = resolved(OWNERS[interface]), tables().methods[interface]
    assert [fault for name, entries in methods.items() for fault in faults_of_method(owner, name, entries[0])] == []
