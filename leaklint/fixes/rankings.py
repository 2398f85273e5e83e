"""`rank(X, y)`, whose result picks columns by position from a training part that exists already."""

import re

import libcst as cst

from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.places import Place, Statement
from leaklint.fixes.refusal import only, require
from leaklint.fixes.variables import Variables
from leaklint.tracing.forms import Container
from leaklint.vocabulary import Kind


def plan(code: Variables, measure: Place, callers: list[Place], model_fits: set[Place]) -> Fix:
    """`callers` lead to the measure, if it is in a function of the author's."""
    entry = require(code.entry(measure), "a library measures the columns")
    require(entry.kind is Kind.RELEVANCE, "it ranks columns")
    helper = measure.statement.scope
    if helper and all(fit.statement.scope is not helper for fit in model_fits):
        ranking = only(callers, "one call leads to it")
        _require_no_other_rows(code, ranking, helper)
    else:
        ranking = measure
        require(entry.parameters[:2] == ("X", "y"), "it takes every column")
    features = require(ranking.argument(0, "X"), "it is given features")
    labels = require(ranking.argument(1, "y"), "it is given labels")
    patch = Patch()
    for fit in model_fits:
        chosen = code.value(require(fit.argument(0, "X"), "the model is given features"))
        training = chosen.root
        is_by_position = re.match(rf"{training.name}(\.iloc)?\[\s*:\s*,", chosen.text)
        require(is_by_position and type(chosen.node) is cst.Subscript, "columns are picked by position")
        for whole, part in ((features, training), (labels, require(fit.argument(1, "y"), "it has labels"))):
            require(
                whole.name and part.name.lower() == f"{whole.name}_train".lower(), "it is the whole's part"
            )
            store = only(code.bindings(part), "the part has one definition")
            made = store.statement
            require(made.dominates(ranking.statement), "the part exists by then")
            require(code.is_steady(store, part.statement, [made]), "the part is unchanged")
            # A part that has been standardised since the split is no longer fit for `chi2`.
            is_as_split = made.assignment and code.called(made.assignment[1]).endswith("_split")
            require(is_as_split or not code.called(measure).endswith("chi2"), "its values are not negative")
            patch.replace(whole, part.name)
        kinds = {code.container(features), code.container(training)}
        require(
            len(kinds) == 1 or (".iloc" not in chosen.text and Container.FRAME not in kinds),
            "both are the same kind of table",
        )
    return patch.finish("rank the columns on the training rows alone")


def _require_no_other_rows(code: Variables, call: Place, helper: Statement) -> None:
    """The helper gets its rows from its first two arguments alone, so it can be given fewer."""
    settings = [*call.positional[2:], *call.keywords.values()]
    numbers = (type(value.node) is cst.Integer for each in settings for value in code.values(each))
    require(len(call.positional) >= 2 and all(numbers), "its other arguments are numbers")
    names = (Place(each, node) for each in code.body(helper) for node in each.index[1])
    stores = (store for name in names for store in code.variable(name) if store.is_target)
    is_closed = (
        helper in store.statement.lineage or type(store.statement.node) is cst.FunctionDef for store in stores
    )
    require(all(is_closed), "it reads no outer variable")
