"""A transformer is fitted on rows that are later held out.

## Why it matters
A scaler, imputer, PCA or vectoriser keeps statistics of the rows that it was fitted on. If those
include the held-out rows, the model trains on features that already reflect them, and the score is
no longer that of unseen data.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X = StandardScaler().fit_transform(X)
    print(cross_val_score(SVC(), X, y).mean())

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    model = make_pipeline(StandardScaler(), SVC())
    print(cross_val_score(model, X, y).mean())

## Not reported
Steps that learn nothing, or only a list of categories. A fit whose output is only shown, or that is
applied to the target alone. The final refit after evaluation. A fit on the training part before
that part is cross-validated, if an untouched test score exists or the fold scores are not reported.
"""

from collections.abc import Iterator

from leaklint.flow.events import LearningKind
from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import by_hand_help, called, exposed, refit_help


def check(facts: Facts) -> Iterator[Leak]:
    for exposure in facts.exposures(LearningKind.TRANSFORM, facts.misleads):
        step, data = exposure.learning.step.site.subject, called(exposure.learning.data)
        yield exposed(
            exposure,
            message=f"`{step}` is fitted on all of {data}",
            label=f"learns from every row of {data}",
            help=refit_help(exposure)
            if exposure.learning.is_fitted
            else by_hand_help(exposure, "then fit it on the training rows alone"),
        )
