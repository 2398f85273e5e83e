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
from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import by_hand_help, called, exposed


def check(facts: Facts) -> Iterator[Leak]:
    for exposure in facts.exposures(LearningKind.STATISTIC, facts.misleads):
        learning = exposure.learning
        yield exposed(
            exposure,
            message=f"`{learning.step.site.text}` is computed over all of {called(learning.data)}",
            label="summarises every row",
            help=by_hand_help(exposure, "compute it on the training rows, and apply that to both parts"),
        )
