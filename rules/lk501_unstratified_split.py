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

from leaklint.flow.rows import Split, SplitKind
from leaklint.queries.facts import Facts
from leaklint.rules.advice import plain_holdout
from leaklint.rules.held_out import splitter_of
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import is_short


def check(facts: Facts) -> Iterator[Leak]:
    for split, evaluation in facts.splits.items():
        fit = evaluation.fit
        is_plain = (split.kind is SplitKind.FOLDS and split.splitter) or (
            split.kind is SplitKind.HOLDOUT and split.is_random
        )
        if fit.is_classifier and is_plain and split.is_stratified is split.respects_time is False:
            yield Leak(
                f"{splitter_of(split)} does not keep the balance of classes",
                _help(split),
                [
                    (split.edited_at, "splits without regard to the labels"),
                    (fit.step, "a classifier is fitted here"),
                ],
                evaluation,
                split=split,
            )


def _help(split: Split) -> str:
    if split.splitter:
        return "use a stratified splitter, such as `StratifiedKFold` or `StratifiedShuffleSplit`"
    holdout = plain_holdout(split)
    if holdout and is_short(holdout.labels):
        return f"pass `stratify={holdout.labels.code}`"
    return "stratify the split by the labels"
