"""A model is scored on held-out rows that it was fitted on.

## Why it matters
The score is presented as one on unseen rows, but it measures how well the model remembers.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    print(SVC().fit(X, y).score(X_test, y_test))

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    print(SVC().fit(X_train, y_train).score(X_test, y_test))

## Not reported
A final refit on everything that is not scored, slices that share one boundary row, and the run-up
that a window takes from the training rows.
"""

from collections.abc import Iterator

from leaklint.flow.events import Evaluation
from leaklint.flow.relations import border, surely_overlap
from leaklint.queries.facts import Facts, is_monitored
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import called, held_out_rows, through_split


def check(facts: Facts) -> Iterator[Leak]:
    for evaluation in facts.held_out:
        fit = evaluation.fit
        if (
            not is_monitored(evaluation)
            and facts.is_presented_as_held_out(evaluation.rows, evaluation.step)
            and _shares_rows(evaluation)
        ):
            yield Leak(
                f"`{fit.step.site.subject}` is fitted on {called(fit.features, 'rows')}, "
                f"which takes in {held_out_rows(evaluation)}",
                "fit the model that is scored on the training rows alone, and refit on everything afterwards",
                [
                    (fit.step, "trains on held-out rows"),
                    *through_split(evaluation, "scored on rows that it has seen"),
                ],
                evaluation,
            )


def _shares_rows(evaluation: Evaluation) -> bool:
    trained, held = evaluation.training_rows, evaluation.rows
    if evaluation.fit.features.is_one_row:  # its rows could not be followed
        return False
    return surely_overlap(trained, held) or (border(trained, held) and not evaluation.rows_given.timeline)
