"""Fitting models, predicting with them, and watching rows while they train."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

from msgspec import structs

from leaklint.flow.columns import Column, Columns, Field
from leaklint.flow.events import Choice, Escape, Evaluation, Fit, Learning, LearningKind
from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Reason
from leaklint.flow.items import inputs_of
from leaklint.flow.lineage import learnings_behind
from leaklint.flow.loaded_models import TRAINED_LAST, trained_last
from leaklint.flow.names import Role, names_regression_loss
from leaklint.flow.relations import apart, contain
from leaklint.flow.rows import Part, Rows, Split, SplitKind
from leaklint.flow.scores import note_if_unconnected, record_score, scored
from leaklint.flow.steps import Loop
from leaklint.flow.taints import NO_TAINTS, of_kind
from leaklint.libraries.frames.current_file import as_current_file
from leaklint.libraries.learning.fitting import learnt_by
from leaklint.libraries.learning.histories import History
from leaklint.libraries.learning.splitting import aligned_frames, side_of
from leaklint.libraries.learning.trained_earlier import fits_in_other_scripts, was_trained_by_another_script
from leaklint.libraries.learning.warm_starts import kept_weights, remembered_fits
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Const, Keywords, Value, constant_of
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator, Fitted
from leaklint.values.machine import Machine
from leaklint.values.objects import Instance
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, frame_of, new_table, summary
from leaklint.values.unknown import Unknown
from leaklint.values.unknown_calls import gap_of_call
from leaklint.vocabulary import Entry, Kind, Task


class Labelled(Table):
    """Features that come with their labels, as in a `DMatrix`."""

    __slots__ = ("labels",)

    def __init__(self, frame: Frame, labels: Value | None) -> None:
        super().__init__(frame)
        self.labels = labels

    @property
    def join_key(self) -> Hashable:
        return self


@handler
def labelled(call: Call) -> Value:
    labels = call.get("label")
    frame = aligned_frames(call.machine, [call.given("data"), *filter(None, [labels])])[0]
    return Labelled(new_table(call.machine, frame).frame, labels)


def fit_model(machine: Machine, model: Estimator, data: Sequence[Value], options: Keywords) -> Value:
    """Fit a model, and return the history of its scores on the rows that it watched."""
    if isinstance(first := data[0].resolved, Labelled) and first.labels:
        data = [first, first.labels]
    features, *labels = aligned_frames(machine, [_only_table(each) for each in data[:2]])
    features = features._replace(columns=_as_seen_inside(model, inputs_of(features).columns))
    method = machine.libraries.methods(model.entry, "fit")[0]
    watched = [frame_of(machine, value) for value in _watched(method, options)]
    if constant_of(options.get("validation_split"), 0) and not watched:
        is_random = features.shuffled is not None
        split = Split(
            SplitKind.HOLDOUT, machine.step(), is_random=is_random, is_stratified=True, is_internal=True
        )
        watched = [side_of(features, split.held_out)]
        features, *labels = (side_of(frame, split.training) for frame in (features, *labels))
    task, has_target = model.entry.task, bool(labels) and data[0].resolved is not data[1].resolved
    fit = Fit(
        machine.step(features.step),
        features,
        labels[0] if labels else None,
        model.own_taints,
        is_supervised=has_target and task not in (Task.UNSUPERVISED, Task.INFERENCE),
        is_classifier=task is Task.CLASSIFIER,
        is_regressor=task is Task.REGRESSOR or (task is not Task.CLASSIFIER and _has_regression_loss(model)),
        shows_progress=model.entry.returns_history and constant_of(options.get("verbose"), 1) != 0,
        model=model.name,
        algorithm=model.made_at.site.member if model.made_at else "",
        kept=kept_weights(machine, model, features, options, has_labels=bool(labels)),
    )
    fits = (fit,) if features.rows else ()
    machine.flow.fits += fits
    if not fits:
        machine.leave_loose(machine.gap(Reason.UNCONNECTED_TRAINING))
    _doubt_an_unknown_wrapper(machine, model, fit)
    machine.flow.escapes += [Escape(features, fit.step) for fit in fits]
    earlier = (*_fits_kept_inside(model), *remembered_fits(machine, model, fit))
    fitted = Fitted(learnt_by(machine, model, features), (*fits, *earlier), step=fit.step)
    machine.heap.set(model.cell, fitted)
    if inputs := model.setting("inputs"):
        machine.heap.set(machine.state(("network of", inputs.identity)), model)
    evaluations = [evaluation for frame in watched for evaluation in _evaluate(machine, model, frame)]
    if evaluations and (choosers := _choosers(model, method, options)):
        sets_rate = all("plateau" in each.entry.interfaces for each in choosers)
        unseen = [each for each in evaluations if not contain(features.rows, each.rows)]
        for each in unseen if model.entry.stops_on_any else evaluations[-1:]:
            machine.flow.choices.append(
                Choice(fit.step, each.rows, fit.step, frozenset(fits), stops_early=True, sets_rate=sets_rate)
            )
    scores = frozenset({record_score(machine, evaluations, is_monitored=True)}) if evaluations else NO_TAINTS
    _end_an_epoch(machine, model, options.get("callbacks") or NONE)
    return History(summary(machine, scores).frame)


def _end_an_epoch(machine: Machine, model: Estimator, callbacks: Value) -> None:
    """The user's own Keras callbacks may score rows, and keep the best weights by that."""
    for callback in (each.resolved for each in callbacks.parts):
        if isinstance(callback, Instance) and callback.find("on_epoch_end"):
            callback.set_attribute(machine, "model", model)
            with machine.looping(Loop(unrolled=False)):
                machine.call_method(callback, "on_epoch_end", [Unknown(), Unknown()])


