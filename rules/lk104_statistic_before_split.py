"""A statistic of rows that are later held out goes into the features.

## Why it matters
A mean, range, quantile or frequency is a fit by another name. Taken over all the rows, it carries
the held-out ones into the training features.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X = X.fillna(X.median())
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    print(SVC().fit(X_train, y_train).score(X_test, y_test))

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    median = X_train.median()
    model = SVC().fit(X_train.fillna(median), y_train)
    print(model.score(X_test.fillna(median), y_test))

## Not reported
Statistics of one row (`axis=1`) or of earlier rows, sizes and shapes, statistics that are only shown,
dropping rows or columns by a statistic, and statistics of groups that the split keeps whole.
"""

from collections.abc import Iterator

from leaklint.flow.events import LearningKind
from leaklint.flow.steps import Site
from leaklint.queries.facts import Facts
from leaklint.rules.advice import Remedy, on_training_rows, refit_of
from leaklint.rules.held_out import exposed, learner, rows_seen
from leaklint.rules.leaks import Leak

_REMEDY = Remedy(
    "compute the statistic from",
    "reuse it for the held-out rows",
    "compute the statistic in the `fit` of a transformer in a pipeline",
)
# These functions keep their statistics to themselves.
_TRANSFORMERS = {
    "scale": "StandardScaler",
    "zscore": "StandardScaler",
    "minmax_scale": "MinMaxScaler",
    "maxabs_scale": "MaxAbsScaler",
    "robust_scale": "RobustScaler",
    "quantile_transform": "QuantileTransformer",
    "power_transform": "PowerTransformer",
}


def check(facts: Facts) -> Iterator[Leak]:
    for exposure in facts.exposures(LearningKind.STATISTIC, facts.misleads):
        yield exposed(
            exposure,
            message=f"{learner(exposure)} is computed over {rows_seen(exposure)}",
            label="summarises the held-out rows too",
            help=on_training_rows(exposure, _remedy(exposure.learning.step.site)),
        )


def _remedy(site: Site) -> Remedy:
    if site.member not in _TRANSFORMERS:
        return _REMEDY
    return refit_of(f"a `{_TRANSFORMERS[site.member]}`, in place of `{site.member}`,")
