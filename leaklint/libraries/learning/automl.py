"""Libraries that train many models on one table. PyCaret's functions all work on its last `setup`."""

from leaklint.flow.scores import scored
from leaklint.libraries.frames.columns import drop_columns, select_columns
from leaklint.libraries.learning.modelling import predict, unknown_model
from leaklint.libraries.learning.splitting import holdout
from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator
from leaklint.values.hooks import DECLINED, External
from leaklint.values.showing import show
from leaklint.values.tables import Table, frame_of, summary
from leaklint.values.unknown import Unknown


@handler
def set_up_experiment(call: Call) -> Value:
    machine, data, test = call.machine, call.given("data"), call.get("test_data")
    parts = (data, test) if test else holdout(call._replace(arguments=[data])).parts
    state = {"training": parts[0], "test": parts[1], "all": data, "target": call.given("target")}
    machine.heap.set(machine.state(set_up_experiment), Dict.of(state))
    return Unknown()


def _in_experiment(call: Call, key: str) -> Value | None:
    state = call.machine.state(set_up_experiment).value
    return state.entries[key][1] if isinstance(state, Dict) else None


@handler
def train_in_experiment(call: Call) -> Value:
    """A model of the rows that the entry's `part` names."""
    machine = call.machine
    rows, target = _in_experiment(call, call.given("part").text), _in_experiment(call, "target")
    if not (rows and target):
        return DECLINED
    frame, model = frame_of(machine, rows), unknown_model(machine)
    data = [Table(drop_columns(machine, frame, target)), Table(select_columns(machine, frame, target))]
    if rows is _in_experiment(call, "training"):  # it shows the scores of its folds
        folds = machine.invoke(External("sklearn.model_selection.cross_val_score"), [model, *data])
        show(machine, [folds])
    machine.call_method(model, "fit", data)
    return model


@handler
def predict_in_experiment(call: Call) -> Value:
    """Given no rows, it predicts the held-out ones and shows their scores."""
    machine, model, data = call.machine, call.first, call.get("data")
    rows = data or _in_experiment(call, "test")
    if not (rows and isinstance(model, Estimator)):
        return DECLINED
    predicted = predict(machine, model, rows)
    if data is None:
        show(machine, [summary(machine, scored(machine, [predicted.frame]))])
    return predicted


@handler
def table_or_file(call: Call) -> Value:
    """A table as it is, or what the reader that `same_as` names makes of a path."""
    is_table = isinstance(call.first, Table)
    return call.first if is_table else call.machine.invoke(External(call.entry.same_as), [call.first])


@handler
def fit_by_keywords(call: Call) -> Value:
    given = {
        name: value for name in (*call.entry.parameters[1:], *call.keywords) if (value := call.get(name))
    }
    return call.machine.call_method(call.first, "fit", (), given)


@handler
def score_if_given(call: Call) -> Value:
    """Without rows it only tells of the scores from its own training."""
    data = call.get("data")
    return call.machine.call_method(call.first, "score", [data]) if data else Unknown()
