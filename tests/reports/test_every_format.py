import subprocess
import sys

import pytest

from leaklint import __version__
from leaklint.reports import FORMATS, Report, render

from .samples import saying

pytestmark = pytest.mark.usefixtures("short_manuals")


@pytest.mark.parametrize("format", FORMATS)
def test_typical_findings(format, report, snapshot):
    snapshot(f"{format}.txt", render(format, report).replace(f'"{__version__}"', '"VERSION"'))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "control",
    ["\x1b[2J", "\x9b2J", "\r", "\x07", "\0", "\u202e", "\u2066", "\u2028", "\udcff", "##[", "##vso["],
)
def test_controls_never_reach_the_output(format, control, tmp_path):
    output = render(format, saying(f"a{control}b", tmp_path, audit=True))
    assert control not in output
    assert output.encode("utf-8")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("text", ["::stop-commands::x", "  ::stop-commands::x", "a\n::stop-commands::x"])
def test_no_line_starts_with_the_authors_workflow_command(format, text, tmp_path):
    output = render(format, saying(text, tmp_path, audit=True))
    assert "stop-commands" in output
    assert not any(line.lstrip().startswith("::stop") for line in output.splitlines())


@pytest.mark.parametrize("format", ["json", "sarif", "github", "gitlab", "markdown"])
def test_only_terminal_formats_take_colour(format, report):
    assert render(format, report._replace(colour=True)) == render(format, report)


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("full", "Checked 1 file: no findings.\n"),
        ("concise", "Checked 1 file: no findings.\n"),
        ("markdown", "## leaklint\n\nChecked 1 file: no findings.\n"),
        ("json", '{\n  "version": 1,\n  "files_checked": 1,\n  "findings": [],\n  "evaluations": []\n}\n'),
        ("github", ""),
        ("gitlab", "[]\n"),
    ],
)
def test_a_clean_run(format, expected, tmp_path):
    assert render(format, Report([], 1, tmp_path)) == expected


def test_an_unknown_format_lists_the_known_ones(report):
    with pytest.raises(ValueError, match="choose from full, concise"):
        render("text", report)


def test_the_default_format_imports_nothing_that_it_does_not_use():
    program = (
        "import pathlib, sys; from leaklint.reports import Report, render;"
        "render('full', Report([], 0, pathlib.Path.cwd())); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "leaklint.reports.full" in loaded
    assert not loaded & {"leaklint.reports.sarif", "wcwidth", "libcst", "networkx"}
