import json
import shutil
from pathlib import Path

import pytest

from leaklint import rules
from leaklint.libraries.tables import parse_entry
from leaklint.sources.discovery import discover
from leaklint.sources.reading import from_text
from leaklint.workspace import summaries

from .programs import (
    FILLING,
    HARMLESS,
    LEAKY,
    SCALING,
    command_line,
    findings,
    notebook,
    places,
    training,
    workspace,
)

LAYOUTS = {
    "siblings": {"train.py": training(), "helper.py": SCALING},
    "package": {
        "train.py": training("from shop import prepare"),
        "shop/helper.py": SCALING,
        "shop/__init__.py": "from .helper import prepare",
    },
    "namespace": {
        "train.py": training("from shop.steps import helper\nprepare = helper.prepare"),
        "shop/steps/helper.py": SCALING,
    },
    "relative": {"shop/jobs/train.py": training("from ..helper import prepare"), "shop/helper.py": SCALING},
    "src": {"scripts/train.py": training("from shop.helper import *"), "src/shop/helper.py": SCALING},
    "ancestor": {
        "src/jobs/train.py": training("import src.steps.helper\nprepare = src.steps.helper.prepare"),
        "src/steps/helper.py": SCALING,
    },
    "notebook beside": {"train.ipynb": notebook(training()), "helper.py": SCALING},
    "notebook below": {
        "notebooks/train.ipynb": notebook("import sys\nsys.path.append('..')", training()),
        "helper.py": SCALING,
    },
    "cycle": {"train.py": training(), "helper.py": f"import other\n{SCALING}", "other.py": "import helper"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_helper_the_entry_and_the_folder_give_the_same_leak(write, layout):
    entry, helper, *_ = files = write(LAYOUTS[layout])
    found = findings(files, cache=False)
    assert places(found) == [("LK101", "helper.py")]
    assert {entry, helper} <= found[0].paths
    assert findings([helper]) == findings([entry]) == found


def test_a_helper_with_no_training_word_can_hold_the_leak(write):
    helper, *_ = write(
        {
            "helper.py": FILLING,
            "steps.py": "from helper import prepare",
            "a.py": training("from steps import *"),
        }
    )
    assert places(findings([helper])) == [("LK104", "helper.py")]


def test_an_entry_with_no_training_word_can_join_the_halves(write):
    evaluation = """
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import cross_val_score

        def evaluate(X, y):
            print(cross_val_score(Ridge(), X, y))
    """
    main = """
        import pandas as pd
        from evaluation import evaluate
        from helper import prepare

        table = pd.read_csv("a.csv")
        evaluate(prepare(table.drop(columns="y")), table["y"])
    """
    for path in write({"main.py": main, "evaluation.py": evaluation, "helper.py": SCALING}):
        assert places(findings([path])) == [("LK101", "helper.py")]


def test_a_leak_reached_from_two_entries_is_one_finding_and_each_entry_shows_it(write):
    files = write({"a.py": training(), "b.py": training(), "helper.py": SCALING})
    assert len(findings(files)) == 1
    [finding] = findings([files[1]])
    assert files[1] in finding.paths


def test_other_leaks_of_an_importer_are_not_reported(write):
    helper, _ = write({"helper.py": "NAME = 'a'", "train.py": f"import helper\n{LEAKY}"})
    assert findings([helper]) == []


def test_projects_side_by_side_do_not_mix(write):
    files = {"a/train.py": training(), "b/train.py": training(), "c/train.py": training()}
    paths = write(files | {"a/helper.py": HARMLESS, "b/helper.py": SCALING})
    [finding] = findings(paths)
    assert {path.parent.name for path in finding.paths} == {"b"}


def test_folders_named_after_libraries_hide_no_leak(write):
    files = write({"sklearn/preprocessing.py": LEAKY, "pandas/tour.py": "import pandas", "train.py": LEAKY})
    assert places(findings(files)) == [("LK101", "preprocessing.py"), ("LK101", "train.py")]


@pytest.mark.parametrize("text", ["def prepare(:", "\0", "version https://git-lfs.github.com/spec/v1"])
def test_an_unreadable_helper_is_reported_for_its_importer(write, text):
    entry, helper, other = write({"train.py": training(), "helper.py": text, "other.py": "import json"})
    for given in ([entry], [helper], [entry, helper]):
        assert places(findings(given)) == [("LK001", "helper.py")]
    assert findings([other]) == []


def test_an_unreadable_helper_may_be_the_one_that_trains(write):
    entry, _ = write({"main.py": "from helper import run\nrun()", "helper.py": "\0"})
    assert places(findings([entry])) == [("LK001", "helper.py")]


def test_an_unreadable_importer_is_not_reported_for_its_helper(write):
    _, helper = write({"train.py": training() + "def (", "helper.py": HARMLESS})
    assert findings([helper]) == []


def test_unsaved_text_is_checked_with_its_importers(write):
    helper, _ = write({"helper.py": HARMLESS, "train.py": training()})
    assert findings([helper]) == []
    assert places(findings([helper], overlay={helper: from_text(SCALING, helper)})) == [
        ("LK101", "helper.py")
    ]
    assert findings([helper]) == []


@pytest.mark.parametrize("skip", [True, False])
def test_a_file_that_cannot_train_reports_only_its_reading_problems(write, analysed, skip):
    files = write({"broken.py": "def view(:", "broken.ipynb": "{", "train.py": LEAKY})
    assert places(findings(files, skip=skip)) == [("LK001", "broken.ipynb"), ("LK101", "train.py")]
    assert ("broken.py" in analysed) is not skip
    assert places(findings(files, frozenset({"LK101"}), skip=skip)) == [("LK101", "train.py")]


def test_skipping_loses_no_finding_or_verdict_in_the_fixtures(tmp_path):
    root = shutil.copytree(Path(__file__).parents[2] / "fixtures", tmp_path.resolve() / "fixtures")
    (root / ".git").mkdir()
    files = discover([root], lambda _: False)
    codes = frozenset(rules.rules())
    skipping, thorough = (workspace(codes).check(files, skip=skip) for skip in (True, False))
    assert skipping.findings
    assert skipping.evaluations
    assert skipping == thorough


def test_a_team_s_own_names_are_training_words(write, analysed):
    files = write({"job.py": "from house import carve\na, b = carve(rows)"})
    findings(files)
    assert analysed == []
    findings(files, models=(parse_entry({"names": ["house.carve"], "kind": "holdout"}),))
    assert analysed == ["job.py"]


def test_output_does_not_depend_on_order_or_hash_seed(write, root):
    files = {f"{name}.py": training() for name in "abcd"} | {"helper.py": SCALING, "own.py": LEAKY}
    write(files)
    first, second = (
        command_line("--no-cache", "--format=json", *names, folder=root, PYTHONHASHSEED=seed).stdout
        for seed, names in (("1", files), ("2", reversed(files)))
    )
    assert len(json.loads(first)["findings"]) == 2
    assert first == second


def test_an_internal_error_names_the_file_and_loses_nothing_else(write, root):
    write({"bad.py": LEAKY, "good.py": LEAKY})
    prelude = """
from leaklint import analysis
real = analysis.analyse
analysis.analyse = lambda entry, *rest: 1 / 0 if entry.path.name == "bad.py" else real(entry, *rest)
"""
    for _ in ("analysed", "not cached as clean"):
        done = command_line("--format=concise", folder=root, prelude=prelude)
        assert done.returncode == 2
        assert "bad.py: ZeroDivisionError" in done.stderr
        assert "good.py" in done.stdout


def test_an_internal_error_in_the_survey_costs_one_file(write, monkeypatch):
    bad, good = write({"bad.py": LEAKY, "good.py": LEAKY})
    python_in = summaries.python_in
    monkeypatch.setattr(
        summaries, "python_in", lambda source: 1 / 0 if source.path == bad else python_in(source)
    )
    outcome = workspace().check([bad, good])
    assert outcome.errors == [(bad, "ZeroDivisionError: division by zero")]
    assert places(outcome.findings) == [("LK101", "good.py")]


def test_progress_counts_the_entry_points(write):
    calls = []
    findings(write({"a.py": LEAKY, "b.py": LEAKY, "c.py": ""}), progress=lambda *call: calls.append(call))
    assert calls == [(1, 2), (2, 2)]
