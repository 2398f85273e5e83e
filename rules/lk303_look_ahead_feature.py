"""A feature reads the future.

## Why it matters
A negative shift, a centred window or a backward fill puts later values into each row. They will not
be there when the model is used. So does a two-sided filter or a decomposition of the whole series
(`savgol_filter`, `filtfilt`, STL, wavelets, EMD), and scaling a window by statistics that take in the
very values that it is to forecast. In a table that is sorted newest first, a plain lag reads ahead.
So does a window over a sorted series that was reversed, and `resample("W").transform("mean")`.
Where no target is seen to be cut off, a window of `lookback + horizon` rows is taken to hold one.

## Leaky
    prices = pd.read_csv("prices.csv", parse_dates=["date"], index_col="date")
    prices["smooth"] = prices["close"].rolling(5, center=True).mean()
    print(cross_val_score(Ridge(), prices[["smooth"]], prices["volume"], cv=TimeSeriesSplit()))

## Sound
    prices = pd.read_csv("prices.csv", parse_dates=["date"], index_col="date")
    prices["smooth"] = prices["close"].rolling(5).mean()
    print(cross_val_score(Ridge(), prices[["smooth"]], prices["volume"], cv=TimeSeriesSplit()))

## Not reported
The same expression used only as the target, a target that lies further ahead than the feature reads,
a lead of the calendar, interpolation, and a filter along each sample's own signal.
"""

from collections.abc import Iterator

from leaklint.flow.events import WHOLE_SERIES, Fit, Learning, LearningKind
from leaklint.flow.lineage import learnings_in, target_of
from leaklint.flow.linear import ZERO
from leaklint.flow.relations import share_origin
from leaklint.flow.steps import Step
from leaklint.flow.taints import NO_TAINTS, of_kind
from leaklint.flow.windows import WindowPiece, WindowStatistic
from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import operation, place

_ON_THE_HISTORY = "compute it from the part of the window that the model is given, and scale both by that"
_ON_THE_PAST = "use a trailing filter, or compute it anew for each row from the rows up to that one"


def check(facts: Facts) -> Iterator[Leak]:
    for fit in facts.flow.fits:
        for learning in (*learnings_in(fit.features, target_of(fit)), *_among_the_numbers(fit)):
            if learning.kind is LearningKind.LOOK_AHEAD and _reads_too_far(learning, fit, facts):
                yield Leak(
                    f"{operation(learning.step.site)} reads later rows into the features "
                    f"that {place(fit.step, learning.step)} trains on",
                    _ON_THE_PAST if learning.reach == WHOLE_SERIES else _help(learning),
                    [(learning.step, "reads the future"), (fit.step, "trained on it here")],
                    learning=learning,
                    fit=fit,
                )
        for statistic, horizon in _statistics_over_the_horizon(fit):
            yield Leak(
                f"{operation(statistic.site)} takes in the end of the window, "
                f"which {place(horizon, statistic)} cuts off as the target",
                _ON_THE_HISTORY,
                [(statistic, "reads the future"), (horizon, "the horizon"), (fit.step, "trained on it here")],
                fit=fit,
            )
    # Where the target is seen to be cut off, that says more than the words.
    if not any(any(_statistics_over_the_horizon(fit)) for fit in facts.flow.fits):
        for statistic, window in facts.flow.claimed_horizons:
            yield Leak(
                f"{operation(statistic.site)} takes in the horizon, "
                f"which {place(window, statistic)} includes in the window",
                _ON_THE_HISTORY,
                [(statistic, "reads the future"), (window, "the history and the horizon")],
                is_by_claim=True,
            )


def _among_the_numbers(fit: Fit) -> list[Learning]:
    """A lead that the target is computed from is a number, so `select_dtypes("number")` keeps it."""
    columns = [column for column in fit.features.columns.all if column.if_numeric]
    if not (fit.labels and columns):
        return []
    others = NO_TAINTS.union(*(column.taints for column in columns if column.field != target_of(fit)))
    return of_kind(others & fit.labels.columns.taints, Learning) if fit.labels.columns.blended.sources else []


def _reads_too_far(learning: Learning, fit: Fit, facts: Facts) -> bool:
    if learning.reach != WHOLE_SERIES:
        return fit.labels is not None and not _target_lies_beyond(learning, fit)
    # A recording is filtered before its clips are classified, and that forecasts nothing.
    is_forecast = not fit.labels or share_origin(fit.labels.rows, learning.rows)
    judged = (evaluation.rows_given for evaluation in facts.estimates if evaluation.fit is fit)
    return (
        is_forecast
        and (fit.features.timeline or learning.data.timeline) is not None
        and any(each.step.site == learning.step.site for rows in judged for each in learnings_in(rows, None))
    )


def _statistics_over_the_horizon(fit: Fit) -> Iterator[tuple[Step, Step]]:
    """Each statistic of a whole window that reached the features, and where the target was cut from it."""
    given = fit.features.columns.taints
    histories = {piece.window for piece in of_kind(given, WindowPiece) if not piece.is_end}
    for piece in of_kind(fit.labels.columns.taints, WindowPiece) if fit.labels else ():
        if piece.is_end and piece not in given and piece.window in histories:
            statistics = (each for each in of_kind(given, WindowStatistic) if each.window is piece.window)
            yield from ((statistic.step, piece.step) for statistic in statistics)


def _help(learning: Learning) -> str:
    site = learning.step.site
    if learning.data.is_newest_first:
        return "sort the rows by ascending date first: here the row above is the later one"
    if site.member in ("bfill", "backfill", "fillna"):
        return "remove the backward fill: fill forward only, and drop the first rows if they stay empty"
    if site.member in ("shift", "diff", "pct_change"):
        return "use a positive period, which reads earlier rows, or leave this column out of the features"
    if "center" in site.names:
        return "remove `center`, so that each window ends at its own row"
    return "compute each row's value from that row and earlier ones only"


def _target_lies_beyond(feature: Learning, fit: Fit) -> bool:
    """A fill has no set reach, so no target lies beyond it."""
    targets = learnings_in(fit.labels, None) if fit.labels and feature.reach != ZERO else []
    gaps = [feature.reach.minus(target.reach) for target in targets if target.kind is LearningKind.LOOK_AHEAD]
    is_the_target = feature in targets and (target := target_of(fit)) and fit.features.columns.holds(target)
    return bool(is_the_target) or any(gap.is_negative or gap.terms for gap in gaps)
