"""A step that is fitted on everything and then applied to each part: give it the training part instead."""

import re

import libcst as cst

from leaklint.fixes.holdouts import parts_of
from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.places import Place
from leaklint.fixes.refusal import only, require
from leaklint.fixes.steps import worker_of
from leaklint.fixes.validations import assigned_name
from leaklint.fixes.variables import Container, Variables
from leaklint.libraries.vocabulary import Kind

_JOINS = ("pandas.concat", "numpy.concatenate", "numpy.vstack", "numpy.row_stack")


def plan(code: Variables, fit: Place, split: Place) -> Fix:
    worker_of(code, fit).require_any_width(code)
    parts, statement = parts_of(code, split), fit.statement
    tables = [*fit.positional, *fit.keywords.values()]
    require(
        fit.member == "fit" and set(fit.keywords) <= {"X", "y"}, "it is only fitted, and only on the data"
    )
    names = [_training_part(code, table, split, parts) for table in tables]
    patch = Patch()
    if split.statement.dominates(statement):
        for table, name in zip(tables, names, strict=True):
            patch.replace(table, name)
        return patch.finish("fit on the training rows alone")

    require(statement.precedes(split.statement), "the split is in the same block")
    require(type(fit.parent.node) in (cst.Expr, cst.Assign), "the fit stands alone")
    owner, variable = require(fit.owner, "a step is fitted"), assigned_name(fit)
    require(variable or type(fit.parent.node) is cst.Expr, "the fitted step has a name")
    for holder in filter(None, (variable, owner if owner.name else None)):
        between = range(statement.order + 1, split.statement.order + 1)
        uses = (each.statement for each in code.variable(holder))
        is_needed = any(use.order in between or use.scope is not statement.scope for use in uses)
        require(not is_needed, "it is not needed sooner")
    require(code.is_steady(owner, split.statement, [statement]), "its settings are unchanged")
    line = f"{f'{variable.name} = ' if variable else ''}{owner.text}.fit({', '.join(names)})"
    patch.insert_after(split.statement, [*patch.remove(statement), line])
    return patch.finish("split first, then fit on the training rows alone")


def _training_part(code: Variables, table: Place, split: Place, parts: dict[Place, tuple[str, str]]) -> str:
    """The name of the training rows of a table that is split, or that joins both parts again."""
    is_later = split.statement.order < table.statement.order
    if is_later and code.called(table) in _JOINS and len(table.positional) == 1:
        pieces = table.positional[0].elements
        is_stacked = set(table.keywords) <= {"ignore_index"}
        for training, held_out in parts.values() if is_stacked else ():
            if sorted(piece.name for piece in pieces) == sorted([training, held_out]):
                return training
    whole = require(
        next((each for each in parts if each.text == table.text), None), "the same table is split"
    )
    training = parts[whole][0]
    if is_later:
        targets = require(split.statement.assignment, "the parts are assigned")[0].elements
        part = next(target for target in targets if target.name == training)
        require(code.is_steady(part, table.statement, [split.statement]), "the training part is unchanged")
    earlier, later = (whole, table) if is_later else (table, whole)
    require(code.is_steady(earlier, later.statement), "the table is unchanged")
    return training


def plan_ranking(code: Variables, ranking: Place, model_fits: set[Place]) -> Fix:
    """`rank(X, y)`, whose result picks columns by position from a training part that exists already."""
    entry = code.entry(ranking)
    require(entry and entry.kind is Kind.RELEVANCE and entry.parameters[:2] == ("X", "y"), "it ranks columns")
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
            require(is_as_split or not code.called(ranking).endswith("chi2"), "its values are not negative")
            patch.replace(whole, part.name)
        kinds = {code.container(features), code.container(training)}
        require(
            len(kinds) == 1 or (".iloc" not in chosen.text and Container.FRAME not in kinds),
            "both are the same kind of table",
        )
    return patch.finish("rank the columns on the training rows alone")
