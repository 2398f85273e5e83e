import json
import tomllib

import click
import pytest

from leaklint import __version__
from leaklint.findings import Verdict
from leaklint.reports import FINDINGS_ONLY, Report, render
from leaklint.reports.text import closing_line

from .samples import audited, evaluation, finding, note

AUDITS = ["full", "concise", "markdown"]


@pytest.fixture
def report(tmp_path):
    return audited(tmp_path)


@pytest.mark.parametrize("format", AUDITS)
def test_a_typical_audit(format, report, snapshot):
    snapshot(f"audit-{format}.txt", render(format, report).replace(__version__, "VERSION"))


@pytest.mark.parametrize("format", AUDITS)
def test_without_the_flag_evaluations_are_only_counted(format, report):
    *body, closing = render(format, report._replace(audit=False)).splitlines()
    assert body == render(format, Report(report.findings, 5, report.cwd)).splitlines()[:-1]
    assert closing == (
        "Checked 5 files: 1 finding, 1 suppressed. "
        "1 evaluation verified, 1 leaking, 2 unverified (see --audit)."
    )


@pytest.mark.parametrize("format", ["json", *FINDINGS_ONLY])
def test_the_flag_changes_no_format_for_machines(format, report):
    assert render(format, report) == render(format, report._replace(audit=False))


@pytest.mark.parametrize(
    ("verified", "leaking", "unverified", "tally"),
    [
        (5, 0, 2, "5 evaluations verified, 2 unverified (see --audit)."),
        (1, 0, 0, "1 evaluation verified."),
        (0, 0, 2, "2 evaluations unverified (see --audit)."),
        (0, 1, 0, "1 evaluation leaking (see --audit)."),
    ],
)
def test_the_closing_line(verified, leaking, unverified, tally, report):
    sound, leaky, lost, _ = report.evaluations
    evaluations = [lost] * unverified + [leaky] * leaking + [sound] * verified
    line = closing_line(Report([], 12, report.cwd, evaluations=evaluations))
    assert line == f"Checked 12 files: no findings. {tally}"


@pytest.mark.parametrize("format", ["full", "markdown"])
def test_an_audit_of_nothing_says_so(format, tmp_path):
    assert "No evaluation" in render(format, Report([], 1, tmp_path, audit=True))


@pytest.mark.parametrize("format", ["full", "concise"])
def test_colour_changes_nothing_else(format, report):
    coloured = render(format, report._replace(colour=True))
    assert f"\x1b[32m\x1b[1m{Verdict.VERIFIED}" in coloured
    assert click.unstyle(coloured) == render(format, report)


def test_a_table_entry_can_be_pasted_from_the_terminal(report):
    pasted = render("full", report).partition("describe it in pyproject.toml:\n")[2].partition("\n\n")[0]
    assert tomllib.loads(pasted) == {"tool": {"leaklint": {"model": [{"names": ["acme.whiten"]}]}}}


def test_json(report):
    sound, leaky, lost, _ = json.loads(render("json", report))["evaluations"]
    script = {"path": "train.py", "cell": None}
    assert lost == {
        **script,
        "line": 7,
        "column": 7,
        "verdict": "unverified",
        "model": "model",
        "training_rows": "X_train",
        "judged_rows": "the folds of `X`",
        "assumptions": [],
        "gaps": [
            {
                **script,
                "line": 2,
                "column": 5,
                "reason": "unknown-call",
                "message": "`acme.whiten` is not understood, and could learn from `X`",
                "remedy": report.evaluations[2].gaps[0].remedy,
            }
        ],
        "provenance": [
            {**script, "line": 3, "column": 36, "message": "holds out `X_test` from `X_train`"},
            {**script, "line": 6, "column": 1, "message": "fits `model` on `X_train`"},
        ],
        "leaks": [],
    }
    assert sound["assumptions"] == ["`churn.csv` repeats no row"]
    assert leaky["leaks"][2] == {"code": "LK101", "path": "sales.ipynb", "cell": 2, "line": 2, "column": 5}


def test_a_finding_stands_for_the_leaks_that_were_merged_into_it(tmp_path):
    text = "X = select(scale(X)) + choose(X)"
    whole, first, scaled, second = (
        note(tmp_path / "a.py", text, part) for part in (text, "select", "scale", "choose")
    )
    found = finding(first, code="LK102", statement=whole.location, message="picks columns")
    leaks = (("LK102", first.location), ("LK101", scaled.location), ("LK102", second.location))
    leaking = evaluation(Verdict.LEAKING, whole, leaks=leaks)
    lines = render("full", Report([found], 1, tmp_path, evaluations=[leaking], audit=True)).splitlines()
    assert [line for line in lines if "= leak" in line] == ["  = leak: line 1: LK102 picks columns"]
