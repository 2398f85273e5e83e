"""The target is among the features.

## Why it matters
The model reads the answer from its input. The score is near perfect, and the model is useless where
the target is not yet known.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="customer"), df["churned"]
    print(cross_val_score(SVC(), X, y).mean())

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns=["customer", "churned"]), df["churned"]
    print(cross_val_score(SVC(), X, y).mean())

## Not reported
Past values of the target, such as lags and trailing windows, and selections of columns that cannot
be followed.
"""

from collections.abc import Iterator

from leaklint.flow.columns import Field
from leaklint.flow.lineage import target_of
from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import called


def check(facts: Facts) -> Iterator[Leak]:
    seen: set[Field | None] = set()
    for fit in facts.flow.fits:
        features, target = fit.features, target_of(fit)
        if not (target and fit.labels and fit.is_supervised and features.columns.holds(target)):
            continue
        if not isinstance(target.name, str) and not features.rows[0].origin.root.is_known:
            continue  # a made-up target is computed from its features on purpose
        if features.rows != fit.labels.rows or features.columns == fit.labels.columns:
            continue
        computed = {c.field for c in features.columns.all if c.field != target and target in c.sources}
        if computed and computed <= seen:
            continue
        seen |= computed
        name = f"`{target.name}`" if isinstance(target.name, str) else called(fit.labels, "column")
        named = features.columns.named.items()
        culprits = [
            key
            for key, column in named
            if isinstance(key, str) and column.is_certain and target in column.fields
        ]
        what = f"the target {name}"
        if culprits and target.name not in culprits:
            what = f"`{culprits[0]}`, which is computed from {what},"
        dropped = culprits or [target.name if isinstance(target.name, str) else "target"]
        selected = [(features.selected, "these columns take in the target")] if features.selected else []
        yield Leak(
            f"{what} is among the features in {called(features)}",
            f"leave it, and whatever is computed from it, out of the features:\n"
            f"{features.name or 'features'}.drop(columns={dropped})",
            [*selected, (fit.step, "trained to predict one of its own inputs")],
            fit=fit,
        )
