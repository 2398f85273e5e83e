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
from leaklint.rules.advice import on_training_rows, refit
from leaklint.rules.held_out import exposed, learner, rows_seen
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import is_fitting


def check(facts: Facts) -> Iterator[Leak]:
    for exposure in facts.exposures(LearningKind.TRANSFORM, facts.misleads):
        site = exposure.learning.step.site
        verb = "is fitted on" if is_fitting(site) else "learns from"
        yield exposed(
            exposure,
            message=f"{learner(exposure)} {verb} {rows_seen(exposure)}",
            label="learns from the held-out rows too",
            help=on_training_rows(exposure, refit(exposure.learning)),
        )
