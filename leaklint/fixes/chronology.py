"""Whether a split is given its rows oldest first, so that the last ones are the latest."""

import libcst as cst

from leaklint.fixes.places import Place
from leaklint.fixes.refusal import require
from leaklint.fixes.variables import Container, Variables
from leaklint.flow.events import Flow
from leaklint.flow.steps import Step
from leaklint.vocabulary import Kind

_ORDER_KEEPING_METHODS = frozenset(
    {
        "abs",
        "assign",
        "astype",
        "clip",
        "copy",
        "diff",
        "drop",
        "drop_duplicates",
        "dropna",
        "ffill",
        "fillna",
    }
    | {"isna", "isnull", "notna", "notnull", "pct_change", "pop", "rename", "replace", "round", "shift"}
    | {"ravel", "reshape", "select_dtypes", "to_frame", "to_numpy", "fit", "fit_transform", "transform"}
    | {"ewm", "expanding", "rolling", "split", "reset_index", "set_index"}
)
_SUMMARIES = frozenset({"max", "mean", "median", "min", "std", "sum", "var"})
_ORDER_KEEPING_FUNCTIONS = frozenset(
    {"numpy.array", "numpy.asarray", "numpy.exp", "numpy.log", "numpy.log1p", "numpy.sqrt", "numpy.where"}
    | {"pandas.DataFrame", "pandas.get_dummies", "pandas.to_datetime"}
    | {"sklearn.model_selection.train_test_split"}
)
_ESTIMATORS = (Kind.PIPELINE, Kind.PREDICTOR, Kind.SEARCH, Kind.SPLITTER, Kind.TRANSFORMER)


def require_oldest_first(code: Variables, split: Step, flow: Flow) -> None:
    """Every path back from the split must reach a sort by time, through steps that keep the order.

    `df.sort_values("date")[["lag"]].dropna()` passes. A file as it was read does not, since many list the
    newest row first, and neither does any step that is not listed here: then no fix is offered.
    """
    pending = [(step, False) for step in split.inputs]
    require(pending, "the rows are sorted oldest first")
    seen, sorts = set(pending), []
    for step, is_sorted_by_index in pending:
        if step in (flow.indexed_by_date if is_sorted_by_index else flow.oldest_first):
            sorts.append(step)
            continue
        place = code.place(step)
        if _makes_estimator(code, place):
            continue
        if place.member == "sort_index":
            require(not place.positional and set(place.keywords) <= {"inplace"}, "the sort is ascending")
            is_sorted_by_index = True
            sorts.append(step)
        else:
            require(step.inputs and _keeps_order(code, place), "the rows are sorted oldest first")
            require(not (is_sorted_by_index and _replaces_index(place)), "the dates are still the index")
        earlier = {(each, is_sorted_by_index) for each in step.inputs} - seen
        seen |= earlier
        pending += earlier

    # Where branches meet, the graph keeps one arm's steps, so those of the others are looked at here.
    require(sorts and not any(_is_optional(step, split) for step in sorts), "the sort always runs")
    for step in flow.steps[min(step.index for step in sorts) : split.index]:
        if _is_optional(step, split):
            place = code.place(step)
            require(_makes_estimator(code, place) or _keeps_order(code, place), "no branch reorders the rows")


def _is_optional(step: Step, split: Step) -> bool:
    """Whether a step is in a branch or a loop that the split is outside."""
    is_conditional = any(each not in split.context.conditions for each in step.context.conditions)
    return is_conditional or step.repeats_without(split)


def _makes_estimator(code: Variables, place: Place) -> bool:
    entry = code.entry(place)
    return entry is not None and entry.kind in _ESTIMATORS


def _keeps_order(code: Variables, place: Place) -> bool:
    if type(place.node) is cst.Subscript:
        rows = place.node.slice[0].slice
        if type(rows) is cst.Slice:
            return rows.step is None
        table = place.at(place.node.value)
        if table.member not in ("iloc", "loc") and code.container(table) is Container.FRAME:
            return True
        keys = (
            key for value in code.values(place.at(getattr(rows, "value", rows))) for key in value.elements
        )
        return all(key.string or type(key.node) is cst.Comparison for key in keys)
    if type(place.node) is not cst.Call:
        return True
    if place.member == "groupby":
        # Lags within each group stay in the table's order. An aggregate comes in the order of the groups.
        column = place.access if place.access and place.access.key else place
        return column.accessed in _ORDER_KEEPING_METHODS - {"ewm", "expanding", "rolling"}
    if function := code.called(place):
        return function in _ORDER_KEEPING_FUNCTIONS and "index" not in place.keywords
    return place.member in _ORDER_KEEPING_METHODS | _SUMMARIES


def _replaces_index(place: Place) -> bool:
    if type(place.node) is not cst.Call:
        return place.member == "index" and place.is_target
    return place.member in ("reset_index", "set_index", "DataFrame") or "ignore_index" in place.keywords
