"""A feature reads the future.

## Why it matters
A negative shift, a centred window or a backward fill puts later values into each row. They will not
be there when the model is used.

## Leaky
    prices = pd.read_csv("prices.csv", parse_dates=["date"], index_col="date")
    prices["smooth"] = prices["close"].rolling(5, center=True).mean()
    print(cross_val_score(Ridge(), prices[["smooth"]], prices["volume"], cv=TimeSeriesSplit()))

## Sound
    prices = pd.read_csv("prices.csv", parse_dates=["date"], index_col="date")
    prices["smooth"] = prices["close"].rolling(5).mean()
    print(cross_val_score(Ridge(), prices[["smooth"]], prices["volume"], cv=TimeSeriesSplit()))

## Not reported
The same expression used only as the target, and a target that lies further ahead than the feature
reads.
"""

from collections.abc import Iterator

from leaklint.flow.events import Fit, Learning, LearningKind
from leaklint.flow.lineage import learnings_in, target_of
from leaklint.flow.linear import ZERO
from leaklint.flow.steps import Site
from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import operation, place


def check(facts: Facts) -> Iterator[Leak]:
    for fit in facts.flow.fits:
        for learning in learnings_in(fit.features, target_of(fit)):
            if (
                learning.kind is LearningKind.LOOK_AHEAD
                and fit.labels
                and not _target_lies_beyond(learning, fit)
            ):
                yield Leak(
                    f"{operation(learning.step.site)} reads later rows into the features "
                    f"that {place(fit.step, learning.step)} trains on",
                    _help(learning.step.site),
                    [(learning.step, "reads the future"), (fit.step, "trained on it here")],
                    learning=learning,
                    fit=fit,
                )


def _help(site: Site) -> str:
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
