"""Choosing rules and files, by flag and in pyproject.toml."""

import re

import pytest

from tests.programs import CALLER, CLEAN, HELPER, RESAMPLED, SCALED, program
from tests.user import CHECKOUT

WARNING, ERROR = "a.py LK101", "b.py LK201"


@pytest.fixture
def two_leaks(here):
    here.write("a.py", SCALED)
    here.write("b.py", RESAMPLED)
    return here


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ("", "", [WARNING, ERROR]),
        ("", "--select LK101", [WARNING]),
        ("", "--select lk2", [ERROR]),
        ("", "--select fit-before-split,LK201", [WARNING, ERROR]),
        ("", "--select LK101 --select LK201", [WARNING, ERROR]),
        ("", "--ignore LK1", [ERROR]),
        ("", "--ignore ALL --extend-select LK101", [WARNING]),
        ("", "--select LK101 --ignore LK101", []),
        ("", "--ignore LK201 --extend-select LK501", [WARNING, "a.py LK501", "b.py LK501"]),
        ('select = ["LK1"]', "", [WARNING]),
        ('select = ["LK1"]', "--select LK2", [ERROR]),
        ('select = ["LK1"]', "--extend-select LK2", [WARNING, ERROR]),
        ('ignore = ["LK101"]', "--ignore LK201", []),
        ('ignore = ["LK101"]', "--select LK1", [WARNING]),
        ('exclude = ["a.py"]', "", [ERROR]),
        ('exclude = ["a.py"]', "--exclude b.py", [WARNING]),
        ('per-file-ignores = {"a.*" = ["LK1", "LK2"]}', "", [ERROR]),
        ('per-file-ignores = {"*" = ["resample-before-split"]}', "", [WARNING]),
    ],
)
def test_selection(two_leaks, settings, flags, expected):
    two_leaks.configure(settings)
    assert two_leaks.found(*flags.split()) == expected


def test_only_ignore_turns_off_unreadable_code(here):
    here.write("a.py", SCALED + "def (")
    assert here.found("--select", "LK201") == ["a.py LK001"]
    assert here.found("--ignore", "LK001") == []


@pytest.mark.parametrize(
    ("settings", "flags", "status"),
    [
        ("", "a.py", 1),
        ("", "a.py --fail-on error", 0),
        ("", "b.py --fail-on error", 1),
        ("", "b.py --fail-on never", 0),
        ("", "a.py --select LK501", 0),
        ("", "a.py --select LK501 --fail-on advice", 1),
        ('fail-on = "error"', "a.py", 0),
        ('fail-on = "never"', "a.py --fail-on warning", 1),
    ],
)
def test_fail_on_changes_the_status_but_hides_nothing(two_leaks, settings, flags, status):
    two_leaks.configure(settings)
    result = two_leaks.run(*flags.split())
    assert result.exit_code == status
    assert "1 finding" in result.stdout


@pytest.mark.parametrize(
    ("pattern", "excluded"),
    [
        *[(glob, True) for glob in ("old", "old/", "*.py", "src/old", "./src", "src/**", "**/old/a.py")],
        ("src/**/old/*.py", True),
        *[(glob, False) for glob in ("ol", "./old", "old/a.py", "project", "*.ipynb")],
    ],
)
def test_a_walk_and_a_hook_exclude_the_same_files(here, pattern, excluded):
    here.write("src/old/a.py", SCALED)
    here.configure(f'exclude = ["{pattern}"]')
    expected = [] if excluded else ["src/old/a.py LK101"]
    assert here.found() == here.found("--force-exclude", "src/old/a.py") == expected


def test_a_named_path_is_checked_unless_exclusion_is_forced(here):
    here.write("old/a.py", SCALED)
    here.configure('exclude = ["old"]')
    assert here.found("old/a.py") == here.found("old") == ["old/a.py LK101"]
    here.configure('exclude = ["old"]\nforce-exclude = true')
    assert here.run("old/a.py").exit_code == 0
    assert here.run("old/a.py", "--no-force-exclude").exit_code == 1


