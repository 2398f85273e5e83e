"""Rows repeat for each entity, and the split is not by group.

## Why it matters
With one patient's or user's rows on both sides, the model can recognise the individual. The score
then says little about new ones.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    print(df.groupby("patient_id").size())
    print(cross_val_score(SVC(), X, y, cv=KFold(5)).mean())

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    print(df.groupby("patient_id").size())
    print(cross_val_score(SVC(), X, y, cv=GroupKFold(5), groups=df["patient_id"]).mean())

## Not reported
Tables that are never grouped by a patient, user or subject column, and splits by group or in time
order.
"""

import re
from collections.abc import Iterator

from leaklint.flow.relations import contain
from leaklint.flow.rows import SplitKind
from leaklint.queries.facts import Facts
from leaklint.rules.held_out import splitter_of
from leaklint.rules.leaks import Leak

_ENTITY = re.compile(
    r"(patient|user|subject|customer|participant|person|speaker|client)[_ ]?(id|no|nbr|number)?", re.I
)


def check(facts: Facts) -> Iterator[Leak]:
    groupings = [grouping for grouping in facts.flow.groupings if _ENTITY.fullmatch(grouping.column)]
    for split, evaluation in facts.splits.items():
        if (
            split.respects_groups is not False
            or split.respects_time is not False
            or not (split.is_random or split.kind is SplitKind.FOLDS)
        ):
            continue
        if grouping := next(
            (grouping for grouping in groupings if contain(grouping.rows, evaluation.rows)), None
        ):
            yield Leak(
                f"{splitter_of(split)} can put rows of one `{grouping.column}` on both sides",
                f"split with `GroupKFold` or `GroupShuffleSplit`, "
                f"and pass the `{grouping.column}` column as `groups`",
                [
                    (split.edited_at, "splits row by row"),
                    (grouping.step, f"rows repeat for each `{grouping.column}`"),
                ],
                evaluation,
                split=split,
            )
