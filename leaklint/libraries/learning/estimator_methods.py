"""The methods and attributes of estimators, by the kind that their table entry gives them."""

from collections.abc import Sequence
from dataclasses import replace

from leaklint.flow.events import Learning, LearningKind
from leaklint.flow.taints import of_kind
from leaklint.libraries.call import Call, handler
from leaklint.libraries.frames.coercion import frame_of, known_frame
from leaklint.libraries.frames.table import Table, new_table, summary
from leaklint.libraries.learning.estimator import Estimator
from leaklint.libraries.learning.fitting import (
    apply_transformer,
    apply_union,
    fit_transformer,
    fit_union,
    resampled,
    steps_of,
    through_pipeline,
)
from leaklint.libraries.learning.modelling import fit_model, predict, score
from leaklint.libraries.learning.splitting import fold_positions
from leaklint.libraries.learning.validation import fit_search, optimise, search_attribute
from leaklint.libraries.unknown import unknown_call
from leaklint.values.machine import Machine
from leaklint.values.objects import Keywords
from leaklint.values.values import NONE, Const, Dict, Method, Seq, Unknown, Value, identity
from leaklint.vocabulary import Kind, Task

FITS = frozenset({"fit", "partial_fit", "fit_generator", "fit_on_texts", "adapt", "train_on_batch", "search"})
TRANSFORMS = frozenset({"transform", "texts_to_sequences", "texts_to_matrix", "sequences_to_matrix"})
PREDICTS = frozenset(
    {
        "predict",
        "predict_proba",
        "predict_log_proba",
        "predict_classes",
        "predict_generator",
        "decision_function",
    }
    | {"forecast", "get_forecast", "get_prediction"}
)
SCORES = frozenset({"score", "evaluate", "evaluate_generator"})
_RESAMPLES = frozenset({"fit_resample", "fit_sample"})
USES_DATA = FITS | TRANSFORMS | PREDICTS | SCORES | _RESAMPLES | {"fit_transform", "fit_predict"}
_IMPORTANCES = frozenset(
    {
        "feature_importances_",
        "coef_",
        "feature_importance",
        "get_feature_importance",
        "get_score",
        "get_fscore",
    }
    | {"pvalues", "featureImportances"}
)
_FEATURES = ("X", "x", "raw_documents", "data", "dataset", "texts", "generator")


def _data(arguments: Sequence[Value], keywords: Keywords) -> list[Value]:
    """The features, and the labels if they are given."""
    features = arguments[:1] or [keywords[name] for name in _FEATURES if name in keywords][:1] or [Unknown()]
    labels = [*arguments[1:2], *(keywords[name] for name in ("y", "Y") if name in keywords)][:1]
    return [*features, *(value for value in labels if not isinstance(value, Const))]


