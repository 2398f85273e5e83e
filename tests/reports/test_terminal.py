from functools import partial

import click
import pytest

from leaklint.reports import Report, render, statistics
from leaklint.reports.text import closing_line, printable

from .samples import finding, note

TALL = "X = fit(\n" + "".join(f"    column_{number},\n" for number in range(12)) + ")"
LONG = f"X = [{'1, ' * 5000}scaler.fit(X), {'2, ' * 5000}split({'3, ' * 5000}X)]"
LAYOUTS = {
    "tabs": ("\t\tX =\tfit(X,\ty)", "fit(X,\ty)"),
    "wide": ("数据 = '🙂 e\u0301'; 结果 = fit(数据)", "fit(数据)"),
    "escapes": ("print('\x1b[2J\u202e\x0c'); fit(X)", "fit(X)"),
    "long-line": (LONG, "scaler.fit(X)", f"split({'3, ' * 5000}X)"),
    "one-line": ("score(split(fit(X)))", "fit(X)", "split(fit(X))", "score"),
    "tall-span": (TALL, TALL.removeprefix("X = ")),
    "nested-spans": ("score(\n    fit(X),\n\n    y)", "fit(X)", "score(\n    fit(X),\n\n    y)"),
    "cause-below": ("split(X)" + "\n" * 99 + "fit(X)\nscore(X)", "fit(X)", "split(X)", "score(X)"),
    "empty-span": ("fit(X)", ""),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, tmp_path, snapshot):
    text, *spans = LAYOUTS[layout]
    trace = [note(tmp_path / "a.py", text, span, f"step {number}") for number, span in enumerate(spans, 1)]
    snapshot(f"full-{layout}.txt", render("full", Report([finding(*trace)], 1, tmp_path)))


def test_a_file_that_could_not_be_read_has_no_excerpt(tmp_path):
    unread = finding(note(tmp_path / "a.py", "", ""), trace=(), message="cannot be read", suggestion="")
    assert render("full", Report([unread], 1, tmp_path)).splitlines()[:3] == [
        "warning[LK101]: cannot be read",
        " --> a.py:1:1",
        "  = see: leaklint --explain LK101",
    ]


@pytest.mark.parametrize("show", [partial(render, "full"), partial(render, "concise"), statistics.render])
def test_colour_changes_nothing_else(show, report):
    coloured = show(report._replace(colour=True))
    assert "\x1b[31m" in coloured
    assert "\x1b[33m" in coloured
    assert click.unstyle(coloured) == show(report)


def test_paths_outside_the_working_directory(report):
    assert render("concise", report._replace(cwd=report.cwd / "lib")).startswith("../broken.py:2:5: LK001")


def test_statistics(report, snapshot):
    snapshot("statistics.txt", statistics.render(report._replace(findings=report.findings * 5)))


def test_statistics_of_a_clean_run(tmp_path):
    assert statistics.render(Report([], 2, tmp_path)) == "Checked 2 files: no findings.\n"


def test_an_internal_error_does_not_read_as_clean(tmp_path):
    report = Report([], 2, tmp_path, errors=[(tmp_path / "a.py", "KeyError")])
    assert closing_line(report) == "Checked 2 files: no findings. The run is incomplete: 1 internal error."


@pytest.mark.parametrize("text", ["naïve 数据", "👩\u200d🔬", "می\u200cشود", "a\u3000b", "df[0]  # [1]"])
def test_ordinary_text_is_left_alone(text):
    assert printable(text) == text


def test_controls_are_shown_as_python_escapes():
    assert printable("\x1b\n\u202e\udcff##[x]") == r"\x1b\n\u202e\udcff##\x5bx]"