def _has_regression_loss(model: Estimator) -> bool:
    loss = model.setting("loss")
    return loss is not None and names_regression_loss(loss.text)


def _only_table(given: Value) -> Value:
    """A network with one input and one output may still be given lists, as in `fit([X], [y])`."""
    listed = given.resolved
    is_single = isinstance(listed, Seq) and listed.items.is_exact and len(listed.parts) == 1
    table = listed.parts[0].resolved if is_single else None
    return table if isinstance(table, Table) and table.has_many_rows else given


def _doubt_an_unknown_wrapper(machine: Machine, model: Estimator, fit: Fit) -> None:
    """It may be a search. Its folds count if it has no other score, or if earlier steps spoil them."""
    given, spoiling = model.setting("given"), (LearningKind.RESAMPLING, LearningKind.SELECTION)
    if isinstance(given, Unknown) and given.wraps_a_model:
        is_spoilt = any(learning.kind in spoiling for learning in learnings_behind(fit))
        machine.leave_loose(gap_of_call(machine, given), None if is_spoilt else fit.step)


@handler
def checked_pair(call: Call) -> Value:
    frames = (frame_of(call.machine, call.given(name))._replace(is_array=True) for name in ("X", "y"))
    return Seq.of(*(new_table(call.machine, frame) for frame in frames))


def _fits_kept_inside(model: Estimator) -> list[Fit]:
    """A calibrator builds on a model that is already fitted, and so has learnt from its rows too."""
    is_prefit = constant_of(model.setting("cv")) == "prefit"
    kept = (part for part in model.parts_within() if is_prefit or part.entry.survives_refit)
    return [fit for part in kept for fit in part.fitted.fits]


def _as_seen_inside(model: Estimator, columns: Columns) -> Columns:
    """The columns after the steps that a model wraps have picked among them, or applied what they know."""
    given = model.setting("given")
    if isinstance(given, Unknown) and given.gap and "formula" in given.gap.site.arguments:
        columns = columns.uncertain()
    for part in model.parts_within():
        if part.entry.kind is Kind.UNION:
            columns = columns.uncertain()
        elif part.entry.survives_refit:
            columns = columns.tainted(part.fitted.learnings)
    if outputs := model.setting("outputs"):  # layers that were applied to a symbolic input
        columns = columns.tainted(
            frozenset(each for each in of_kind(outputs.taints, Learning) if each.is_fitted)
        )
    return columns


def inputs_yielded(data: Value) -> Value:
    """The inputs of a generator that draws its batches from a table, as in `yield X[some], y[some]`."""
    batches = data.resolved
    if not isinstance(batches, Seq) or batches.items.is_exact or len(batches.parts) != 1:
        return data
    batch = batches.parts[0]
    inputs = batch.parts[0] if isinstance(batch, Seq) and batch.is_tuple and batch.parts else data
    return inputs if isinstance(inputs, Table) and inputs.has_many_rows else data


def _watched(method: Entry, options: Keywords) -> list[Value]:
    given = next(
        (options[name].resolved for name in method.watches if options.get(name, NONE) is not NONE), None
    )
    if not isinstance(given, Seq):
        is_made = isinstance(given, Unknown) and given.gap and given.gap.reason is not Reason.NO_CALLER
        return [given] if given and (is_made or isinstance(given, Table | Instance)) else []
    if given.is_row_list or ("validation_data" in options and not given.items.is_exact):  # a generator
        return [inputs_yielded(given)]
    items = [item.resolved for item in given.items.values]
    if all(isinstance(item, Seq | Labelled) for item in items) and "validation_data" not in options:
        return [
            item.items.values[0] if isinstance(item, Seq) and item.items.values else item for item in items
        ]
    tables = [item.frame for item in items if isinstance(item, Table)]
    lists_parts = len(tables) == len(items) and all(apart(a.rows, b.rows) for a, b in pairwise(tables))
    return items if lists_parts and method.stops_on_any else items[:1]


