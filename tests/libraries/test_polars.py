"""Polars gets the answers that pandas does, and those agree with what happens when the code is run."""

import ast
import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import leaklint

from .polars_twins import in_polars

FIXTURES = Path(__file__).parents[2] / "fixtures"
TWINS = {path: in_polars(path.read_text()) for path in sorted(FIXTURES.glob("rules/lk[1-4]*.py"))}


def outcomes(source):
    """The findings and verdicts in each function."""
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]

    def function_at(place):
        return next((f.name for f in functions if f.lineno <= place.line <= f.end_lineno), "")

    audit = leaklint.audit_source(source)
    found = Counter((function_at(finding.location), finding.code) for finding in audit.findings)
    return found, {
        (e.assumes_uncalled.rpartition(":")[2], e.verdict) for e in audit.evaluations if e.assumes_uncalled
    }


@pytest.mark.parametrize("path", [path for path in TWINS if TWINS[path][1]], ids=lambda path: path.stem)
def test_a_polars_twin_gets_the_same_findings_and_verdicts(path):
    assert outcomes(TWINS[path][0]) == outcomes(ast.unparse(ast.parse(path.read_text())))


def test_the_twins_are_many():
    assert sum(len(rewritten) for _, rewritten in TWINS.values()) >= 120


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("polars_target_mean", "leaking"),
        ("polars_target_mean_sound", "verified"),
        ("polars_centred_window", "leaking"),
        ("polars_centred_window_sound", "verified"),
    ],
)
def test_only_a_leaking_program_predicts_pure_noise(name, verdict, tmp_path, monkeypatch):
    path, random, rows = FIXTURES / "libraries" / f"{name}.py", np.random.default_rng(0), 4000
    noise = {
        "date": np.arange(rows),
        "shop": random.integers(0, rows // 2, rows),
        "sold": random.normal(size=rows),
    }
    pl.DataFrame(noise).write_csv(tmp_path / "sales.csv")
    monkeypatch.chdir(tmp_path)
    explained_variance = runpy.run_path(str(path))["r2"]
    assert {e.verdict for e in leaklint.audit(path, cache=False).evaluations} == {verdict}
    assert explained_variance > 0.25 if verdict == "leaking" else explained_variance < 0.02
