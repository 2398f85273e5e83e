"""Findings do not depend on how a program is spelt."""

import ast
import re
from functools import cache

import pytest

import leaklint
from tests.oracle.program import Program
from tests.oracle.variants import FIXTURES, SCRIPTS, VARIANTS, with_swapped_arms
from tests.test_fixtures import KINDS

WITH_BRANCHES = [
    path
    for path in sorted(FIXTURES.rglob("*.py"))
    if path.parent.name in KINDS and re.search(r"\bif\b", path.read_text(encoding="utf-8"))
]


def findings(program):
    """Each code, with the shape of the statement that it is placed in."""
    [(name, text)] = program.files.items()
    found = leaklint.check_source(text, name, select="LK")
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
    return findings(Program.script(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: variant.__name__)
@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.relative_to(FIXTURES).as_posix())
def test_a_variant_gives_the_same_findings(path, variant):
    program = variant(ast.parse(path.read_text(encoding="utf-8")))
    assert findings(program) == original_findings(path), str(program)


@pytest.mark.parametrize("path", WITH_BRANCHES, ids=lambda path: path.relative_to(FIXTURES).as_posix())
def test_the_order_of_the_arms_changes_no_finding_and_no_verdict(path):
    text = path.read_text(encoding="utf-8")
    plain, swapped = Program.script(ast.unparse(ast.parse(text))), with_swapped_arms(ast.parse(text))
    assert outcome(swapped) == outcome(plain), str(swapped)


def outcome(program):
    [(name, text)] = program.files.items()
    audit = leaklint.audit_source(text, name)
    found = sorted((f.code, shape(program, f.statement)) for f in audit.findings)
    return found, {evaluation.verdict for evaluation in audit.evaluations}


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: variant.__name__)
def test_each_variant_rewrites_a_leaky_script(variant):
    path = FIXTURES / "examples" / "scaler_before_split.py"
    tree = ast.parse(path.read_text(encoding="utf-8"))
    unchanged = Program.script(ast.unparse(tree))
    assert variant(tree) != unchanged
    assert "LK101" in dict(original_findings(path))
