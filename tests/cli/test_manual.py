import re

import pytest

import leaklint
from leaklint.cli import manual
from leaklint.rules import rules
from tests.user import CHECKOUT


def test_the_rule_reference_is_current():
    stored = (CHECKOUT / "docs/rules.md").read_text("utf-8")
    assert stored == manual.reference(), "run: python -m leaklint.cli.manual > docs/rules.md"


def test_every_rule_is_listed_and_only_advice_and_strictness_are_off(here):
    lines = here.run("--list-rules").stdout.splitlines()
    modules = sorted(f"leaklint.rules.{file.stem}" for file in (CHECKOUT / "rules").glob("lk*.py"))
    assert [rule.module_name for rule in rules().values()] == modules
    for line, rule in zip(lines, rules().values(), strict=True):
        assert line.split()[:3] == [rule.code, rule.name, rule.severity]
        assert line.endswith("(off by default)") == (rule.severity == "advice" or rule.code == "LK002")


@pytest.mark.parametrize("rule", rules().values(), ids=rules())
def test_explain_prints_a_whole_manual(here, rule):
    page = here.run("--explain", rule.code.lower()).stdout
    assert page == here.run("--explain", rule.name).stdout
    headings = [line for line in page.splitlines() if line.startswith("## ")]
    assert headings[:4] == ["## Why it matters", "## Leaky", "## Sound", "## Not reported"]


@pytest.mark.parametrize("rule", rules().values(), ids=rules())
def test_the_examples_are_as_leaky_and_as_sound_as_they_claim(here, rule):
    section = manual.reference().partition(f"\n## {rule.code} ")[2]
    leaky, sound = re.findall(r"(?s)```python\n(.*?)```", section)[:2]
    assert rule.code in [finding.code for finding in leaklint.check_source(leaky, extend_select=rule.code)]
    assert leaklint.check_source(sound, extend_select=rule.code) == []
