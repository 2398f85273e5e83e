"""leaklint as a team gets it: a wheel, the pre-commit hook and the GitHub action."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import click
import pytest
import yaml

from tests.programs import CLEAN, RESAMPLED, SCALED, notebook
from tests.user import CHECKOUT


def python(*arguments):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_team_adopts_the_hook_on_a_repository_with_leaks(here, distribution, tmp_path, monkeypatch):
    distribution.git("init")
    distribution.commit()
    recipe = re.search(r"(?s)```yaml\n(.*?)```", (CHECKOUT / "docs/integrations.md").read_text("utf-8"))[1]
    recipe = recipe.replace("https://github.com/OWNER/leaklint", str(distribution.root))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv(
        "PIP_NO_COMPILE", "0"
    )  # pip reads this as "do not compile", which saves most of the time
    monkeypatch.delenv("PYTHONPATH", raising=False)

    here.git("init")
    here.write(
        ".pre-commit-config.yaml", recipe.replace("COMMIT", distribution.git("rev-parse", "HEAD").stdout)
    )
    here.configure('exclude = ["archive"]')
    here.write("archive/retired.py", SCALED)
    here.write("train.py", SCALED)
    python("-m", "pre_commit", "install")

    blocked = here.commit(check=False)
    assert blocked.returncode == 1
    assert re.findall(r"--> ([\w./]+)", blocked.stderr) == ["train.py"], blocked.stderr

    assert here.run("--write-baseline", "known.json").exit_code == 0
    here.configure('exclude = ["archive"]\nbaseline = "known.json"')
    assert re.search(r"leaklint\.+Passed", here.commit().stderr)

    here.git("switch", "--create", "feature")
    here.write("churn.ipynb", notebook(RESAMPLED))
    blocked = here.commit(check=False)
    assert blocked.returncode == 1
    assert re.findall(r"\[(LK\d+)\]", blocked.stderr) == ["LK201"]

    # Someone skips the hook, and CI fails on the new leak alone.
    here.configure('exclude = ["archive"]')
    here.git("commit", "--all", "--no-verify", "--message", "Skip the hook")
    assert here.found() == ["churn.ipynb LK201", "train.py LK101"]
    for gate in (("--baseline", "known.json"), ("--since", "main")):
        assert here.run(*gate).exit_code == 1
        assert here.found(*gate) == ["churn.ipynb LK201"]


def test_a_built_wheel_is_whole_and_finds_a_leak(here, distribution, tmp_path, monkeypatch):
    needed = {
        ("leaklint" / path.relative_to(distribution.root / "leaklint")).as_posix()
        for folder, _, names in os.walk(distribution.root / "leaklint", followlinks=True)
        for path in (Path(folder, name) for name in names)
    }
    python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path / "wheels", distribution.root)
    (wheel,) = (tmp_path / "wheels").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        assert needed - set(archive.namelist()) == set()

    # The environment borrows this one's dependencies, but not its link to the checkout.
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    python("-m", "pip", "--python", environment, "install", "--no-deps", "--no-index", "--no-compile", wheel)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(str(Path(click.__file__).parents[1]))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    here.write("train.py", SCALED)
    done = subprocess.run([environment / "bin/leaklint"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "warning[LK101]" in done.stdout


@pytest.fixture
def run_action(here, tmp_path):
    """Runs the action's last step as the runner does, with this environment as the one it installed."""
    action = yaml.safe_load((CHECKOUT / "action.yml").read_text("utf-8"))
    step = action["runs"]["steps"][-1]
    (tmp_path / "leaklint").mkdir()
    (tmp_path / "leaklint/bin").symlink_to(sysconfig.get_path("scripts"))
    runner = {"RUNNER_TEMP": str(tmp_path), "RUNNER_OS": "Linux", "GITHUB_STEP_SUMMARY": "summary.md"}

    def run(given):
        inputs = {name: spec["default"] for name, spec in action["inputs"].items()} | given
        variables = {name: inputs[re.search(r"inputs\.(\S+)", text)[1]] for name, text in step["env"].items()}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(command, env=os.environ | runner | variables, capture_output=True, text=True)

    return run


def test_the_action_annotates_summarises_and_fails(here, run_action):
    here.write("my models/a.py", SCALED)
    here.write("b.py", RESAMPLED)
    here.write("c.py", RESAMPLED)
    done = run_action({"paths": "my models\nb.py\n", "args": "--ignore\nLK2", "sarif-file": "out.sarif"})
    assert (done.returncode, done.stderr) == (1, "")
    assert re.findall(r"(?m)^::(\w+) file=([^,]+)", done.stdout) == [("warning", "my models/a.py")]
    assert "```mermaid" in (here.root / "summary.md").read_text("utf-8")
    assert len(json.loads((here.root / "out.sarif").read_bytes())["runs"][0]["results"]) == 1


def test_the_action_passes_only_when_the_check_did(here, run_action):
    here.write("a.py", CLEAN)
    assert run_action({"summary": "false"}).returncode == 0
    assert not (here.root / "summary.md").exists()
    assert run_action({"since": "main"}).returncode == run_action({"baseline": "absent.json"}).returncode == 2
