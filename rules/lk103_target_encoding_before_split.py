"""A column is encoded with the labels of rows that are later held out.

## Why it matters
Each held-out label is averaged into its own row's feature. The rarer the category, the more the
feature is the answer itself. Cross-fitting before the split does not help: the training rows still
carry the held-out labels. Encoding a training part before that part is cross-validated inflates the
fold scores in the same way, even if a test score follows, and so does encoding the held-out rows with
their own labels.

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
from functools import partial

from leaklint.flow.events import LearningKind
from leaklint.queries.facts import Facts
from leaklint.rules.advice import Remedy, on_training_rows, refit
from leaklint.rules.held_out import exposed, exposed_rows, learner, rows_seen
from leaklint.rules.leaks import Leak

_BY_HAND = Remedy(
    "aggregate the labels of",
    "map that result onto the held-out rows",
    "encode the feature in a step of a pipeline, such as `TargetEncoder`",
)


def check(facts: Facts) -> Iterator[Leak]:
    misleads = partial(facts.misleads, despite_a_test_score=True)
    for exposure in facts.exposures(LearningKind.TARGET_ENCODING, misleads):
        learning = exposure.learning
        yield exposed(
            exposure,
            message=f"{learner(exposure)} encodes a feature with the labels of {rows_seen(exposure)}",
            label="puts the held-out labels into a feature",
            help=on_training_rows(exposure, refit(learning) if learning.is_fitted else _BY_HAND),
        )
    for exposure in facts.encodings_with_own_labels:
        yield exposed(
            exposure,
            message=f"{learner(exposure)} encodes {exposed_rows(exposure)} with their own labels",
            label="puts the held-out labels into a feature",
            help="aggregate the labels of the training rows alone, and map that onto the held-out rows",
        )
