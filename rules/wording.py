"""How a message refers to the author's code: by quoting it whole, or else by saying where it is.

A value's own name is never used. It is that of the last variable which held the value, in any scope.
"""

from collections.abc import Iterator

from leaklint.flow.steps import Site, Step
from leaklint.queries.facts import Facts

_LONGEST_QUOTE = 60
_FITTING = ("fit", "partial_fit", "adapt", "optimize")
_FEATURES = (0, "X", "x", "raw_documents", "texts", "data")
_LABELS = (1, "y")


def is_short(site: Site) -> bool:
    return len(site.code) <= _LONGEST_QUOTE and not {"\n", "`"} & set(site.code)


def quoted(site: Site | None, otherwise: str = "") -> str:
    return f"`{site.code}`" if site and is_short(site) else otherwise


def operation(site: Site, otherwise: str = "this expression") -> str:
    """`df.mean()`, or "the `agg` call" if it is too long to quote."""
    return quoted(site, f"the `{site.member}` call" if site.code.endswith(")") and site.member else otherwise)


def is_fitting(site: Site) -> bool:
    return site.receiver is not None and site.member.startswith(_FITTING)


def fitted_object(site: Site) -> Site | None:
    """`scaler` in `scaler.fit(X)`, and `model` in `model = Ridge().fit(X, y)`."""
    if not is_fitting(site):
        return None
    is_named_here = site.member == "fit" and len(site.targets) == 1 and site.targets[0].is_variable
    return site.targets[0] if is_named_here and site.receiver and site.receiver.package else site.receiver


def actor(site: Site) -> str:
    """The object that a call fits, or else the operation itself."""
    fitted = fitted_object(site)
    if fitted is None:
        return operation(site)
    return quoted(fitted, f"the `{fitted.member}`" if fitted.package else "the estimator")


def features_given(site: Site) -> Site | None:
    """The first argument of `fit` and its kin. An Optuna study is given a function instead."""
    return argument(site, *_FEATURES) if is_fitting(site) and site.member != "optimize" else None


def labels_given(site: Site) -> Site | None:
    return argument(site, *_LABELS) if features_given(site) else None


def argument(site: Site, *keys: int | str) -> Site | None:
    arguments = site.arguments
    return next((arguments[key] for key in keys if key in arguments), None)


def place(step: Step, seen_from: Step) -> str:
    return place_of(step.site, seen_from.site)


def place_of(site: Site, seen_from: Site) -> str:
    """For example "line 14", "line 3 of cell 2" or "line 9 of train.py"."""
    there, here = site.location, seen_from.location
    words = [f"line {there.line}"]
    if there.cell is not None:
        words.append(f"cell {there.cell}")
    if there.path != here.path:
        is_namesake = there.path.name == here.path.name
        words.append("/".join(there.path.parts[-2:]) if is_namesake else there.path.name)
    return " of ".join(words)


def share_scope(first: Step, second: Step) -> bool:
    """Whether both are in one call of a function, or at the top of one file."""
    return (
        first.site.path == second.site.path
        and first.context.callers == second.context.callers
        and first.context.uncalled == second.context.uncalled
    )


def is_unchanged(expression: Site, since: Step, until: Step, facts: Facts) -> bool:
    """Whether an expression has the same variables, with the same values, after `since` and at `until`.

    It errs towards no: an assignment to any of its identifiers counts, in whichever scope.
    """
    if not share_scope(since, until) or since.index > until.index or since.excludes(until):
        return False
    ends = since.site.statement, until.site.statement
    names = expression.names
    return not any(
        step.site.statement not in ends
        for step, target in _assignments(facts, since.index, until.index)
        if target.member in names
    )


def is_unused(name: str, facts: Facts) -> bool:
    """Whether no step's result has this name, so that suggested code may take it."""
    return all(target.member != name for _, target in _assignments(facts, 0, len(facts.flow.steps)))


def _assignments(facts: Facts, start: int, stop: int) -> Iterator[tuple[Step, Site]]:
    return ((step, target) for step in facts.flow.steps[start:stop] for target in step.site.assigned)
