"""Each rewrite gives just the text in its fixture, and each unsafe program is left alone."""

import re
import subprocess
import sys

import pytest

from tests.fixes.samples import FIXTURES, PAIRS, REFUSED, RULES_WITH_FIXES, after, before


def fixed(here, text):
    path = here.write("train.py", text)
    here.run("--fix")
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", PAIRS)
def test_a_leak_is_rewritten_as_its_fixture_shows(here, name):
    path = here.write("train.py", before(name))
    assert {finding["fixable"] for finding in here.findings()} == {True}

    assert here.run("--fix").exit_code == 0
    assert path.read_text(encoding="utf-8") == after(name)
    assert here.run("--fix").stderr == "Nothing to fix.\n"


def test_every_rule_with_a_fix_has_a_fixture(here):
    findings = here.findings(*(str(FIXTURES / f"{name}.before.py") for name in PAIRS))
    assert {finding["code"] for finding in findings} == RULES_WITH_FIXES


@pytest.mark.parametrize("fixture", REFUSED, ids=lambda path: path.stem)
def test_no_fix_is_offered_unless_it_is_shown_to_be_sound(here, fixture):
    text = fixture.read_text(encoding="utf-8")
    here.write("train.py", text)
    findings = [finding for finding in here.findings() if finding["code"] in RULES_WITH_FIXES]
    assert findings
    assert all(finding["suggestion"] and not finding["fixable"] for finding in findings)
    assert fixed(here, text) == text


@pytest.mark.parametrize("name", ["holdout", "search", "fold_loop", "refit", "nested_score", "time_holdout"])
def test_the_suggestion_shows_the_code_that_the_fix_writes(here, name):
    here.write("train.py", before(name))
    _, *code = here.findings()[0]["suggestion"].split("\n")
    written = {line.strip() for line in after(name).split("\n")}
    assert {line.strip() for line in code} <= written | {"..."}
    assert any(line.strip() not in before(name) for line in code)


@pytest.mark.parametrize("name", ["holdout", "fold_loop", "search", "slices", "time_holdout", "nested_score"])
def test_a_rewrite_inside_a_function_keeps_its_tabs(here, name):
    def in_function(text):
        imports, body = text.split("\n\n", 1)
        return f"{imports}\n\ndef main():\n" + re.sub(r"(?m)^(?=.)", "\t", body.replace("    ", "\t"))

    assert fixed(here, in_function(before(name))) == in_function(after(name))


def test_a_suggestion_marks_the_gap_between_distant_edits(here):
    here.write("train.py", before("rows_gaps"))
    lines = here.findings()[0]["suggestion"].split("\n")
    assert lines[-3] == "..." and not any(line.startswith(" ") for line in lines)


def test_a_file_with_no_finding_loads_no_rewrite(here):
    path = here.write("train.py", after("holdout"))
    script = f"import sys, leaklint; assert not leaklint.check({str(path)!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert (
        "leaklint.analysis" in loaded and "leaklint.fixes" not in loaded and "leaklint.tracing" not in loaded
    )


def test_a_new_name_does_not_take_one_of_the_author_s(here):
    text = fixed(here, before("refit") + 'scaler = "mine"\n')
    assert "X_test = standard_scaler.transform(X_test)" in text


def test_a_helper_is_mended_for_all_its_callers(here):
    helper, _ = before("holdout_target_encoding").split('\n\ndf = pd.read_csv("houses.csv")')
    path = here.write("scoring.py", helper)
    for name in ("first", "second"):
        caller = f'import pandas as pd\nfrom scoring import evaluate\n\ndf = pd.read_csv("{name}.csv")\n'
        here.write(f"{name}.py", caller + 'print(evaluate(df[["a", "city"]], df["price"]))\n')

    assert here.run("--fix").exit_code == 0
    assert after("holdout_target_encoding").startswith(path.read_text())
    assert path.read_text() != helper


def test_nothing_is_moved_in_a_file_that_cannot_be_read_whole(here):
    text = f"# %%\n{before('holdout')}# %%\nplot(X_scaled\n"
    assert fixed(here, text) == text
    assert "train.py LK101" in here.found()
