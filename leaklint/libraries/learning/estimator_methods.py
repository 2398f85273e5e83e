"""The methods of estimators. Each library's own names for them are aliases in the tables."""

from msgspec import structs

from leaklint.flow.events import Learning, LearningKind
from leaklint.flow.linear import ZERO
from leaklint.libraries.frames.columns import drop_columns, select_columns
from leaklint.libraries.learning.fitting import (
    apply_transformer,
    apply_union,
    fit_transformer,
    fit_union,
    resampled,
    through_pipeline,
)
from leaklint.libraries.learning.modelling import (
    fit_model,
    inputs_yielded,
    predict,
    score,
    unknown_entry,
    unknown_model,
)
from leaklint.libraries.learning.splitting import fold_positions
from leaklint.libraries.learning.validation import fit_search
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Keywords, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator, cloned
from leaklint.values.hooks import DECLINED
from leaklint.values.machine import Machine
from leaklint.values.numbers import Range, amount_of
from leaklint.values.objects import Routine
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, frame_of, known_frame, summary
from leaklint.values.unknown import Unknown, derived_unknown
from leaklint.values.unknown_calls import gap_of_call
from leaklint.vocabulary import Kind, Task


def data_of(call: Call) -> list[Value]:
    """The features that a method is given, and the labels if it is given them."""
    given, entry = call.arguments[1:], call.entry
    if call.name == "fit" and len(given) > 1 and (later := _later_features(call)):
        return [later]
    features = inputs_yielded(given[0] if given else call.get(*entry.features) or Unknown())
    labels = given[1] if len(given) > 1 else call.get(*entry.labels)
    return [features, labels] if labels and not isinstance(labels, Const) else [features]


def _later_features(call: Call) -> Value | None:
    """The features in another signature, such as a causal `fit(outcome, treatment, X)`."""
    third = call.arguments[3].resolved if len(call.arguments) > 3 else None
    is_wide = isinstance(third, Table) and len(third.frame.columns.named) > 1
    return call.keywords.get("X") or (third if is_wide else None)


def receiver_of(call: Call) -> Estimator:
    """A team's table may name a method's handler for a function too, whose first argument is anything."""
    return call.first if isinstance(call.first, Estimator) else unknown_model(call.machine)


def doubt_if_unknown(machine: Machine, estimator: Estimator) -> None:
    """Any model only predicts, but what an unknown object makes of the data cannot be told."""
    if estimator.entry is unknown_entry(machine):
        machine.lose_track(gap_of_call(machine, estimator.setting("given")))


@handler
def use_estimator(call: Call) -> Value:
    if call.name == "fit_resample":
        doubt_if_unknown(call.machine, receiver_of(call))
    return _use(call.machine, receiver_of(call), call.name, data_of(call), call.keywords)


def _use(machine: Machine, estimator: Estimator, name: str, data: list[Value], options: Keywords) -> Value:
    kind = estimator.entry.kind
    if kind is Kind.PIPELINE:
        value = through_pipeline(machine, estimator, name, data, options)
        return estimator if name == "fit" else value
    if kind is Kind.RESAMPLER:
        return Seq.of(*resampled(machine, estimator, data)) if name == "fit_resample" else estimator
    if name == "fit_resample":
        return Seq.of(*data)
    if name == "fit":
        return _fit(machine, estimator, data, options)
    if name.startswith("fit_"):
        _fit(machine, estimator, data, options)
        name = name.removeprefix("fit_")
    if kind is Kind.SEARCH:
        winner = estimator.fitted.parts[0][0] if estimator.fitted.parts else Unknown()
        return machine.call_method(winner, name, data)
    if estimator.entry.task is Task.INFERENCE and not isinstance(data[0].resolved, Table):
        data = [Unknown()]  # a forecast is asked for by its number of steps
    if kind is Kind.UNION:
        return apply_union(machine, estimator, data[0])
    if name == "transform" and estimator.entry.predicts_by_transform:
        return predict(machine, estimator, data[0])
    if name == "transform":
        return apply_transformer(machine, estimator, data[0])
    return score(machine, estimator, data[0]) if name == "score" else predict(machine, estimator, data[0])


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
        data = _named_columns(machine, estimator, data, options)
        history = fit_model(machine, estimator, data, options)
        if estimator.entry.returns_history:
            return history
    return estimator


