"""Steps that are in no table, and are taken to learn because of how they are used."""

from dataclasses import replace

from msgspec import structs

from leaklint.flow.events import Learning, LearningKind
from leaklint.flow.names import names_categorical_columns, names_harmless_step
from leaklint.flow.taints import of_kind
from leaklint.libraries.learning.estimator_methods import data_of, receiver_of
from leaklint.libraries.learning.fitting import apply_transformer, fit_transformer
from leaklint.libraries.learning.modelling import fit_model, predict
from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.estimators import Estimator
from leaklint.values.hooks import DECLINED
from leaklint.values.tables import Table, frame_of
from leaklint.values.unknown_calls import gap_of_call
from leaklint.vocabulary import Task


@handler
def transform_by_use(call: Call) -> Value:
    """An object with `fit_transform`, or with `fit` and then `transform`, learns from its rows.

    One that may only list categories leaves a gap if it saw held-out rows, so a leak through it is missed.
    """
    machine, step, data = call.machine, receiver_of(call), data_of(call)
    fits = call.name == "fit_transform"
    if not (fits or step.fitted.step):
        return machine.unknown_call(data[:1], step.setting("given"))
    if fits:
        fit_transformer(machine, step, data)
    if _may_learn_nothing(call, step, data[0]):
        learnt = of_kind(step.fitted.learnings, Learning)
        unsure = frozenset(replace(each, kind=LearningKind.UNSURE, is_fitted=False) for each in learnt)
        machine.heap.set(step.cell, step.fitted._replace(learnings=unsure))
    machine.assume(f"`{machine.site().subject}` learns only from the rows that it is fitted on")
    frame = frame_of(machine, data[0])
    return apply_transformer(machine, step, Table(frame._replace(columns=frame.columns.uncertain())))


def _may_learn_nothing(call: Call, step: Estimator, data: Value) -> bool:
    """As in `encoder.fit_transform(X)` or `df[c] = saved.fit_transform(df[c])`."""
    site, class_name = call.machine.site(), gap_of_call(call.machine, step.setting("given")).subject
    if names_harmless_step(f"{site.subject} {step.name} {class_name.rpartition('.')[2]}"):
        return True
    is_one_column = frame_of(call.machine, data).columns.only is not None
    return (is_one_column and not class_name) or names_categorical_columns(site.code)


@handler
def cluster_by_use(call: Call) -> Value:
    """`fit_predict` without labels assigns clusters, which carry what was learnt from all the rows."""
    machine, model, data = call.machine, receiver_of(call), data_of(call)
    if len(data) > 1:
        return DECLINED
    clusterer = Estimator(structs.replace(model.entry, task=Task.UNSUPERVISED), model.settings, model.made_at)
    fit_model(machine, clusterer, data, {})
    machine.heap.set(model.cell, clusterer.fitted)
    return predict(machine, clusterer, data[0])
