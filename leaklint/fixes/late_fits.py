"""A step that is fitted on everything and then applied to each part: give it the training part instead."""

import libcst as cst

from leaklint.fixes.holdouts import parts_of
from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.places import Place
from leaklint.fixes.refusal import require
from leaklint.fixes.steps import worker_of
from leaklint.fixes.validations import assigned_name
from leaklint.fixes.variables import Variables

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