def _choosers(model: Estimator, method: Entry, options: Keywords) -> list[Estimator]:
    """What acts on the score of the watched rows: the model itself, or its callbacks."""

    def option(*names: str) -> Value | None:
        return next((options[name] for name in names if name in options), None) or model.setting(*names)

    patience = constant_of(option(*method.patience))
    if patience or constant_of(option("use_best_model"), model.entry.keeps_best_iteration and patience != 0):
        return [model]
    callbacks = (option("callbacks") or NONE).walk()
    return [each for each in callbacks if isinstance(each, Estimator) and _chooses(each)]


def _chooses(callback: Estimator) -> bool:
    entry = callback.entry
    is_on = not entry.requires or constant_of(callback.setting(entry.requires)) not in (None, False, ...)
    if constant_of(callback.setting(*entry.patience)) == 0:
        return False
    watches = (callback.setting("monitor") or Const("val")).text
    return entry.kind is Kind.CALLBACK and is_on and watches.startswith("val")


def _evaluate(machine: Machine, model: Estimator, frame: Frame) -> list[Evaluation]:
    if not frame.rows:
        return []
    step = machine.step(frame.step, model.fitted.step)
    fits = [fit for fit in model.fitted.fits if not fit.step.excludes(step)]
    if not model.fitted.step:
        if was_trained_by_another_script(machine):
            fits = fits_in_other_scripts(machine, frame.rows)
        elif fits := trained_last(machine.flow, step, frame.rows):
            machine.assume(TRAINED_LAST)
        if not fits and all(part.role is Role.TEST for part in frame.rows):
            machine.lose_track(machine.gap(Reason.UNSEEN_MODEL))
            fits = [Fit(step, _trained_elsewhere(machine, frame.rows), is_supervised=False)]
        machine.flow.escapes.append(Escape(frame, step))
    evaluations = [Evaluation(fit, inputs_of(frame), step) for fit in fits]
    machine.flow.evaluations += evaluations
    return evaluations


def _trained_elsewhere(machine: Machine, held_out: Rows) -> Frame:
    """What a model that is only tested here was trained on: the other side of the split, or another file."""
    unseen = machine.source("elsewhere", "training", is_known=True)
    side = held_out[0].side
    others = tuple(Part(part.origin, (side.complement,)) for part in held_out) if side else ()
    return unseen._replace(rows=others) if apart(others, held_out) else unseen


def predict(machine: Machine, model: Estimator, data: Value) -> Table:
    frame, sources = as_current_file(machine, data, frame_of(machine, data).as_data), frozenset[Field]()
    model = model if model.fitted.step else _owner_of_weights(machine, model)
    if model.entry.task is Task.UNSUPERVISED:
        sources = frame.columns.blended.fields
        taints = model.fitted.learnings and model.fitted.learnings | frame.columns.uncertain().blended.taints
        machine.step(model.fitted.step)
        evaluations = _evaluate(machine, model, frame) if model.fitted.fits else []
        taints = taints or frozenset(evaluations)  # clusters are features, but an outlier score is a result
    else:
        taints = frozenset(_evaluate(machine, model, frame))
    columns = Columns.single(Column(taints, sources=sources))
    return new_table(machine, frame._replace(columns=columns, is_array=True, name="", selector=None))


def _owner_of_weights(machine: Machine, model: Estimator) -> Estimator:
    """The trained network whose first layers this one is, as with `Model(net.input, hidden)`."""
    inputs = model.setting("inputs")
    owner = inputs and (machine.state(("network of", inputs.identity)).value or inputs)
    return owner if isinstance(owner, Estimator) and owner.fitted.step else model


def score(machine: Machine, model: Estimator, data: Value) -> Table:
    frame = frame_of(machine, data)
    is_predicted = bool(of_kind(frame.columns.taints, Evaluation)) and not model.fitted.step
    taints = scored(machine, [frame if is_predicted else predict(machine, model, data).frame])
    note_if_unconnected(machine, taints)
    return summary(machine, taints)


def unknown_entry(machine: Machine) -> Entry:
    entry = machine.libraries.find("unknown.model")
    assert entry is not None
    return entry


def unknown_model(machine: Machine, settings: Keywords | None = None) -> Estimator:
    return Estimator(unknown_entry(machine), Dict.of(settings or {}), None)


def booster(call: Call) -> Estimator:
    """The model that `train` and `cv` make from a dictionary of parameters."""
    parameters = call.given("params")
    settings = Dict(parameters.entries) if isinstance(parameters, Dict) else Dict.of({"params": parameters})
    return Estimator(structs.replace(call.entry, kind=Kind.PREDICTOR), settings, call.machine.step())


@handler
def train_booster(call: Call) -> Value:
    model = booster(call)
    options = {name: value for name in (*call.entry.parameters, *call.keywords) if (value := call.get(name))}
    fit_model(call.machine, model, [call.given("dtrain", "train_set", "pool")], options)
    return model
