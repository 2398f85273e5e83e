"""A classifier is evaluated on a split that is not stratified.

## Why it matters
The balance of classes then differs between the parts by chance. With a rare class, the score moves
with the seed.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    print(SVC().fit(X_train, y_train).score(X_test, y_test))

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y)
    print(SVC().fit(X_train, y_train).score(X_test, y_test))

## Not reported
Regressors, splits in time order, group splitters, and `cv=5`, which stratifies for a classifier.
"""

from collections.abc import Iterator

from leaklint.flow.rows import SplitKind
from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak


def check(facts: Facts) -> Iterator[Leak]:
    for split, evaluation in facts.splits.items():
        fit = evaluation.fit
        is_plain = (split.kind is SplitKind.FOLDS and split.splitter) or (
            split.kind is SplitKind.HOLDOUT and split.is_random
        )
        if fit.is_classifier and is_plain and not split.is_stratified and not split.respects_time:
            labels = (fit.labels and fit.labels.name) or "y"
            stratified = "StratifiedKFold(5, shuffle=True)" if split.splitter else f"stratify={labels}"
            yield Leak(
                f"`{split.edited_at.site.subject}` does not keep the balance of classes",
                f"stratify the split:\n{stratified}",
                [
                    (split.edited_at, "splits without regard to the labels"),
                    (fit.step, "a classifier is fitted here"),
                ],
                evaluation,
                split=split,
            )
