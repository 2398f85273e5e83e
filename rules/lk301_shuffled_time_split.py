"""Rows that form a sequence in time are split at random.

## Why it matters
Neighbouring rows of a series are nearly alike. A random split trains on the days just before and
after each held-out day, which no forecast can do.

## Leaky
    prices = pd.read_csv("prices.csv", parse_dates=["date"], index_col="date")
    X, y = prices[["volume"]], prices["close"]
    print(cross_val_score(Ridge(), X, y, cv=KFold(5, shuffle=True)).mean())

## Sound
    prices = pd.read_csv("prices.csv", parse_dates=["date"], index_col="date")
    X, y = prices[["volume"]], prices["close"]
    print(cross_val_score(Ridge(), X, y, cv=TimeSeriesSplit(5)).mean())

## Not reported
A table that merely has a date column, a split by date, shuffling the training part alone, and group
splitters.
"""

from collections.abc import Iterator

from leaklint.flow.rows import SplitKind
from leaklint.queries.facts import Facts, timeline_of
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import time_split_trace


def check(facts: Facts) -> Iterator[Leak]:
    seen = set()
    for split, evaluation in facts.splits.items():
        is_mixed = split.is_random and not split.respects_time
        cause = split.key if split.kind is SplitKind.POSITION else split  # slices of one shuffled table
        if is_mixed and cause not in seen and (timeline := timeline_of(evaluation, split)):
            seen.add(cause)
            fix = (
                "TimeSeriesSplit(5)"
                if split.kind is SplitKind.FOLDS
                else "train_test_split(..., shuffle=False)"
            )
            yield Leak(
                f"`{split.edited_at.site.subject}` splits rows at random that are a sequence in time",
                f"train on the past, and hold out what follows:\n{fix}",
                time_split_trace(split, timeline, evaluation, "mixes past and future"),
                evaluation,
                split=split,
            )
