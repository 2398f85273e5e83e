"""Small tables, and the arguments with which each library class can run on them."""

import inspect

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression

ROWS = 40
COLUMNS = list("abcd")
SHARED = 3
"""How many rows, at the end, are the same in every sample."""


def labels(seed=0):
    """Two classes, of 30 and 10 rows."""
    return np.random.default_rng(seed).permutation(np.arange(ROWS) % 4 == 0).astype(int)


def numbers(seed=0):
    """Positive columns, of which `a` follows `labels(0)` and `b` follows `labels(1)`."""
    values = np.random.default_rng(seed).gamma(3, size=(ROWS, len(COLUMNS)))
    values[:, 0] += 4 * labels(0)
    values[:, 1] += 4 * labels(1)
    values[:, 3] *= 1 + seed
    values[-SHARED:] = [[1, 2, 3, 4], [5, 3, 1, 2], [2, 6, 4, 1]]
    return pd.DataFrame(values, columns=COLUMNS)


def categories(alphabet="pqr", seed=0):
    """Each column starts with the alphabet in order, and goes on at random."""
    drawn = np.random.default_rng(seed).choice(list(alphabet), size=(ROWS, len(COLUMNS)))
    drawn[: len(alphabet)] = [[letter] for letter in alphabet]
    drawn[-SHARED:] = [list("pqrp"), list("qrpp"), list("rpqq")]
    return pd.DataFrame(drawn, columns=COLUMNS)


def samples(name):
    """Three inputs for a transformer: one, one with other rows, and one with other categories too."""
    last = name.partition(".")[2]
    if last.endswith("Encoder") or last in _FROM_CATEGORIES:
        tables = [categories(), categories(seed=1), categories("abpqr", seed=2)]
    else:
        tables = [numbers(seed) for seed in range(3)]
    recast = (_FROM_CATEGORIES | _FROM_NUMBERS).get(last)
    return [recast(table) for table in tables] if recast else tables


def build(cls, **arguments):
    """An instance that is quick and repeatable."""
    accepted = inspect.signature(cls).parameters
    inner = LinearRegression() if "Regressor" in cls.__name__ else LogisticRegression()
    required = {"estimator": inner, "estimators": [("inner", inner)], **_REQUIRED}
    chosen = {
        key: value
        for key, value in required.items()
        if key in accepted and accepted[key].default is inspect.Parameter.empty
    }
    chosen |= {key: value for key, value in _SETTINGS.items() if key in accepted}
    if "shuffle" in accepted and not accepted["shuffle"].default and hasattr(cls, "split"):
        del chosen["random_state"]  # refused without shuffling
    return cls(**chosen | _SETTINGS_OF.get(cls.__name__, {}) | arguments)


def _with_gaps(table):
    return table.mask(np.eye(ROWS, len(COLUMNS), dtype=bool)[::-1])


def _sentences(table):
    return [" ".join(letter * 2 for letter in row) for row in table.to_numpy()]


def _records(table):
    return table.to_dict("records")


_FROM_CATEGORIES = {
    "CountVectorizer": _sentences,
    "HashingVectorizer": _sentences,
    "TfidfVectorizer": _sentences,
    "DictVectorizer": _records,
    "FeatureHasher": _records,
    "LabelBinarizer": lambda table: table["a"],
    "LabelEncoder": lambda table: table["a"],
    "MultiLabelBinarizer": lambda table: table.to_numpy().tolist(),
    "MissingIndicator": lambda table: numbers().mask(table == "a"),
}
_FROM_NUMBERS = {
    "IterativeImputer": _with_gaps,
    "KNNImputer": _with_gaps,
    "SimpleImputer": _with_gaps,
    "IsotonicRegression": lambda table: table["a"],
    "KernelCenterer": lambda table: table.to_numpy() @ table.to_numpy().T,
    "PatchExtractor": lambda table: table.to_numpy().reshape(ROWS, 2, 2),
    "TfidfTransformer": lambda table: table // 3,
}
_REQUIRED = {
    "categorical_features": [0],
    "dictionary": np.eye(len(COLUMNS)),
    "n_groups": 2,
    "p": 2,
    "param_distributions": {"C": [0.1, 1]},
    "param_grid": {"C": [0.1, 1]},
    "test_fold": np.arange(ROWS) % 3,
}
_SETTINGS = {"random_state": 0, "n_components": 1, "n_clusters": 2}
# Settings under which a difference in the rows shows in so small a table.
_SETTINGS_OF = {
    "BernoulliRBM": {"learning_rate": 0.001},
    "CountVectorizer": {"ngram_range": (1, 4)},
    "FeatureHasher": {"n_features": 8},
    "HashingEncoder": {"n_components": 8, "max_process": 1},
    "HashingVectorizer": {"n_features": 8},
    "LatentDirichletAllocation": {"n_components": 2},
    "PatchExtractor": {"patch_size": (1, 1)},
    "QuantileEncoder": {"quantile": 0.75},
    "RFECV": {"cv": 2},
    "SelectKBest": {"k": 1},
    "SelfTrainingClassifier": {"estimator": LogisticRegression()},
    "SequentialFeatureSelector": {"cv": 2},
    "VarianceThreshold": {"threshold": 4},
    "VotingClassifier": {"voting": "soft"},
}
