"""Rows are oversampled, then split.

## Why it matters
Copies or blends of one row land on both sides of the split, so the score rewards memory. That holds
for SMOTE and its kin, for sampling with replacement, for rows that a loop appends several times, and
for altered copies that are listed or stacked with their source, such as a flipped image, a reworded
text or a recording with noise added.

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
resampling training rows that are not split again. Copies that are written to a folder, which is then
listed and split, are missed.
"""

from collections.abc import Iterator

from leaklint.flow.events import LearningKind
from leaklint.flow.relations import contain
from leaklint.queries.facts import Exposure, Facts, held_out_side
from leaklint.rules.advice import Remedy, on_training_rows, plain_holdout
from leaklint.rules.held_out import exposed, exposed_rows, learner
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import fitted_object, is_short, is_unchanged, place

_REMEDY = Remedy(
    "make the extra rows from",
    "leave the held-out rows as they are",
    "oversample in a step of an `imblearn` pipeline",
)


def check(facts: Facts) -> Iterator[Leak]:
    for exposure in facts.exposures(LearningKind.RESAMPLING, _is_split):
        yield exposed(
            exposure,
            message=f"{learner(exposure)} copies or blends rows before they are split, "
            f"so the training rows have relatives among {exposed_rows(exposure)}",
            label="new rows are made from rows on both sides of the split",
            help=_resampled_later(exposure, facts) or on_training_rows(exposure, _REMEDY),
        )


def _is_split(exposure: Exposure) -> bool:
    """A model that is fitted on all the rows has a fault of its own."""
    return not contain(exposure.evaluation.training_rows, exposure.evaluation.rows)


def _resampled_later(exposure: Exposure, facts: Facts) -> str:
    """The code for `X, y = sampler.fit_resample(X, y)`, if just those two are then split."""
    at, side = exposure.learning.step, held_out_side(exposure.evaluation)
    site, sampler = at.site, fitted_object(at.site)
    if not (side and sampler and is_short(sampler) and (holdout := plain_holdout(side.split))):
        return ""
    split, given = side.split.step, [holdout.features, holdout.labels]
    written = ([each.code for each in sites] for sites in (site.targets, site.arguments.values()))
    if any(codes != [each.code for each in given] for codes in written):
        return ""
    if not all(is_unchanged(each, at, split, facts) for each in (sampler, *given)):
        return ""
    training = f"{holdout.training_features.code}, {holdout.training_labels.code}"
    return (
        f"remove this line, and resample only the training rows, after the split on {place(split, at)}:\n"
        f"{training} = {sampler.code}.{site.member}({training})"
    )
