"""Fold scores are reported as a mean with no spread.

## Why it matters
A mean alone does not say whether a difference between two models is larger than the difference
between two folds.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    scores = cross_val_score(SVC(), X, y)
    print(scores.mean())

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    scores = cross_val_score(SVC(), X, y)
    print(scores.mean(), scores.std())

## Not reported
Scores whose deviation or range is computed, or that are shown one by one.
"""

from collections.abc import Iterator

from leaklint.flow.rows import SplitKind
from leaklint.queries.facts import Facts, split_of
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import operation


def check(facts: Facts) -> Iterator[Leak]:
    for score in facts.scores:
        split = split_of(score.evaluations[0])
        if (
            not (split and split.kind is SplitKind.FOLDS and score.means and score.reports)
            or score.has_spread
        ):
            continue
        mean = score.means[0]
        if all(mean in facts.graph.path(score.step, report.step) for report in score.reports):
            yield Leak(
                f"{operation(mean.site, 'the mean')} is reported with no spread",
                "report the standard deviation of the fold scores beside it",
                [(mean, "hides how much the folds differ"), (score.step, "one score for each fold")],
                score.evaluations[0],
            )
