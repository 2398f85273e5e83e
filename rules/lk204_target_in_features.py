"""The target is among the features.

## Why it matters
The model reads the answer from its input. The score is near perfect, and the model is useless where
the target is not yet known. The same holds for a column computed from the target, row by row or by a
window that includes the row, and for a target computed only from columns that all remain features,
by a formula or by rules. PCA and its kin, `KNNImputer` and `IterativeImputer` blend the target into
the features if it is among the columns that they are given. After one-hot encoding, `churn_No` gives
`churn_Yes` away.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="customer"), df["churned"]
    print(cross_val_score(SVC(), X, y).mean())

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns=["customer", "churned"]), df["churned"]
    print(cross_val_score(SVC(), X, y).mean())

## Not reported
Past values of the target, such as lags and trailing windows that end before the row, generated data,
and selections of columns that cannot be followed.
"""

from collections.abc import Iterator

from leaklint.flow.columns import Field
from leaklint.flow.events import Fit, Learning, LearningKind
from leaklint.flow.lineage import learnings_in, sources_of_target, target_of
from leaklint.flow.relations import contain
from leaklint.flow.steps import Step
from leaklint.flow.taints import NO_TAINTS, of_kind
from leaklint.flow.windows import RowsRead, WindowPiece
from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import actor, features_given, fitted_object, labels_given, place, quoted


def check(facts: Facts) -> Iterator[Leak]:
    seen: set[Field | None] = set()
    for fit in facts.flow.fits:
        features, target = fit.features, target_of(fit)
        yield from _windows_with_their_label(fit)
        if not (target and fit.labels and fit.is_supervised) or features.columns == fit.labels.columns:
            continue
        if not isinstance(target.name, str) and not features.rows[0].origin.root.is_known:
            continue  # a made-up target is computed from its features on purpose
        if not (contain(features.rows, fit.labels.rows) and contain(fit.labels.rows, features.rows)):
            continue
        is_held = features.columns.holds(target) or features.columns.were_left_with(
            fit.labels.columns.blended
        )
        if (
            not is_held
            and isinstance(target.name, str)
            and features.columns.holds_other_categories_of(target.name)
        ):
            if target not in seen:
                seen.add(target)
                yield _other_categories(fit, target.name, facts)
            continue
        if not (is_held or _is_among_the_numbers(fit, target, facts)):
            if target not in seen and (leak := _computed_target(fit, facts)):
                seen.add(target)
                yield leak
            yield from _blends_with_the_target(fit, target)
            continue
        computed = {c.field for c in features.columns.all if c.field != target and target in c.sources}
        if computed and computed <= seen:
            continue
        seen |= computed
        yield _leak(fit, target, facts)


def _windows_with_their_label(fit: Fit) -> Iterator[Leak]:
    """As with `X.append(prices[at - 30 : at + 1])` beside `y.append(prices[at])`."""
    if fit.labels is None or fit.labels.rows != fit.features.rows:
        return
    given, labels = fit.features.columns.taints, of_kind(fit.labels.columns.taints, RowsRead)
    if len(labels) != 1 or labels[0] in given or of_kind(given, WindowPiece):
        return
    for window in (each for each in of_kind(given, RowsRead) if each.takes_in(labels[0])):
        yield Leak(
            f"this takes in the very value that {place(labels[0].step, window.step)} makes the target",
            "end the features at the row before the target's",
            [(window.step, "reads the target"), (labels[0].step, "the target"), (fit.step, "trained here")],
            fit=fit,
        )


def _blends_with_the_target(fit: Fit, target: Field) -> Iterator[Leak]:
    """As with `PCA().fit_transform(df)`, or a `KNNImputer` that finds neighbours by the label too."""
    certain = NO_TAINTS.union(*(column.taints for column in fit.features.columns.all if column.is_certain))
    if fit.features.timeline or not (fit.labels and isinstance(target.name, str)):
        return  # in a series, the features may be of earlier rows
    for learning in (each for each in of_kind(certain, Learning) if each.blends_columns):
        given, label = learning.data.columns, fit.labels.columns.blended
        # Where the labels are read from its result, only their name is as it was.
        came_through = learning in label.taints and not label.sources
        field = given.get(target.name).field if came_through else target
        if field and given.holds(field):
            yield Leak(
                f"{actor(learning.step.site)} is given the target `{target.name}`, "
                f"and blends it into the features that {place(fit.step, learning.step)} trains on",
                "leave the target out of the columns that it is fitted on and applied to",
                [(learning.step, "reads the target"), (fit.step, "trained to predict one of its own inputs")],
                fit=fit,
            )


def _is_among_the_numbers(fit: Fit, target: Field, facts: Facts) -> bool:
    """A class may be named in words, but what a regressor predicts is a number."""
    return (fit.is_regressor or target in facts.flow.numbers) and fit.features.columns.holds_if_numeric(
        target
    )


def _computed_target(fit: Fit, facts: Facts) -> Leak | None:
    features, sources = fit.features, sources_of_target(fit)
    columns, numbers = features.columns, facts.flow.numbers
    if not sources or not all(
        columns.holds_unchanged(each) or (each in numbers and columns.holds_if_numeric(each))
        for each in sources
    ):
        return None
    if fit.labels and any(each.kind is LearningKind.LOOK_AHEAD for each in learnings_in(fit.labels, None)):
        return None  # LK303 reports the feature that reads ahead
    if not all(part.origin.root.is_known and not part.origin.root.is_generated for part in features.rows):
        return None
    names = ", ".join(sorted(f"`{field.name}`" for field in sources if isinstance(field.name, str)))
    model = quoted(fitted_object(fit.step.site), "the model")
    return _at_selection(
        fit,
        facts,
        f"the target is computed only from features{names and f' ({names})'} that {model} is trained on",
        "leave out the columns that the target is computed from, or predict a later value of it",
    )


def _other_categories(fit: Fit, target: str, facts: Facts) -> Leak:
    model = quoted(fitted_object(fit.step.site), "the model")
    return _at_selection(
        fit,
        facts,
        f"the other one-hot columns of the target `{target}` are among the features of {model}",
        "take the target out before the features are encoded",
    )


def _leak(fit: Fit, target: Field, facts: Facts) -> Leak:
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
    model, at = quoted(fitted_object(site), "the model"), features.selected or fit.step
    return _at_selection(
        fit,
        facts,
        f"{what} is among the features that {model} is trained on",
        f"leave {dropped} out of the features that {place(fit.step, at)} trains on",
    )


def _at_selection(fit: Fit, facts: Facts, message: str, help: str) -> Leak:
    features, site = fit.features, fit.step.site
    chosen_at = features.selected or _copy_behind(fit, facts)
    selected = [(chosen_at, "these columns take in the target")] if chosen_at else []
    side = features.rows[0].side if chosen_at else None
    split = [(side.split.step, "both parts keep it")] if side and not side.split.is_internal else []
    return Leak(
        message,
        help,
        [*selected, *split, (fit.step, "trained to predict one of its own inputs")],
        fit=fit,
        focus=None if chosen_at else features_given(site),
    )


def _copy_behind(fit: Fit, facts: Facts) -> Step | None:
    """The `X = df.copy()` that takes every column, if the labels are not then read from that copy."""
    features, labels = fit.features.step, fit.labels and fit.labels.step
    copies = (step for step in facts.flow.steps[: fit.step.index] if step.site.member == "copy")
    reaches = facts.graph.reaches
    return next(
        (c for c in copies if features and labels and reaches(c, features) and not reaches(c, labels)), None
    )