def estimator_method(
    machine: Machine, estimator: Estimator, name: str, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    kind = estimator.entry.kind
    if kind is Kind.SPLITTER:
        groups = next(
            (value for value in (*arguments[2:], keywords.get("groups", NONE)) if value is not NONE), None
        )
        return (
            fold_positions(machine, estimator, _data(arguments, keywords), groups)
            if name == "split"
            else Unknown()
        )
    if name in USES_DATA:
        return _use(machine, estimator, name, _data(arguments, keywords), keywords)
    if name in ("set_params", "add", "compile"):
        entries = estimator.settings.entries
        added = Dict.of(dict(enumerate(arguments, len(entries))))
        machine.heap.set(estimator.settings.cell, {**entries, **added.entries, **Dict.of(keywords).entries})
        return estimator
    if name in ("set_output", "to", "cuda", "cpu", "eval", "train", "double", "float", "get_booster"):
        return estimator
    if name == "get_best_models":
        return Seq.many(estimator)
    if name == "optimize":
        optimise(machine, estimator, [*arguments, keywords.get("func", Unknown())][0])
        return NONE
    if name == "inverse_transform" and (frame := known_frame(machine, _data(arguments, keywords)[0])):
        return new_table(machine, frame)
    if name == "get_params":
        return Unknown(estimator.own_taints)
    known = estimator_attribute(machine, estimator, name)
    return unknown_call(machine, [*arguments, *keywords.values()]) if isinstance(known, Method) else known


def _use(machine: Machine, estimator: Estimator, name: str, data: list[Value], options: Keywords) -> Value:
    kind = estimator.entry.kind
    if kind is Kind.PIPELINE:
        value = through_pipeline(machine, estimator, name, data, options)
        return estimator if name in FITS else value
    if kind is Kind.RESAMPLER:
        return Seq.of(*resampled(machine, estimator, data)) if name in _RESAMPLES else estimator
    if name in _RESAMPLES:
        return Seq.of(*data)
    if name in FITS:
        return _fit(machine, estimator, data, options)
    if name.startswith("fit_"):
        _fit(machine, estimator, data, options)
        name = name.removeprefix("fit_")
    if kind is Kind.SEARCH:
        winner = search_attribute(machine, estimator, "best_estimator_") if estimator.fitted.parts else None
        return machine.call_method(winner or Unknown(), name, data)
    if estimator.entry.task is Task.INFERENCE and not isinstance(data[0].resolved, Table):
        data = [Unknown()]  # a forecast is asked for by its number of steps
    if kind is Kind.UNION:
        return apply_union(machine, estimator, data[0])
    if name in TRANSFORMS and estimator.entry.predicts_by_transform:
        return predict(machine, estimator, data[0])
    if name in TRANSFORMS:
        return apply_transformer(machine, estimator, data[0])
    return score(machine, estimator, data[0]) if name in SCORES else predict(machine, estimator, data[0])


def _fit(machine: Machine, estimator: Estimator, data: list[Value], options: Keywords) -> Value:
    kind = estimator.entry.kind
    if kind is Kind.SEARCH:
        fit_search(machine, estimator, data, options)
    elif kind is Kind.UNION:
        fit_union(machine, estimator, data)
    elif kind is not Kind.PREDICTOR:
        fit_transformer(machine, estimator, data)
    else:
        given = [estimator.setting("exog", "data"), estimator.setting("endog")]
        if estimator.entry.task is Task.INFERENCE and any(given):
            data = list(filter(None, given))
        history = fit_model(machine, estimator, data, options)
        if estimator.entry.returns_history:
            return history
    return estimator


def estimator_attribute(machine: Machine, estimator: Estimator, name: str) -> Value:
    kind, fitted = estimator.entry.kind, estimator.fitted
    if kind is Kind.SEARCH and (found := search_attribute(machine, estimator, name)):
        return found
    if kind is Kind.PIPELINE and name in ("named_steps", "steps", "stages"):
        return (
            estimator
            if name == "named_steps"
            else estimator.setting(*estimator.entry.parameters[:1]) or estimator
        )
    if kind is Kind.PIPELINE and (member := pipeline_member(estimator, Const(name))):
        return member
    if kind is Kind.PREDICTOR and name in _IMPORTANCES:
        return summary(machine, estimator.importances)
    if name == "labels_" and fitted.fits:
        return predict(machine, estimator, Table(fitted.fits[0].features))
    if name == "get_support":
        picks = (replace(taint, picks_columns=True) for taint in of_kind(estimator.learnings, Learning))
        machine.step(fitted.step)
        return summary(machine, frozenset(picks))
    is_result = name.endswith("_") or name.startswith(("get_feature_names", "k_feature"))
    if (
        is_result
        and fitted.learnings
        and (kind is not Kind.PREDICTOR or estimator.entry.task is Task.UNSUPERVISED)
    ):
        machine.step(fitted.step)
        return summary(machine, fitted.learnings)
    return estimator.setting(name) or (Unknown() if is_result else Method(estimator, name))


def pipeline_member(pipeline: Estimator, key: Value) -> Value | None:
    position, steps = identity(key), steps_of(pipeline)
    if isinstance(position, int) and -len(steps) <= position < len(steps):
        return steps[position]
    pairs = (member.items.values for member in pipeline.members if isinstance(member, Seq))
    return next((pair[1] for pair in pairs if len(pair) == 2 and identity(pair[0]) == position), None)


@handler
def score_estimator(call: Call) -> Value:
    """A function that scores its first argument on the tables that follow."""
    return call.machine.call_method(call.first, "score", [call.given("X")])


@handler
def permuted_importances(call: Call) -> Value:
    frame = frame_of(call.machine, call.given("X"))
    return summary(call.machine, frozenset({Learning(LearningKind.SELECTION, call.machine.step(), frame)}))
