"""A search sees all the rows, and its winner is then tested on them.

## Why it matters
The parameters were chosen because they did well on these very rows. Scoring them again on the same
rows keeps the bias, while it looks like a fresh test.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    search = GridSearchCV(SVC(), {"C": [0.1, 1, 10]}).fit(X, y)
    print(cross_val_score(search.best_estimator_, X, y).mean())

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    search = GridSearchCV(SVC(), {"C": [0.1, 1, 10]})
    print(cross_val_score(search, X, y).mean())

## Not reported
The search object itself passed to `cross_val_score`, which is nested, and a search that an
untouched test score follows.
"""

from collections.abc import Iterator

from leaklint.queries.facts import Exposure, Facts
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import called, cross_validated, exposed


def check(facts: Facts) -> Iterator[Leak]:
    for search, evaluation in facts.retested_searches:
        name = search.step.site.subject
        yield exposed(
            Exposure(search, evaluation),
            message=f"`{name}` tunes on all of {called(search.data)}",
            label="chooses parameters that suit every row",
            help="search the training rows alone, or score the whole search:\n"
            + cross_validated(name, search.data),
        )
