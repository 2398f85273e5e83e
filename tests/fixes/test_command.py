"""What --fix and --diff write, and what they leave alone."""

import codecs
import json
import stat

import pytest

from leaklint.findings import Edit
from leaklint.fixes import Fixer
from leaklint.fixes.patch import Fix
from leaklint.gate import mending
from tests.fixes.samples import FIXTURES, after, before

LEAKY, SOUND = before("holdout"), after("holdout")
TWO_LEAKS = before("refit_statistic") + "\n" + LEAKY


def test_nothing_is_written_without_fix(here):
    path = here.write("train.py", LEAKY)
    assert "1 fixable with --fix" in here.run().stdout
    assert here.run("--diff").exit_code == 1
    assert path.read_text() == LEAKY


def test_fix_says_what_it_changed_and_then_reports_the_rest(here):
    here.write("train.py", LEAKY)
    here.write("other.py", (FIXTURES / "refused" / "no_transform.py").read_text())
    result = here.run("--fix", "--format", "json")
    assert result.exit_code == 1
    assert "Fixed LK101 at train.py:" in result.stderr
    assert "Fixed 1 of 2 findings, in 1 file. Scores will change" in result.stderr
    assert [finding["path"] for finding in json.loads(result.stdout)["findings"]] == ["other.py"]


@pytest.mark.parametrize("name", ["train.py", "my models/train.py"])
@pytest.mark.parametrize("ending", ["\n", ""])
def test_git_applies_the_patch(here, name, ending):
    here.git("init")
    path = here.write(name, LEAKY.removesuffix("\n") + ending)
    here.write("fix.patch", here.run("--diff").stdout)
    here.git("apply", "fix.patch")
    assert path.read_text() == SOUND.removesuffix("\n") + ending


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + f"# größe\n{text}".encode(),
        lambda text: f"# coding: latin-1\n# größe\n{text}".encode("latin-1"),
    ],
    ids=["crlf", "bom", "latin-1"],
)
def test_encoding_and_line_ends_are_kept(here, save):
    path = here.root / "train.py"
    path.write_bytes(save(LEAKY))
    here.run("--fix")
    assert path.read_bytes() == save(SOUND)


def test_a_link_is_followed_and_the_mode_is_kept(here):
    target = here.write("store/real.py", LEAKY)
    target.chmod(0o750)
    link = here.root / "train.py"
    link.symlink_to(target)
    assert here.run("--fix", "train.py").exit_code == 0
    assert link.is_symlink()
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (SOUND, 0o750)


def test_a_file_that_changes_meanwhile_is_skipped(here, monkeypatch):
    path, rewritten = here.write("train.py", LEAKY), mending.rewritten

    def as_the_author_saves(*arguments):
        path.write_text(LEAKY + "print('new work')\n")
        return rewritten(*arguments)

    monkeypatch.setattr(mending, "rewritten", as_the_author_saves)
    result = here.run("--fix")
    assert result.exit_code == 2
    assert "train.py was not fixed: it changed" in result.stderr
    assert path.read_text() == LEAKY + "print('new work')\n"


@pytest.mark.parametrize(
    ("code", "objection"),
    [("scaler.fit_transform( X )", "LK101"), ("scaler.fit_transform(", "LK001"), ("X - X.mean()", "LK104")],
)
def test_a_rewrite_that_analysis_does_not_bear_out_is_dropped(here, monkeypatch, code, objection):
    monkeypatch.setattr(Fixer, "plan", lambda _, __, leak: Fix((Edit(leak.at.site.location, code),), "try"))
    path = here.write("train.py", LEAKY)
    result = here.run("--fix", "--no-cache")
    assert f"was not fixed: the rewritten code would have {objection}" in result.stderr
    assert "fixable" not in result.stdout
    assert (result.exit_code, path.read_text()) == (1, LEAKY)


def notebook(*sources):
    output = {"output_type": "stream", "name": "stdout", "text": ["0.5 é\n"]}
    code = {"cell_type": "code", "execution_count": 3, "metadata": {"tags": ["kept"]}, "outputs": [output]}
    cells = [{**code, "source": source.splitlines(keepends=True)} for source in sources]
    document = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    return json.dumps(document, indent=3, ensure_ascii=False)


def test_a_notebook_is_mended_across_cells_and_keeps_everything_else(here):
    start = "%matplotlib inline\n" + LEAKY.split("scaler = ")[0]
    split = "%%time\nX_train, X_test, y_train, y_test = train_test_split(X, y)"
    score = "!ls\nLogisticRegression().fit(X_train, y_train).score(X_test, y_test)"
    path = here.write(
        "a.ipynb", notebook(start, "sc = StandardScaler()\nX = sc.fit_transform(X)", split, score)
    )
    assert here.run("--fix").exit_code == 0
    refit = "\nX_train = sc.fit_transform(X_train)\nX_test = sc.transform(X_test)"
    assert path.read_text(encoding="utf-8") == notebook(start, "sc = StandardScaler()", split + refit, score)


def test_of_two_cells_with_the_same_text_only_the_leaky_one_changes(here):
    start, scale = LEAKY.split("scaler = ")[0], "X = StandardScaler().fit_transform(X)\npass"
    reload, score = 'X = df[["a", "b"]]', "cross_val_score(LogisticRegression(), X, y)"
    path = here.write("a.ipynb", notebook(start, scale, reload, scale, score))
    assert here.run("--fix").exit_code == 0
    sources = ["".join(cell["source"]) for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]]
    assert sources[1:4] == [scale, reload, "pass"]


def test_only_selected_findings_are_fixed(here):
    path = here.write("train.py", TWO_LEAKS)
    here.run("--fix", "--select", "LK105")
    assert path.read_text() == after("refit_statistic") + "\n" + LEAKY


def test_a_suppressed_finding_is_not_fixed(here):
    text = LEAKY.replace("# zero mean", "# leaklint: ignore[LK101]")
    path = here.write("train.py", text)
    assert here.run("--fix").exit_code == 0
    assert path.read_text() == text


def test_a_suppressed_finding_is_not_swept_up_by_the_fix_of_another(here):
    text = before("holdout_chain").replace(
        "fit_transform(X, y)", "fit_transform(X, y)  # leaklint: ignore[LK102]"
    )
    path = here.write("train.py", text)
    assert "would rewrite an LK102 that is suppressed" in here.run("--fix").stderr
    assert path.read_text() == text


def test_a_baselined_finding_is_not_fixed(here):
    here.write("train.py", LEAKY)
    here.run("--write-baseline", "known.json")
    path = here.write("train.py", TWO_LEAKS)
    assert here.run("--fix", "--baseline", "known.json").exit_code == 0
    assert path.read_text() == after("refit_statistic") + "\n" + LEAKY


def test_a_module_that_was_not_named_is_not_written(here):
    helper = here.write("scoring.py", before("holdout_target_encoding").split("\n\ndf = ")[0])
    here.write("train.py", "from scoring import evaluate\n\nprint(evaluate(X, y))\n")
    text = helper.read_text()
    assert "scoring.py is not among the files to check" in here.run("--fix", "train.py").stderr
    assert helper.read_text() == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fix", "--diff"], "only one of them"),
        (["--fix", "-"], "saved files"),
        (["--fix", "--write-baseline", "known.json"], "saved files"),
        (["--diff", "--format", "json"], "no report"),
    ],
)
def test_conflicting_flags_are_refused(here, arguments, message):
    assert message in here.refusal(*arguments)
