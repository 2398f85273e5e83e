"""Findings do not depend on how a program is spelt."""

import ast
from functools import cache

import pytest

import leaklint
from tests.oracle.program import Program
from tests.oracle.variants import FIXTURES, SCRIPTS, VARIANTS


def findings(program, folder):
    """Each code, with the shape of the statement that it is placed in."""
    [(name, text)] = program.files.items()
    found = leaklint.check_source(text, folder / name, select="LK")
    return sorted((f.code, shape(program, f.statement)) for f in found)


def shape(program, location):
    """A statement's constants and keywords, which tell it from others and which no variant changes."""
    if (text := program.cells.get((location.path.name, location.cell))) is None:
        return [location.path.name, str(location.line)]
    statements = (node for node in ast.walk(parsed(text)) if isinstance(node, ast.stmt))
    statement = next(node for node in statements if node.lineno == location.line)
    parts = (node for node in ast.walk(statement) if isinstance(node, ast.Constant | ast.keyword))
    return sorted(repr(node.value if isinstance(node, ast.Constant) else node.arg) for node in parts)


parsed = cache(ast.parse)


@cache
def original_findings(path):
    return findings(Program.script(path.read_text(encoding="utf-8")), path.parent)


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: variant.__name__)
@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.relative_to(FIXTURES).as_posix())
def test_a_variant_gives_the_same_findings(path, variant):
    program = variant(ast.parse(path.read_text(encoding="utf-8")))
    assert findings(program, path.parent) == original_findings(path), str(program)


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: variant.__name__)
def test_each_variant_rewrites_a_leaky_script(variant):
    path = FIXTURES / "examples" / "scaler_before_split.py"
    tree = ast.parse(path.read_text(encoding="utf-8"))
    unchanged = Program.script(ast.unparse(tree))
    assert variant(tree) != unchanged
    assert "LK101" in dict(original_findings(path))
