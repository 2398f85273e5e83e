"""A step before `table[:n]` and `table[n:]`: fit on the first rows, and transform them all."""

import re

import libcst as cst

from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.places import Place
from leaklint.fixes.refusal import require
from leaklint.fixes.steps import Application
from leaklint.fixes.variables import Variables

_ARITHMETIC = frozenset({"int", "len", "round", "ceil", "floor"})


def plan(code: Variables, step: Application, training: Place) -> Fix:
    output, statement = step.outputs[0], step.fit.statement
    table = require(training.owner if type(training.node) is cst.Subscript else None, "rows are sliced")
    require(
        not step.labels and table.name and code.bindings(table) == [output], "the result is sliced as it is"
    )
    require(code.is_steady(output, training.statement, [output.statement]), "its rows stay in order")
    require(
        isinstance(step.given.node, cst.Name | cst.Attribute | cst.Subscript | cst.Call), "it can be sliced"
    )
    # A sparse matrix has no `len`, and a list no `shape`.
    require(code.container(step.given), "the raw data is known to be an array or a frame")
    rows = training.node.slice[0].slice  # type: ignore[attr-defined]
    require(type(rows) is cst.Slice and rows.upper and not rows.step, "the training rows end somewhere")
    require(rows.lower is None or training.at(rows.lower).text == "0", "the training rows come first")
    step.worker.require_any_width(code)
    bound = training.at(rows.upper)

    patch, lines = Patch(), []
    if bound.name:
        value = code.value(bound)
        if not value.statement.dominates(statement):
            lines = _moved_up(code, patch, step, value, bound.name)
    else:
        require(type(bound.node) is cst.Integer, "the boundary is a number or a variable")
    data = step.given.text
    part = f"{data}[:{bound.text}]{step.data.text.removeprefix(data)}"
    if step.fit.member == "fit":
        patch.replace(step.data, part)
    elif step.variable:
        lines.append(f"{step.variable.name}.fit({part})")
        patch.replace(step.fit, f"{step.variable.name}.transform({data})")
    else:
        patch.replace(step.fit, f"{step.worker.place.text}.fit({part}).transform({data})")
    if lines:
        patch.insert_before(statement, lines)
    return patch.finish("fit on the training rows alone")


def _moved_up(code: Variables, patch: Patch, step: Application, value: Place, name: str) -> list[str]:
    """The statement that works out the boundary, rewritten to run before the fit."""
    start, end = step.fit.statement, value.statement
    require(start.precedes(end), "the boundary is set in the same block")
    output = step.outputs[0].name
    size = rf"\blen\({output}\)|\b{output}\.shape\[0\]"
    rest = re.sub(size, "1", value.text)
    require(set(re.findall(r"(\w+)\(", rest)) <= _ARITHMETIC, "the boundary is plain arithmetic")
    require(not re.search(rf"\b{output}\b", rest), "it needs only the number of rows")
    for used in value.names:
        earlier = (each for each in code.variable(used) if start.order <= each.statement.order < end.order)
        require(used.name == output or not any(map(code.changes, earlier)), "it is known before the fit")
    mentions = (each.statement for each in code.mentions(name))
    require(not any(start.order <= each.order < end.order for each in mentions), "its name is free by then")
    text = (
        value.text
        if output == step.given.name
        else re.sub(size, lambda _: f"len({step.given.text})", value.text)
    )
    return [*patch.remove(end), f"{name} = {text}"]