def _named_columns(machine: Machine, model: Estimator, data: list[Value], options: Keywords) -> list[Value]:
    """The features and labels, for a model that is given one table and the names of their columns."""

    def named(parameters: tuple[str, ...]) -> Value | None:
        return next((options[name] for name in parameters if name in options), model.setting(*parameters))

    if (target := named(model.entry.labels)) is None:
        return data
    frame, names = frame_of(machine, data[0]), named(model.entry.features)
    features = select_columns(machine, frame, names) if names else frame
    if features.columns.rest or target.identity in features.columns.named:
        features = drop_columns(machine, features, target)
    return [Table(features), Table(select_columns(machine, frame, target))]


@handler
def predict_rows(call: Call) -> Value:
    """For a library whose own `predict` means something else."""
    return predict(call.machine, receiver_of(call), data_of(call)[0])


@handler
def score_estimator(call: Call) -> Value:
    """A function or scorer that scores an estimator on the tables that follow."""
    return call.machine.call_method(call.given("estimator"), "score", [call.given("X")])


@handler
def freeze(call: Call) -> Value:
    """A fitted estimator that nothing refits or clones."""
    inner = call.first
    if not isinstance(inner, Estimator) or inner.entry.kind is Kind.PIPELINE:
        return DECLINED
    entry = structs.replace(
        inner.entry,
        names=(f"frozen {inner.entry.names[0]}",),
        interfaces=("frozen", *inner.entry.interfaces),
        survives_refit=True,
    )
    return Estimator(entry, inner.settings, inner.made_at, inner.fitted)


@handler
def set_by_name(call: Call) -> Value:
    """`setInputCol("a")` is `inputCol="a"`."""
    estimator, name = receiver_of(call), call.name[3:4].lower() + call.name[4:]
    estimator.set_attribute(call.machine, estimator.entry.synonyms.get(name, name), call.last)
    return estimator


@handler
def permuted_importances(call: Call) -> Value:
    frame = frame_of(call.machine, call.given("X"))
    return summary(call.machine, frozenset({Learning(LearningKind.SELECTION, call.machine.step(), frame)}))


@handler
def configure(call: Call) -> Value:
    settings = receiver_of(call).settings
    added = dict(enumerate(call.arguments[1:], len(settings.entries)))
    settings.update(call.machine, Dict.of({**added, **call.keywords}).entries)
    return call.first


@handler
def parameters_of(call: Call) -> Value:
    return Unknown(call.first.own_taints)


@handler
def invert_transform(call: Call) -> Value:
    frame = known_frame(call.machine, data_of(call)[0])
    return (
        call.returning(frame) if frame else derived_unknown(call.machine, call.values[1:], data_of(call)[0])
    )


@handler
def attribute_as_method(call: Call) -> Value:
    """`get_support()` and its kin give what an attribute of that name would."""
    value = receiver_of(call).hooked_attribute(call.machine, call.name)
    if isinstance(value, Routine):
        return call.machine.invoke(value, call.arguments[1:], call.keywords)
    return value or DECLINED


@handler
def split_positions(call: Call) -> Value:
    return fold_positions(call.machine, call.first, data_of(call), call.get("groups"))


@handler
def iterate_splitter(call: Call) -> Value:
    """Before scikit-learn 0.20, a splitter was made with the number of rows or the labels, and iterated."""
    splitter = receiver_of(call)
    size = splitter.setting("n")
    data = Range(ZERO, amount_of(size)) if size else splitter.setting("y", "labels") or Unknown()
    return fold_positions(call.machine, splitter, [data], None)


@handler
def clone(call: Call) -> Value:
    return cloned(call.first)


@handler
def drop_given_columns(call: Call) -> Value:
    step = receiver_of(call)
    names = step.setting(step.entry.columns_parameter) or Unknown()
    return call.returning(drop_columns(call.machine, frame_of(call.machine, call.given("X")), names))
