"""`frame[columns] = step.fit_transform(frame[columns])` before `train_test_split`."""

import re

import libcst as cst

from leaklint.fixes.displays import is_bare_display, is_previewed
from leaklint.fixes.holdouts import ADVICE, parts_of
from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.places import Place
from leaklint.fixes.refusal import NoFix, only, require
from leaklint.fixes.steps import Application
from leaklint.fixes.validations import assigned_name
from leaklint.fixes.variables import Variables

_ALL_ROWS = re.compile(r"(\.i?loc)?\[\s*:\s*,.*\]")
_LAYOUT = ("shape", "columns", "index")


def plan(code: Variables, step: Application, split: Place) -> Fix:
    target, statement = step.outputs[0], step.applied.statement
    frame = target.root
    require(frame.name and step.data.root.name == frame.name, "the columns stay in their frame")
    written, given = (each.text.removeprefix(frame.name) for each in (target, step.data))
    key = target.key if target.owner == frame else None
    require(
        _ALL_ROWS.fullmatch(written) or (key and type(key.node) is not cst.Slice), "they are whole columns"
    )
    require(given in (written, f"[{written}]") and step.given.text == step.data.text, "the same columns")
    require(step.value == step.applied and not step.frame, "the result is assigned as it is")
    require(statement.precedes(split.statement), "the split is in the same block")
    for name in target.names:
        is_fixed = name.name != frame.name and code.is_steady(name, split.statement)
        require(name == frame or is_fixed, "the list of columns is unchanged")
    _require_no_alias(code, frame)

    parts = parts_of(code, split)
    features = only(
        _splits_of(code, frame, key, split, list(parts)), "one table takes the columns to the split"
    )
    labels = ""
    if step.labels:
        same = (
            table for table in parts if table.text in {step.labels.text} or _holds(code, table, step.labels)
        )
        labels = f", {parts[only(same, 'the same labels are split')][0]}"
        require(code.is_steady(step.labels, split.statement, [statement]), "the labels are unchanged")

    patch = Patch()
    lines = step.remove(patch)
    if step.variable:
        reads = (read for read in code.reads(step.variable) if read.statement not in step.statements)
        require(
            all(read.statement.order > split.statement.order for read in reads), "it is not needed sooner"
        )
        require(code.is_steady(step.variable, split.statement, step.statements), "it is the same step")
        worker = step.variable.name
    else:
        require(code.is_steady(step.worker.place, split.statement), "its settings are unchanged")
        worker = step.worker.new_name(code)
        lines.append(f"{worker} = {step.worker.place.text}")
    training, held_out = parts[features]
    lines.append(f"{training}{written} = {worker}.fit_transform({training}{given}{labels})")
    lines.append(f"{held_out}{written} = {worker}.transform({held_out}{given})")
    patch.insert_after(split.statement, lines)
    return patch.finish(ADVICE)


def _holds(code: Variables, table: Place, expression: Place) -> bool:
    values = (store.statement.assignment for store in (code.bindings(table) if table.name else ()))
    return {value[1].text if value else None for value in values} == {expression.text}


def _require_no_alias(code: Variables, frame: Place) -> None:
    """The columns are replaced in place, so any other name for the frame sees that too."""
    for value in code.values(frame):
        is_new = type(value.node) in (cst.Call, cst.Subscript) or value.member == "values"
        require(is_new and value.statement.scope is frame.statement.scope, "the frame is made here")
    later = (each for alias in code.aliases(frame) for each in code.variable(alias))
    require(
        all(each.statement.order < frame.statement.order for each in later), "no view of it is used later"
    )
    kept = (cst.Assign, cst.Element, cst.DictElement)
    reads = (each for each in code.variable(frame) if not each.is_target)
    aliases = (
        read for read in reads if type(read.parent.node) in kept and not read.parent.parent.receiving_call
    )
    require(not any(aliases), "the frame has one name")


def _splits_of(
    code: Variables, frame: Place, key: Place | None, split: Place, tables: list[Place]
) -> list[Place]:
    """The split tables that hold the columns. Every other use of the frame must be blind to their values."""
    found = []
    for read in code.reads(frame):
        access = read.access
        if read in tables:
            found.append(read)
        elif (
            is_bare_display(read)
            or (read.accessed in _LAYOUT and access and not access.is_target)
            or is_previewed(read)
        ):
            continue
        elif access is None or key is None:
            raise NoFix("every use of the frame is known")
        elif _keeps(code, access, code.strings(key)):
            if access in tables:
                found.append(access)
                continue
            name = require(assigned_name(access), "the selection has a name")
            require(name.statement.precedes(split.statement), "it is selected before the split")
            found += _splits_of(code, name, key, split, tables)
    if frame.is_target or found:
        stores = (each.statement for each in code.variable(frame) if each.is_target)
        between = (each for each in stores if frame.statement.order < each.order < split.statement.order)
        require(
            all(each.parent is split.statement.parent for each in between), "no branch replaces the frame"
        )
    return found


def _keeps(code: Variables, access: Place, columns: set[str]) -> bool:
    """Whether a selection takes all of the columns. Otherwise it takes none."""
    if access.member == "drop":
        by_axis = "axis" in access.keywords and access.keywords["axis"].text.strip("'\"") in ("1", "columns")
        dropped = access.argument(0, "labels") if by_axis else access.keywords.get("columns")
        require(
            code.strings(require(dropped, "columns are dropped")).isdisjoint(columns), "they are all kept"
        )
        require("inplace" not in access.keywords, "the frame is left as it is")
        return True
    key = require(access.key, "every use of the frame is known")
    chosen = code.strings(key)
    if chosen.isdisjoint(columns):
        return False
    is_frame = type(code.value(key).node) is cst.List and not access.is_target
    return require(is_frame and columns <= chosen, "the columns are only passed on")
