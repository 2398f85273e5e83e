"""`frame[columns] = step.fit_transform(frame[columns])` before `train_test_split`."""

import libcst as cst

from leaklint.fixes.chains import is_bare_display
from leaklint.fixes.holdouts import ADVICE, parts_of
from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.places import Place
from leaklint.fixes.refusal import only, require
from leaklint.fixes.steps import Application
from leaklint.fixes.validations import assigned_name
from leaklint.fixes.variables import Variables

_LAYOUT = ("shape", "columns", "index")
_PREVIEWS = ("head", "tail", "info")


def plan(code: Variables, step: Application, split: Place) -> Fix:
    target, statement = step.outputs[0], step.fit.statement
    frame = require(target.owner, "columns are assigned")
    key, given = require(target.key, "columns are named"), require(step.data.key, "columns are named")
    require(frame.name and step.data.owner and step.data.owner.name == frame.name, "they stay in their frame")
    require(given.text in (key.text, f"[{key.text}]"), "the same columns are replaced")
    require(
        step.value == step.fit and statement.precedes(split.statement), "one statement, in the same block"
    )
    require(code.is_steady(key, split.statement), "the list of columns is unchanged")
    require(frame.name not in (name.name for name in key.names), "the columns do not depend on the frame")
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
    lines = patch.remove(statement)
    if step.variable:
        early = (read for read in code.reads(step.variable) if read.statement.order <= split.statement.order)
        require(not any(early) and code.is_steady(step.variable, split.statement), "it is not needed sooner")
        worker = step.variable.name
    else:
        require(code.is_steady(step.worker.place, split.statement), "its settings are unchanged")
        worker = step.worker.new_name(code)
        lines.append(f"{worker} = {step.worker.place.text}")
    training, held_out = parts[features]
    lines.append(f"{training}[{key.text}] = {worker}.fit_transform({training}[{given.text}]{labels})")
    lines.append(f"{held_out}[{key.text}] = {worker}.transform({held_out}[{given.text}])")
    patch.insert_after(split.statement, lines)
    return patch.finish(ADVICE)


def _holds(code: Variables, table: Place, expression: Place) -> bool:
    values = (store.statement.assignment for store in (code.bindings(table) if table.name else ()))
    return {value[1].text if value else None for value in values} == {expression.text}


def _require_no_alias(code: Variables, frame: Place) -> None:
    """The columns are replaced in place, so any other name for the frame sees that too."""
    for value in code.values(frame):
        require(type(value.node) in (cst.Call, cst.Subscript), "the frame is made here")
        require(value.statement.scope is frame.statement.scope, "the frame is made here")
    kept = (cst.Assign, cst.Element, cst.DictElement)
    reads = (each for each in code.variable(frame) if not each.is_target)
    aliases = (
        read for read in reads if type(read.parent.node) in kept and not read.parent.parent.receiving_call
    )
    require(not any(aliases), "the frame has one name")


def _splits_of(code: Variables, frame: Place, key: Place, split: Place, tables: list[Place]) -> list[Place]:
    """The split tables that hold the columns. Every other use of the frame must be blind to their values."""
    found = []
    for read in code.reads(frame):
        access = read.access
        if read in tables:
            found.append(read)
        elif (
            is_bare_display(read)
            or (read.accessed in _LAYOUT and access and not access.is_target)
            or (access and access.member in _PREVIEWS and is_bare_display(access))
        ):
            continue
        elif _keeps(code, require(access, "every use of the frame is known"), code.strings(key)):
            assert access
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
