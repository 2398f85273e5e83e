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
from leaklint.rules.advice import in_time_order
from leaklint.rules.held_out import splitter_of, time_split_trace
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import argument


def check(facts: Facts) -> Iterator[Leak]:
    for split, evaluation in facts.splits.items():
        is_shuffled = any(cut.split.is_random for part in evaluation.rows for cut in part.cuts)
        if split.kind is not SplitKind.FOLDS or is_shuffled or split.respects_time is not False:
            continue
        if timeline := timeline_of(evaluation, split):
            yield Leak(
                f"{splitter_of(split)} makes plain folds of a sequence in time",
                in_time_order(split),
                time_split_trace(split, timeline, evaluation, "most folds train on the future"),
                evaluation,
                split=split,
                focus=argument(split.edited_at.site, "cv"),
            )
