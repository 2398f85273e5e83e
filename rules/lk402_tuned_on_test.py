"""The test rows choose the model that they then score.

## Why it matters
Early stopping, or keeping the best of several parameters, seeds or thresholds, fits the choice to
the test rows. Their score is then a training score of that choice.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    model = XGBClassifier(early_stopping_rounds=10)
    model.fit(X_train, y_train, eval_set=[(X_test, y_test)])
    print(model.score(X_test, y_test))

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    X_fit, X_val, y_fit, y_val = train_test_split(X_train, y_train)
    model = XGBClassifier(early_stopping_rounds=10)
    model.fit(X_fit, y_fit, eval_set=[(X_val, y_val)])
    print(model.score(X_test, y_test))

## Not reported
Rows that the program calls validation, dev or fold rows. Rows that are only watched. A few models
scored side by side, with no choice made in code. A choice that untouched rows score afterwards.
"""

from collections.abc import Iterator

from leaklint.flow.events import Choice, Evaluation
from leaklint.flow.names import Role, names_development, role_of
from leaklint.flow.relations import apart, contain, overlap, share_origin
from leaklint.flow.rows import Part
from leaklint.queries.facts import Facts, is_monitored
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import the_test_rows, training_name


def check(facts: Facts) -> Iterator[Leak]:
    contests: set[object] = set()
    for choice in facts.flow.choices:
        # The same models may be ranked again by another metric, or in a summary.
        contest = choice.candidates, choice.stops_early
        if not choice.is_kept or contest in contests or not all(map(_is_test_part, choice.rows)):
            continue
        reported = next((e for e in facts.estimates if _reports_on(e, choice)), None)
        if reported and not any(_is_untouched(e, choice, reported, facts) for e in facts.estimates):
            contests.add(contest)
            held = the_test_rows(reported)
            how = (
                "picks the best round of training"
                if choice.stops_early
                else "picks the best of several candidates"
            )
            picked = [] if choice.picked_at is choice.step else [(choice.picked_at, "the best is kept here")]
            report = next(score for score in reported.scores if score.reports).reports[0]
            yield Leak(
                f"{held} {how}, and the score on it is then reported",
                f"choose on a validation part, and keep {held} for the final score:\n"
                + _validation_split(reported),
                [
                    (choice.step, f"{held} is consulted here"),
                    *picked,
                    (report.step, "reported as if it were unseen"),
                ],
                reported,
            )


def _validation_split(evaluation: Evaluation) -> str:
    features, labels = training_name(evaluation), evaluation.fit.labels
    if labels and labels.name not in ("", features, evaluation.fit.features.name):
        return f"{features}, X_val, {labels.name}, y_val = train_test_split({features}, {labels.name})"
    return f"{features}, validation = train_test_split({features})"


def _is_test_part(part: Part) -> bool:
    side = part.side
    is_fold = side is not None and (side.split.is_a_fold or side.split.is_internal)
    names = side.names if side else []
    is_validation = any(role_of(name) is Role.VALIDATION or names_development(name) for name in names)
    return part.role is Role.TEST and not is_fold and not is_validation


def _reports_on(evaluation: Evaluation, choice: Choice) -> bool:
    return contain(choice.rows, evaluation.rows) and any(
        score.reports
        and (not score.is_monitored or (score.step is choice.step and not choice.stops_early))
        and not score.step.excludes(choice.picked_at)
        and (score.step.index >= choice.step.index)
        for score in evaluation.scores
    )


def _is_untouched(evaluation: Evaluation, choice: Choice, reported: Evaluation, facts: Facts) -> bool:
    """Rows that were scored before the choice count only if they chose nothing themselves."""
    is_later = any(score.step.index > choice.picked_at.index for score in evaluation.scores)
    is_idle = not any(overlap(other.rows, evaluation.rows) for other in facts.flow.choices)
    return (
        (is_later or (is_idle and evaluation.is_reported and not is_monitored(evaluation)))
        and apart(choice.rows, evaluation.rows)
        and apart(reported.training_rows, evaluation.rows)
        and share_origin(reported.training_rows, evaluation.training_rows)
    )
