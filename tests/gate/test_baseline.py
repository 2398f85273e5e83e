import json
import os
import shutil
from textwrap import indent

import pytest

import leaklint
from tests.programs import (
    CLEAN,
    IMPORTS,
    LOAD,
    RESAMPLED,
    SCALE,
    SCALED,
    SCORE,
    SPLIT,
    experiment,
    notebook,
    program,
)
from tests.user import CHECKOUT

WRITE, USE = ("--write-baseline", "known.json"), ("--baseline", "known.json")
STEP = "X = StandardScaler(copy=.5 < 1E3).fit_transform(X[['age', u'it\\'s #1']])"


def recorded(here):
    return [
        f"{r['path']} {r['code']}" for r in json.loads((here.root / "known.json").read_text())["findings"]
    ]


def test_only_new_findings_fail(here):
    here.write("a.py", SCALED)
    written = here.run(*WRITE)
    assert (written.exit_code, written.stderr) == (0, "Recorded 1 finding in known.json.\n")
    passed = here.run(*USE)
    assert passed.exit_code == 0
    assert passed.stderr.startswith("The baseline hides 1 finding;")
    here.write("b.py", SCALED)
    assert here.run(*USE).exit_code == 1
    assert here.found(*USE) == ["b.py LK101"]


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("\n\n# moved\n" + program(STEP), True),
        (program(STEP).replace("\n", "\r\n"), True),
        (IMPORTS + "def main():\n" + indent(experiment(STEP), "    ") + "main()\n", True),
        (program(f"pass; {STEP}"), True),
        (
            program(
                "X = (\n    StandardScaler(copy=0.5 < 1e3)  # why\n    .fit_transform(\n"
                '        X[\n            [\n"age",\n"it\'s "\n"#1",\n]\n],\n    )\n)'
            ),
            True,
        ),
        (program(STEP.replace("age", "income")), False),
        (program(STEP.replace(".5", ".6")), False),
    ],
    ids=["moved", "crlf", "indented", "semicolon", "formatted", "other column", "other number"],
)
def test_layout_does_not_count_but_code_does(here, text, accepted):
    here.write("a.py", program(STEP))
    here.run(*WRITE)
    here.write("a.py", text)
    assert here.found() == ["a.py LK101"]
    assert here.found(*USE) == ([] if accepted else ["a.py LK101"])


def test_inserted_cells_do_not_count(here):
    here.write("a.ipynb", notebook(IMPORTS, LOAD, SCALE, SPLIT, SCORE))
    here.run(*WRITE)
    here.write("a.ipynb", notebook("1", IMPORTS, LOAD, "2", f"df.head()\n{SCALE}", SPLIT + SCORE))
    assert (here.found(), here.found(*USE)) == (["a.ipynb LK101"], [])


def test_copies_are_counted(here):
    here.write("a.py", SCALED + experiment(SCALE))
    here.run(*WRITE)
    assert here.found(*USE) == []
    here.write("a.py", SCALED + experiment(SCALE) * 2)
    assert [finding["line"] for finding in here.findings(*USE)] == [18]


def test_of_two_copies_the_new_one_is_reported(here):
    old, new = (f"def {name}():\n{indent(experiment(SCALE), '    ')}{name}()\n" for name in ("old", "new"))
    here.write("a.py", IMPORTS + old)
    here.run(*WRITE)
    here.write("a.py", IMPORTS + new + old)
    assert [finding["line"] for finding in here.findings(*USE)] == [9]


def test_a_stored_version_1_file_is_still_read_and_written(here):
    shutil.copytree(CHECKOUT / "fixtures/baseline", here.root, dirs_exist_ok=True)
    assert here.found() == ["churn.ipynb LK201", "train.py LK101", "train.py LK101"]
    assert here.found("--baseline", "version-1.json") == []
    here.run(*WRITE)
    # `context` follows the trace, which may improve without making a finding new.
    stored, written = (
        [line.partition('"context"')[0] for line in (here.root / name).read_text().splitlines()]
        for name in ("version-1.json", "known.json")
    )
    assert written == stored


def test_the_setting_works_from_any_folder(here, monkeypatch):
    here.configure('baseline = "known.json"')
    here.write("src/a.py", SCALED)
    assert here.run(*WRITE).exit_code == 0
    for folder in (here.root / "src", here.root.parent):
        monkeypatch.chdir(folder)
        assert here.found(str(here.root)) == []


