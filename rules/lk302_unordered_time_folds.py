"""Rows that form a sequence in time go through plain folds.

## Why it matters
Every fold but the last is scored by a model that was trained on what came after it.

## Leaky
    prices = pd.read_csv("prices.csv", parse_dates=["date"], index_col="date")
    X, y = prices[["volume"]], prices["close"]
    print(cross_val_score(Ridge(), X, y, cv=5).mean())

## Sound
    prices = pd.read_csv("prices.csv", parse_dates=["date"], index_col="date")
    X, y = prices[["volume"]], prices["close"]
    print(cross_val_score(Ridge(), X, y, cv=TimeSeriesSplit(5)).mean())

## Not reported
Folds inside a part that was split off at random, which LK301 reports, and splitters that cannot be
seen.
"""

from collections.abc import Iterator

from leaklint.flow.rows import SplitKind
from leaklint.queries.facts import Facts, timeline_of
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import time_split_trace


def check(facts: Facts) -> Iterator[Leak]:
    for split, evaluation in facts.splits.items():
        is_shuffled = any(cut.split.is_random for part in evaluation.rows for cut in part.cuts)
        if split.kind is not SplitKind.FOLDS or is_shuffled or split.respects_time:
            continue
        if timeline := timeline_of(evaluation, split):
            yield Leak(
                f"`{split.edited_at.site.subject}` makes plain folds of rows that are a sequence in time",
                "train each fold on the past only:\ncv=TimeSeriesSplit(5)",
                time_split_trace(split, timeline, evaluation, "most folds train on the future"),
                evaluation,
                split=split,
            )
