"""Held-out rows are transformed by what was learnt from themselves.

## Why it matters
The model was trained on features scaled or filled one way, and is now given features scaled or
filled another. Each held-out row also depends on the others, which it cannot when rows arrive one
at a time.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    scaler = StandardScaler()
    model = SVC().fit(scaler.fit_transform(X_train), y_train)
    print(model.score(scaler.fit_transform(X_test), y_test))

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    scaler = StandardScaler()
    model = SVC().fit(scaler.fit_transform(X_train), y_train)
    print(model.score(scaler.transform(X_test), y_test))

## Not reported
A category encoder that is refitted on the test rows, and statistics of the test rows that are only
shown. A helper that also learns from the training rows before their folds gets this finding alone.
"""

from collections.abc import Iterator

from leaklint.flow.events import Learning, LearningKind
from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import called, held_out_name, on_training_rows, through_split

_APPLIED = (LearningKind.TRANSFORM, LearningKind.TARGET_ENCODING, LearningKind.STATISTIC)


def check(facts: Facts) -> Iterator[Leak]:
    for evaluation in facts.held_out:
        for learning in facts.learnt_from_held_out(evaluation):
            is_applied = learning.is_fitted or facts.kind_of(learning) in _APPLIED
            if is_applied and learning.kind is not LearningKind.RESAMPLING:
                site, held = learning.step.site, called(learning.data, f"`{held_out_name(evaluation)}`")
                if learning.is_fitted:
                    message = f"`{site.subject}` is fitted on {held}, which is held out"
                    help = f"apply the step that was fitted on the training rows:\n{_transform(learning)}"
                else:
                    message = f"`{site.text}` is computed over {held}, which is held out, and applied to it"
                    mended = on_training_rows(learning, evaluation)
                    help = f"apply the training rows' value to both parts{mended}"
                trace = [
                    (learning.step, "learns from the held-out rows alone"),
                    *through_split(evaluation, "scored on features unlike those it was trained on")[-1:],
                ]
                yield Leak(message, help, trace, evaluation, learning)


def _transform(learning: Learning) -> str:
    subject = learning.step.site.subject
    return (
        f"{'fitted' if subject.endswith(')') else subject}.transform({learning.data.name or 'held_out_rows'})"
    )