def test_writing_for_some_files_or_rules_keeps_the_others(here):
    for name in ("mended.py", "other.py", "removed.py"):
        here.write(name, SCALED)
    here.run(*WRITE)
    here.write("mended.py", CLEAN)
    here.write("added.py", RESAMPLED)
    (here.root / "removed.py").unlink()
    here.run(*WRITE, "mended.py", "added.py")
    assert recorded(here) == ["added.py LK201", "other.py LK101"]
    here.run(*WRITE, "--select", "LK101")
    assert recorded(here) == ["added.py LK201", "other.py LK101"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("{,}", "not valid JSON"),
        ("[]", "not a leaklint baseline"),
        ('{"version": 1, "findings": [{"path": "a.py"}]}', "finding 1 must have just these strings"),
        ('{"version": "1", "findings": []}', 'needs "version": 1'),
        ('{"version": 1, "findings": [\n<<<<<<< HEAD\n', "merge conflict markers on line 2"),
        ('{"version": 2, "findings": []}', "upgrade leaklint"),
    ],
)
def test_anything_else_is_neither_read_nor_replaced(here, text, advice):
    here.write("a.py", CLEAN)
    path = here.write("known.json", text)
    assert advice in here.refusal(*USE)
    assert advice in here.refusal(*WRITE)
    assert path.read_text() == text


def test_an_empty_name_sets_the_configured_baseline_aside(here):
    here.write("a.py", SCALED)
    here.run(*WRITE)
    here.configure('baseline = "known.json"')
    assert '--baseline=""' in here.run().stderr
    assert (here.found(), here.found("--baseline=")) == ([], ["a.py LK101"])
    assert [finding.code for finding in leaklint.check(baseline="")] == ["LK101"]
    assert "Fixed 1 of 1 finding" in here.run("--baseline=", "--fix").stderr


def test_a_missing_baseline_is_refused(here):
    here.write("a.py", CLEAN)
    assert "create it with --write-baseline" in here.refusal(*USE)


def test_a_failed_write_leaves_the_old_file(here, monkeypatch):
    def disk_full(_descriptor):
        raise OSError(28, "No space left on device")

    here.write("a.py", SCALED)
    here.run(*WRITE)
    here.write("b.py", SCALED)
    monkeypatch.setattr(os, "fsync", disk_full)
    assert "cannot write known.json: No space left" in here.refusal(*WRITE)
    assert recorded(here) == ["a.py LK101"]
    assert sorted(path.name for path in here.root.iterdir()) == ["a.py", "b.py", "known.json"]


def test_writing_keeps_a_link_and_the_mode(here):
    here.write("a.py", SCALED)
    target = here.write("shared.json", "")
    target.chmod(0o640)
    (here.root / "known.json").symlink_to(target)
    here.run(*WRITE)
    assert "LK101" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640


def test_an_incomplete_run_writes_no_baseline(here, failing_analysis):
    here.write("cursed.py", SCALED)
    assert here.run(*WRITE).exit_code == 2
    assert not (here.root / "known.json").exists()


CENTRER = """\
class Centrer:
    def fit(self, X):
        self.mean = X.mean(axis=0){comment}
        return self

    def transform(self, X):
        return X - self.mean
"""
CENTRED = program("from centring import Centrer\nX = Centrer().fit(X).transform(X)")


def test_a_record_inside_an_estimator_accepts_its_calls(here):
    here.write("centring.py", CENTRER.format(comment=""))
    here.write("a.py", CENTRED)
    assert "a.py:9" in here.run().stdout
    record = {"path": "centring.py", "code": "LK104", "cause": "f6ded69b07e0c280", "context": ""}
    here.write("known.json", json.dumps({"version": 1, "findings": [record]}))
    passed = here.run(*USE)
    assert passed.exit_code == 0
    assert "match" not in passed.stderr


def test_a_comment_inside_an_estimator_silences_its_calls(here):
    here.write("centring.py", CENTRER.format(comment="  # leaklint: ignore[LK104]"))
    here.write("a.py", CENTRED)
    passed = here.run()
    assert passed.exit_code == 0
    assert "no longer needed" not in passed.stderr
