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

from leaklint.flow.events import Evaluation, Learning, LearningKind
from leaklint.flow.lineage import learnings_behind
from leaklint.queries.facts import Facts
from leaklint.rules.held_out import through_split
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import (
    actor,
    features_given,
    is_fitting,
    operation,
    place,
    place_of,
    quoted,
    share_scope,
)

_APPLIED = (LearningKind.TRANSFORM, LearningKind.TARGET_ENCODING, LearningKind.STATISTIC)


def check(facts: Facts) -> Iterator[Leak]:
    for evaluation in facts.held_out:
        for learning in facts.learnt_from_held_out(evaluation):
            is_applied = learning.is_fitted or facts.kind_of(learning) in _APPLIED
            if is_applied and learning.kind is not LearningKind.RESAMPLING:
                trace = [
                    (learning.step, "learns from the held-out rows alone"),
                    *through_split(evaluation, "scored on features unlike those it was trained on")[-1:],
                ]
                yield Leak(_message(learning), _help(learning, evaluation), trace, evaluation, learning)


def _message(learning: Learning) -> str:
    site, callers = learning.step.site, learning.step.context.callers
    data = quoted(features_given(site))
    if callers and (function := site.function) not in ("", callers[-1].function):
        # Its other calls may be given training rows.
        call = place_of(callers[-1], site)
        which = f"held-out rows alone when {call} runs `{function}`"
    else:
        which = f"{data}, which is held out" if data else "the held-out rows alone"
    if is_fitting(site):
        return f"{actor(site)} is fitted on {which}"
    return f"{operation(site)} is computed over {which}, and is applied to them"


def _help(learning: Learning, evaluation: Evaluation) -> str:
    at = learning.step
    if not is_fitting(at.site):
        return (
            "compute the statistic from the training rows before they are changed, "
            "keep it, and use that value for the held-out rows"
        )
    twins = [
        other.step
        for other in learnings_behind(evaluation.fit)
        if other.step.site != at.site
        and actor(other.step.site) == actor(at.site)
        and share_scope(other.step, at)
    ]
    if len(twins) == 1 and twins[0].index < at.index:
        return (
            f"keep what {place(twins[0], at)} fits on the training rows, "
            "and only transform the held-out rows with it"
        )
    return "fit it on the training rows, keep that fit, and only transform the held-out rows with it"
