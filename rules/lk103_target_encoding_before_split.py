"""A column is encoded with the labels of rows that are later held out.

## Why it matters
Each held-out label is averaged into its own row's feature. The rarer the category, the more the
feature is the answer itself. Cross-fitting before the split does not help: the training rows still
carry the held-out labels.

## Leaky
    df = pd.read_csv("churn.csv")
    df["rate"] = df.groupby("city")["churned"].transform("mean")
    print(cross_val_score(SVC(), df[["rate"]], df["churned"]).mean())

## Sound
    df = pd.read_csv("churn.csv")
    model = make_pipeline(TargetEncoder(), SVC())
    print(cross_val_score(model, df[["city"]], df["churned"]).mean())

## Not reported
Statistics from the training rows that are mapped onto the test rows, and group means of the target
that are only shown.
"""

from collections.abc import Iterator

from leaklint.flow.events import LearningKind
from leaklint.queries.facts import Facts
from leaklint.rules.advice import Remedy, on_training_rows, refit
from leaklint.rules.held_out import exposed, learner, rows_seen
from leaklint.rules.leaks import Leak

_BY_HAND = Remedy(
    "aggregate the labels of",
    "map that result onto the held-out rows",
    "encode the feature in a step of a pipeline, such as `TargetEncoder`",
)


def check(facts: Facts) -> Iterator[Leak]:
    for exposure in facts.exposures(LearningKind.TARGET_ENCODING, facts.misleads):
        learning = exposure.learning
        yield exposed(
            exposure,
            message=f"{learner(exposure)} encodes a feature with the labels of {rows_seen(exposure)}",
            label="puts the held-out labels into a feature",
            help=on_training_rows(exposure, refit(learning) if learning.is_fitted else _BY_HAND),
        )
