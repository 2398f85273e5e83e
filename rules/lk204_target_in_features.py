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
from leaklint.flow.events import Fit
from leaklint.flow.lineage import target_of
from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import features_given, fitted_object, labels_given, place, quoted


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
        yield _leak(fit, target)


def _leak(fit: Fit, target: Field) -> Leak:
    features, site = fit.features, fit.step.site
    name = f"`{target.name}`" if isinstance(target.name, str) else quoted(labels_given(site))
    the_target = f"the target {name}" if name else "the target column"
    culprits = [
        f"`{key}`"
        for key, column in features.columns.named.items()
        if isinstance(key, str) and column.is_certain and target in column.fields
    ]
    if culprits and name not in culprits:
        what, dropped = f"{culprits[0]}, which is computed from {the_target},", ", ".join(culprits)
    else:
        what, dropped = the_target, "the target, and whatever is computed from it,"
    at = features.selected or fit.step
    model = quoted(fitted_object(site), "the model")
    selected = [(features.selected, "these columns take in the target")] if features.selected else []
    return Leak(
        f"{what} is among the features that {model} is trained on",
        f"leave {dropped} out of the features that {place(fit.step, at)} trains on",
        [*selected, (fit.step, "trained to predict one of its own inputs")],
        fit=fit,
        focus=None if features.selected else features_given(site),
    )
