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
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import by_hand_help, called, exposed, refit_help


def check(facts: Facts) -> Iterator[Leak]:
    for exposure in facts.exposures(LearningKind.TARGET_ENCODING, facts.misleads):
        learning = exposure.learning
        site = learning.step.site
        by_hand = by_hand_help(exposure, "aggregate the training rows alone, and map that onto both parts")
        yield exposed(
            exposure,
            message=f"`{site.subject if learning.is_fitted else site.text}` encodes a feature "
            f"with all the labels of {called(learning.data)}",
            label="averages the label of every row into a feature",
            help=refit_help(exposure, with_labels=True) if learning.is_fitted else by_hand,
        )