def test_an_outer_project_excludes_an_inner_one_only_from_outside(here, monkeypatch):
    here.configure('exclude = ["inner"]')
    here.configure("", "inner")
    here.write("inner/a.py", SCALED)
    assert here.found("--force-exclude", "inner/a.py") == []
    monkeypatch.chdir("inner")
    assert here.found("--force-exclude", "a.py") == [WARNING]


def test_a_finding_placed_in_an_excluded_module_is_not_reported(here):
    here.write("helper.py", HELPER)
    here.write("train.py", CALLER)
    assert here.found("train.py") == ["helper.py LK101"]
    assert here.found("train.py", "--exclude", "helper.py") == []


def test_each_file_has_the_settings_of_the_nearest_table(here, monkeypatch):
    here.configure('ignore = ["LK101"]')
    here.configure("", "strict")
    here.write("silent/pyproject.toml", '[project]\ndependencies = ["leaklint"]\n')
    for folder in (".", "strict/deep", "silent"):
        here.write(f"{folder}/a.py", SCALED)
    assert here.found() == ["strict/deep/a.py LK101"]
    monkeypatch.chdir(here.root.parent)
    assert here.found("project") == ["project/strict/deep/a.py LK101"]


def test_settings_saved_on_windows(two_leaks):
    (two_leaks.root / "pyproject.toml").write_bytes(b'\xef\xbb\xbf[tool.leaklint]\r\nignore = ["LK101"]\r\n')
    assert two_leaks.found() == [ERROR]


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ('extend_select = ["LK5"]', "did you mean `extend-select`"),
        ('select = ["LK1O1"]', "did you mean `LK101`"),
        ('ignore = ["fit-before-spilt"]', "did you mean `fit-before-split`"),
        ('ignore = [""]', "unknown rule"),
        ('per-file-ignores = {"*" = ["LK2011"]}', "did you mean `LK201`"),
        ('fail-on = "warn"', "did you mean `warning`"),
        ('select = "LK101"', "`tool.leaklint.select`: expected `array`, got `str`"),
        ('force-exclude = "no"', "expected `bool`"),
        ('per-file-ignores = {"*" = "LK101"}', "per-file-ignores[...]`: expected `array`"),
        ('[tool.leaklint.model]\nnames = ["a.B"]', "[[tool.leaklint.model]]"),
        ('[[tool.leaklint.model]]\nnames = ["a.B"]\nkind = "spliter"', "did you mean `splitter`"),
        ("select = [", "Invalid value"),
    ],
)
def test_wrong_settings_are_refused(here, settings, advice):
    here.write("a.py", CLEAN)
    here.configure(settings)
    message = here.refusal()
    assert message.startswith("error: pyproject.toml: ")
    assert advice in message


@pytest.mark.parametrize("flag", ["--select", "--extend-select", "--ignore", "--explain"])
def test_a_mistyped_code_in_a_flag_is_refused(here, flag):
    assert "unknown rule `LK110`; did you mean `LK101`?" in here.refusal(flag, "LK110")


def documented_settings():
    return re.findall(r"(?s)```toml\n(.*?)```", (CHECKOUT / "docs/configuration.md").read_text("utf-8"))


def test_the_documented_settings_work(two_leaks):
    two_leaks.write("pyproject.toml", documented_settings()[0])
    assert two_leaks.run("a.py").exit_code == 0
    assert two_leaks.found("a.py") == [WARNING, "a.py LK501"]


FORECAST = """\
from acme.validation import RandomFolds
from acme.warehouse import load_prices
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score

prices = load_prices()
print(cross_val_score(Ridge(), prices[["open"]], prices["close"], cv=RandomFolds()))
"""


def test_the_documented_in_house_models_reveal_leaks(here):
    # An unlisted step is taken to learn, unless its name suggests that it only lists categories.
    step = "from acme.features import Whitener\nencoder = Whitener()\nX = encoder.fit_transform(X)"
    here.write("a.py", program(step))
    here.write("b.py", FORECAST)
    assert here.found() == []
    here.write("pyproject.toml", documented_settings()[1])
    assert here.found() == [WARNING, "b.py LK301"]
