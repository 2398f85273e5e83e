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
                f"`{mean.site.text}` is reported with no spread",
                f"show the deviation beside it:\nnp.std({score.names[0] if score.names else 'scores'})",
                [(mean, "hides how much the folds differ"), (score.step, "one score for each fold")],
                score.evaluations[0],
            )
