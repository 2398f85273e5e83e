"""Rows are oversampled, then split.

## Why it matters
Copies or blends of one row land on both sides of the split, so the score rewards memory.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X, y = SMOTE().fit_resample(X, y)
    print(cross_val_score(SVC(), X, y).mean())

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    model = imblearn.pipeline.make_pipeline(SMOTE(), SVC())
    print(cross_val_score(model, X, y).mean())

## Not reported
Random undersampling, a sampler inside an imbalanced-learn pipeline, a bootstrap of scores, or
resampling training rows that are not split again.
"""

from collections.abc import Iterator

from leaklint.flow.events import LearningKind
from leaklint.flow.relations import contain
from leaklint.queries.facts import Exposure, Facts
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import called, exposed, is_cross_validation, on_training_rows


def check(facts: Facts) -> Iterator[Leak]:
    for exposure in facts.exposures(LearningKind.RESAMPLING, _is_split):
        learning, evaluation = exposure
        sampler = learning.step.site.subject
        if is_cross_validation(evaluation) and learning.is_fitted:
            pipeline = f"imblearn.pipeline.make_pipeline({sampler}, {evaluation.fit.model or 'model'})"
            help = f"let each fold resample its own training rows:\n{pipeline}"
        else:
            mended = on_training_rows(learning, evaluation)
            help = f"split first, then resample only the training rows{mended}"
        yield exposed(
            exposure,
            message=f"`{sampler}` copies or blends rows of {called(learning.data)}",
            label="new rows are made from rows on both sides of the split",
            help=help,
        )


def _is_split(exposure: Exposure) -> bool:
    """A model that is fitted on all the rows has a fault of its own."""
    return not contain(exposure.evaluation.training_rows, exposure.evaluation.rows)
