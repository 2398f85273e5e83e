"""LK301 and LK302: hold out the end of a series, or use `TimeSeriesSplit`."""

import re

import libcst as cst

from leaklint.fixes.imports import spelling
from leaklint.fixes.outline import is_at
from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.places import Place
from leaklint.fixes.refusal import require
from leaklint.fixes.validations import (
    SCORERS,
    SEARCHES,
    SELECTION,
    call_with_cv,
    is_count,
    selection_name,
    splitter_of,
    splitter_users,
)
from leaklint.fixes.variables import Variables
from leaklint.flow.rows import Split, SplitKind
from leaklint.queries.facts import Facts, timeline_of
from leaklint.rules.leaks import Leak

_SPLITTER = f"{SELECTION}.TimeSeriesSplit"
_FOLDS = frozenset({"KFold", "StratifiedKFold", "RepeatedKFold", "RepeatedStratifiedKFold", "ShuffleSplit"})
_DEFAULT_FOLDS = "5"
# Several series in one table, or the newest row first: the last rows are not the latest.
_NOT_OLDEST_FIRST = {
    "groupby(": r".*\.(shift|rolling|diff|pct_change|ewm)\(",
    "sort_values(": r"\s*(by\s*=\s*)?\[[^\]]*,|.*([dD]ate|[tT]ime).*ascending\s*=\s*False",
    "sort_index(": r".*ascending\s*=\s*False",
}


def plan(code: Variables, leak: Leak, facts: Facts) -> Fix:
    split = require(
        next((each for each in facts.splits if each.edited_at is leak.at), None), "the split is known"
    )
    signs = (
        re.match(rest, after)
        for call, rest in _NOT_OLDEST_FIRST.items()
        for after in code.text.split(call)[1:]
    )
    require(not any(signs), "the rows are one series, oldest first")
    patch = Patch()
    if split.splitter or split.kind is SplitKind.FOLDS:
        _order_folds(code, patch, [split], facts)
        return patch.finish("train each fold on the past only")

    call = _site_of_series(code, split, facts)
    require(selection_name(code, call) == "train_test_split", "it is scikit-learn's split")
    patch.set_keyword(call, "shuffle", "False", dropping=("stratify", "random_state"))
    # Once the part is in order, plain folds of it would train on the future.
    folds = [
        inner
        for inner, evaluation in facts.splits.items()
        if inner.kind is SplitKind.FOLDS and not inner.respects_time and not inner.is_random
        if any(is_at(cut.split.step, call) for part in evaluation.rows for cut in part.cuts)
    ]
    _order_folds(code, patch, folds, facts, outer=call)
    return patch.finish("train on the past, and hold out what follows")


def _site_of_series(code: Variables, split: Split, facts: Facts, outer: Place | None = None) -> Place:
    """Where a split is decided, provided that every table which passes there is a series in order."""
    place = code.place(split.edited_at)
    for other, evaluation in facts.splits.items():
        if is_at(other.edited_at, place):
            timeline = require(timeline_of(evaluation, other), "every caller splits a series")
            require(timeline.site.path == split.edited_at.site.path, "no other file can be a caller")
            require(not evaluation.fit.features.shuffled, "the rows are still in order")
            earlier = {cut.split for part in evaluation.rows for cut in part.cuts if cut.split.is_random}
            is_ordered = all(
                each.step.index >= other.step.index or (outer and is_at(each.step, outer)) for each in earlier
            )
            require(is_ordered, "no earlier split has shuffled the rows")
    return place


def _order_folds(
    code: Variables, patch: Patch, splits: list[Split], facts: Facts, outer: Place | None = None
) -> None:
    by_site = {(code.place(split.edited_at), code.place(split.step)): split for split in splits}
    makers = (splitter_of(code, split) for split in by_site.values())
    patch.supplanted.update(maker.callee for maker in makers if maker)
    for split in by_site.values():
        _use_time_splitter(code, patch, split, _site_of_series(code, split, facts, outer))


def _use_time_splitter(code: Variables, patch: Patch, split: Split, place: Place) -> None:
    if splitter_of(code, split):
        require(
            selection_name(code, place) in _FOLDS and split.kind is SplitKind.FOLDS,
            "it has a number of folds",
        )
        for user in splitter_users(code, place):
            _require_no_partition(code, user)
        count = place.argument(0, "n_splits")
        name = spelling(code, patch, _SPLITTER, place.statement)
        patch.replace(place, f"{name}(n_splits={count.text if count else _DEFAULT_FOLDS})")
    else:
        call = call_with_cv(code, code.place(split.step))
        _require_no_partition(code, call)
        count = call.keywords.get("cv")
        require(count is None or is_count(code, count), "`cv` is a number")
        name = spelling(code, patch, _SPLITTER, call.statement)
        patch.set_keyword(call, "cv", f"{name}(n_splits={count.text if count else _DEFAULT_FOLDS})")


def _require_no_partition(code: Variables, user: Place) -> None:
    """`TimeSeriesSplit` never holds out the first rows, so it cannot give a prediction for every row."""
    if user.member != "split":
        require(selection_name(code, user) in SCORERS | SEARCHES, "only scores are taken from the folds")
        return
    loop = require(user.statement.node if type(user.statement.node) is cst.For else None, "a loop uses them")
    for index in user.at(loop.target).names:
        for read in code.reads(index):
            is_stored = any(type(outer) in (cst.AssignTarget, cst.AugAssign) for outer in read.ancestors)
            require(not is_stored, "no result is stored by row")
    body = code.body(user.statement)
    gathers = (
        type(each.action) is cst.Expr and ".extend(" in each.block.code_for(each.node) for each in body
    )
    require(not any(gathers), "no result is gathered for every row")
