"""leaklint against the oracle. `python -m tests.oracle` does the same at length."""

from functools import partial
from tempfile import TemporaryDirectory

import pytest

from leaklint.rules import rules
from tests.oracle import steps
from tests.oracle.comparison import Survey, distinct_recipes
from tests.oracle.recipes import Recipe
from tests.oracle.truth import CODES

WRONG_ENTRY = """
[[tool.leaklint.model]]
names = ["sklearn.preprocessing.Normalizer"]
kind = "transformer"
learns = "rows"
"""


def test_leaklint_agrees_with_what_generated_programs_do():
    survey = Survey()
    first = next(survey.run(distinct_recipes(200, seed=0)), None)
    assert first is None, str(first)
    assert set(survey.leaks) == CODES | {"sound"}


def test_leaklint_agrees_with_what_programs_in_stages_do():
    survey = Survey()
    first = next(survey.run(distinct_recipes(40, seed=0, staged=True)), None)
    assert first is None, str(first)
    assert {"LK101", "LK104", "sound"} <= set(survey.leaks)


@pytest.mark.parametrize("code", ["LK101", "LK104", "LK202"])
def test_the_oracle_notices_a_rule_that_has_gone_silent(code, monkeypatch):
    monkeypatch.setattr(f"{rules()[code].module_name}.check", lambda *_: iter(()))
    first = next(Survey().run(distinct_recipes(200, seed=0)))
    assert first.disagreement[:2] == ("missed", code)
    assert len(first.recipe.steps) <= 1


def test_the_oracle_notices_a_false_alarm(tmp_path, monkeypatch):
    normalizer = next(step for step in steps.MATRIX_STEPS if step.estimator == "Normalizer()")
    recipes = [Recipe(steps.PRICES, (normalizer,), before=1)]
    assert list(Survey().run(recipes)) == []

    monkeypatch.setattr(
        "tests.oracle.comparison.TemporaryDirectory", partial(TemporaryDirectory, dir=tmp_path)
    )
    (tmp_path / "pyproject.toml").write_text(WRONG_ENTRY)
    assert [case.disagreement[:2] for case in Survey().run(recipes)] == [("false alarm", "LK101")]
