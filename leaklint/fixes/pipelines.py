"""A step before cross-validation or a search: put it in a pipeline with the model."""

import libcst as cst

from leaklint.fixes import searches
from leaklint.fixes.chains import Chain
from leaklint.fixes.imports import spelling
from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.places import Place
from leaklint.fixes.refusal import NoFix, require
from leaklint.fixes.validations import SEARCHES, VALIDATORS, call_with_cv, selection_name, splits_any_rows
from leaklint.libraries.vocabulary import Kind

_NEED_THE_BARE_MODEL = frozenset({"params", "fit_params", "return_estimator", "resource"})


def plan(chain: Chain, leaking: set[Place]) -> Fix:
    """`leaking` holds each call whose folds the step has seen."""
    code, patch = chain.code, Patch()
    calls = sorted(leaking, key=lambda call: (call.statement.order, call.location))
    taken = []
    for call in calls:
        holder = call_with_cv(code, call)
        require(_NEED_THE_BARE_MODEL.isdisjoint(holder.keywords), "nothing is addressed to the model itself")
        first = 1 if selection_name(code, call) in VALIDATORS else 0
        features, labels = (
            require(call.argument(first, "X"), "it is given features"),
            call.argument(first + 1, "y"),
        )
        require(chain.holds_output(features) and chain.holds_labels(labels), "it takes the result as it is")
        taken.append(features)
        if chain.resamples:
            require(splits_any_rows(code, holder.keywords.get("cv")), "its folds suit the raw rows")
            require("groups" not in call.keywords, "nothing else has a row for each resampled one")
            taken.append(require(labels, "it is given labels"))
        model = require(holder.argument(0, "estimator"), "it is given a model")
        _require_fitting_model(chain, model)
        if holder == call:
            _wrap(chain, patch, model)
        else:
            searches.wrap(chain, patch, holder, call)

    others = [read for read in chain.result_reads if read not in taken]
    if not chain.worker_reads and all(map(chain.is_glance, others)):
        require(
            all(chain.is_at_hand(call.statement, once_removed=True) for call in calls),
            "the data is unchanged",
        )
        if comments := chain.take_out(patch, taken + others):
            patch.insert_before(call_with_cv(code, calls[0]).statement, comments, is_shown=False)
    elif all(chain.is_at_hand(call.statement, once_removed=False) for call in calls):
        # The folds fit copies of the step, so the fit that other code uses can stay.
        chain.bypass(patch, taken)
    else:
        _postpone(chain, patch, calls, others)
        chain.bypass(patch, taken)
    verb = "resample its own training rows" if chain.resamples else "fit the step for itself"
    return patch.finish(f"let each fold {verb}")


def _require_fitting_model(chain: Chain, model: Place) -> None:
    code = chain.code
    try:
        makers = code.makers(model)
    except NoFix:  # A parameter, or a loop's variable.
        makers = []
    entries = [code.entry(maker) for maker in makers]
    is_plain = bool(entries) and all(entry and entry.kind is Kind.PREDICTOR for entry in entries)
    for step in chain.steps:
        require(
            step.value == step.applied or (step.is_framed and is_plain), "the model takes what the step gives"
        )
    is_search = any(selection_name(code, maker) in SEARCHES for maker in makers)
    require(not (is_search and chain.spoils_folds), "the model makes no folds of its own")


def _wrap(chain: Chain, patch: Patch, model: Place) -> None:
    dotted = f"{searches.pipeline_module(chain)}.make_pipeline"
    workers = ", ".join(searches.workers_at(chain, model.statement))
    if chain.code.called(model) == dotted and model.positional:
        patch.surround(model.positional[0], f"{workers}, ", "")
    else:
        patch.surround(model, f"{spelling(chain.code, patch, dotted, model.statement)}({workers}, ", ")")


def _postpone(chain: Chain, patch: Patch, calls: list[Place], others: list[Place]) -> None:
    """The steps overwrite the raw data, so they wait until the folds have had it."""
    last = require(chain.last.beside(calls[-1].statement), "the folds are in the same block")
    later = (read.statement.order > last.last for read in others + chain.worker_reads)
    require(all(later) and chain.is_at_hand(last, once_removed=True), "nothing needs the result sooner")
    anchor = require(next(iter(chain.code.statements[last.last + 1 :]), None), "something follows the folds")
    is_statement = isinstance(anchor.node, cst.SimpleStatementLine | cst.For)
    require(is_statement and anchor.parent is last.parent, "something follows the folds")
    require(chain.is_at_hand(anchor, once_removed=True), "the data is unchanged")
    lines = []
    for step in chain.steps:
        require(step.worker.place.name or not step.variable, "the step is made before it is fitted")
    for statement in chain.statements:
        lines += [*patch.remove(statement), Place(statement, require(statement.action, "a simple line")).text]
    needing = min((read.statement for read in others + chain.worker_reads), key=lambda each: each.order)
    require(last.beside(needing), "the result is needed in the same block")
    patch.insert_before(anchor, lines)
