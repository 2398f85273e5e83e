import dataclasses
import json
from pathlib import Path

import libcst as cst

from leaklint.sources.reading import from_cells, from_text
from leaklint.syntax import parse

INPUTS = Path(__file__).parents[2] / "fixtures" / "inputs"
SCRIPT = Path("/project/train.py")
NOTEBOOK = Path("/project/train.ipynb")


def cell(text):
    return parse(from_cells([text], NOTEBOOK))


def script(text):
    return parse(from_text(text, SCRIPT))


def notebook(*sources, metadata=None):
    cells = [{"cell_type": "code", "source": source} for source in sources]
    return {"cells": cells, "metadata": metadata or {}, "nbformat": 4}


def notebook_bytes(*sources, **layout):
    return json.dumps(notebook(*sources), **layout).encode()


def children(node):
    """`node.children` builds the node again, which LibCST refuses for some valid layouts."""
    values = (getattr(node, field.name) for field in dataclasses.fields(node))
    parts = (part for value in values for part in (value if isinstance(value, tuple | list) else [value]))
    return [part for part in parts if isinstance(part, cst.CSTNode)]


def nodes(program):
    """Every node, in running order, with its block and the statement round it."""
    for block in program.blocks:
        pending = [(statement, statement) for statement in reversed(block.body)]
        while pending:
            node, statement = pending.pop()
            if isinstance(node, cst.BaseStatement):
                statement = node
            yield block, node, statement
            pending += [(child, statement) for child in reversed(children(node))]


def calls(program, name="fit"):
    """Where each call of a function or method is."""
    return [
        block.locate(node, statement)
        for block, node, statement in nodes(program)
        if isinstance(node, cst.Call) and getattr(node.func, "attr", node.func).deep_equals(cst.Name(name))
    ]


def places(program):
    assert not program.problems
    return [(location.line, location.column) for location in calls(program)]
