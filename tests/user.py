import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from leaklint.cli.options import command

CHECKOUT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "leaklint"]


class UserFolder:
    """A user's folder, which is also the working directory."""

    def __init__(self, root):
        self.root = root

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def configure(self, settings, folder="."):
        self.write(f"{folder}/pyproject.toml", f"[tool.leaklint]\n{settings}\n")

    def run(self, *arguments, stdin=None):
        return CliRunner().invoke(command, arguments, input=stdin, catch_exceptions=False)

    def findings(self, *arguments, stdin=None):
        result = self.run("--format", "json", *arguments, stdin=stdin)
        assert result.exit_code in (0, 1), result.stderr
        return json.loads(result.stdout)["findings"]

    def found(self, *arguments, stdin=None):
        return [f"{finding['path']} {finding['code']}" for finding in self.findings(*arguments, stdin=stdin)]

    def refusal(self, *arguments):
        """The message of a run that must exit 2 with no report."""
        result = self.run(*arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        assert "internal error" not in result.stderr
        return result.stderr

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def commit(self, check=True):
        self.git("add", "--all")
        return self.git("commit", "--message", "Work", check=check)


@pytest.fixture
def here(tmp_path, monkeypatch):
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "NO_COLOR"]:
        monkeypatch.delenv(name)
    settings = tmp_path / "gitconfig"
    settings.write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("LEAKLINT_CACHE_DIR", str(tmp_path / "cache"))
    return UserFolder(root)


@pytest.fixture
def distribution(here, tmp_path):
    """A copy of what gets installed, so that building leaves nothing in the checkout."""
    root = tmp_path / "distribution"
    for folder in ("leaklint", "rules"):
        shutil.copytree(
            CHECKOUT / folder, root / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, root)
    return UserFolder(root)


@pytest.fixture
def failing_analysis(monkeypatch):
    """Make the engine raise on any file called `cursed.py`."""
    from leaklint import analysis

    analyse = analysis.analyse

    def failing(entry, *arguments):
        if entry.path.name == "cursed.py":
            raise ZeroDivisionError("a fault in the engine")
        return analyse(entry, *arguments)

    monkeypatch.setattr(analysis, "analyse", failing)
