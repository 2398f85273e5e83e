"""Moves a leak out of a general-purpose estimator, to the call that gave it the wrong rows."""

from leaklint.flow.steps import Step
from leaklint.queries.facts import calls_of_own_fit, split_of
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import actor, features_given, place


def placed(leak: Leak) -> Leak:
    """A class in another module whose `fit` learns from the rows that it is given has no fault of its own.

    So for `Scaler().fit(X)` before a split, the finding is at that call, once, and not at each statistic.
    """
    step, evaluation = leak.at, leak.evaluation
    if evaluation is None or step is not (leak.learning or evaluation.fit).step:
        return leak
    split = split_of(evaluation)
    outside = (split.step if split else evaluation.step).context.callers
    for caller in calls_of_own_fit(step):
        if caller.path != step.site.path and features_given(caller) and caller not in outside:
            above = step.context.callers[: step.context.callers.index(caller)]
            call = Step(caller, step.index, [], step.context._replace(callers=above))
            message = f"{actor(caller)} is given held-out rows, and learns from them on {place(step, call)}"
            trace = [(call, "held-out rows go in here"), *leak.trace]
            advice = "fit it on the training rows alone"
            return leak._replace(message=message, help=advice, trace=trace, focus=None, inner=leak)
    return leak
