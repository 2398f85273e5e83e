"""LK402: stop early on a validation part that is cut from the training rows."""

from leaklint.fixes.imports import spelling
from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.refusal import only, require
from leaklint.fixes.validations import SELECTION
from leaklint.fixes.variables import Variables
from leaklint.queries.facts import Facts, split_of
from leaklint.rules.leaks import Leak

_WATCHED = ("eval_set", "validation_data")
_FOR_ANY_ROWS = frozenset(
    {"X", "batch_size", "callbacks", "cat_features", "class_weight", "early_stopping_rounds", "epochs"}
    | {"eval_metric", "plot", "shuffle", "use_best_model", "verbose", "x", "y", *_WATCHED}
)


def plan(code: Variables, leak: Leak, facts: Facts) -> Fix:
    evaluation, fit = require(leak.evaluation, "the evaluation is known"), code.place(leak.at)
    require(fit.member == "fit" and evaluation.fit.step is leak.at, "the fit itself watches the test rows")
    require(len(fit.positional) <= 2 and fit.keywords.keys() <= _FOR_ANY_ROWS, "no option counts on the rows")
    require(fit.statement.action and not fit.is_deferred and "stateful" not in code.text, "it is a plain fit")
    given = [fit.argument(0, "X") or fit.keywords.get("x"), fit.argument(1, "y")]
    tables = [require(each if each and each.name else None, "the training part has a name") for each in given]
    require(all(run.form.is_table for each in tables for run in code.runs(each)), "its rows can be picked")
    require(len({run.context.callers for run in code.runs(fit)}) == 1, "one call leads to it")

    watched = only(filter(None, map(fit.keywords.get, _WATCHED)), "it watches one list")
    pairs = watched.elements if all(len(each.elements) == 2 for each in watched.elements) else [watched]
    *earlier, test = pairs
    trained = [each.name for each in tables]
    require(len(test.elements) == 2, "the test rows are spelt out")
    require(all([each.name for each in pair.elements] == trained for pair in earlier), "it watches no others")

    patch, split = Patch(), split_of(evaluation)
    X_fit, X_val, y_fit, y_val = (code.fresh(name) for name in ("X_fit", "X_val", "y_fit", "y_val"))
    is_in_order = evaluation.fit.features.timeline or not (split and split.is_random)
    options = "test_size=0.2, " + ("shuffle=False" if is_in_order else "random_state=0")
    function = spelling(code, patch, f"{SELECTION}.train_test_split", fit.statement)
    line = f"{X_fit}, {X_val}, {y_fit}, {y_val} = {function}({', '.join(trained)}, {options})"
    patch.insert_before(fit.statement, [line])
    for features, labels in (tables, *(pair.elements for pair in earlier)):
        patch.replace(features, X_fit)
        patch.replace(labels, y_fit)
    for table, name in zip(test.elements, (X_val, y_val), strict=True):
        patch.replace(table, name)
    return patch.finish("stop on a validation part, and keep the test rows for the final score")
