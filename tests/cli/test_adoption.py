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

from tests.programs import CALLER, CLEAN, HELPER, RESAMPLED, SCALED, notebook
from tests.user import CHECKOUT


def python(*arguments):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def installed(folder, *requirement):
    """The command in a new environment, which borrows only its dependencies from this one."""
    environment = folder / "environment"
    venv.create(environment, symlinks=True)
    python("-m", "pip", "--python", environment, "install", "--no-deps", "--no-compile", *requirement)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(str(Path(click.__file__).parents[1]))
    return environment / "bin/leaklint"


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

    # A commit that only deletes a module is checked too.
    here.git("reset")
    for name, text in {
        "helper.py": "def prepare(X): return X",
        "src/helper.py": HELPER,
        "main.py": CALLER,
    }.items():
        here.git("add", here.write(name, text))
    here.git("commit", "--message", "Add a helper")
    here.git("rm", "helper.py")
    assert "src/helper.py" in here.git("commit", "--message", "Drop it", check=False).stderr
    here.git("reset", "--hard")
    here.git("add", "--all")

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

    monkeypatch.delenv("PYTHONPATH", raising=False)
    here.write("train.py", SCALED)
    done = subprocess.run([installed(tmp_path, "--no-index", wheel)], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "warning[LK101]" in done.stdout


def test_an_editable_install_from_a_clone_without_symbolic_links(here, distribution, tmp_path):
    (distribution.root / "leaklint/rules").unlink()
    distribution.write("leaklint/rules", "../rules")
    here.write("train.py", SCALED)
    done = subprocess.run(
        [installed(tmp_path, "--editable", distribution.root)], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (1, "")


@pytest.fixture
def run_action(here, tmp_path):
    """Runs the action's last step as the runner does, with this environment as the one it installed."""
    action = yaml.safe_load((CHECKOUT / "action.yml").read_text("utf-8"))
    step = action["runs"]["steps"][-1]
    (tmp_path / "leaklint").symlink_to(Path(sysconfig.get_path("scripts")).parent)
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


def test_annotations_are_relative_to_a_checkout_in_a_subfolder(here, run_action):
    here.write("checkout/src/a.py", SCALED)
    here.git("init", "checkout")
    done = run_action({"paths": "checkout", "sarif-file": "out.sarif"})
    assert re.findall(r"file=([^,]+)", done.stdout) == ["src/a.py"]
    assert '"uri": "src/a.py"' in (here.root / "out.sarif").read_text("utf-8")


def test_a_job_summary_stays_under_github_s_limit(here, monkeypatch):
    for name in "abcdefgh":
        here.write(f"{name}.py", SCALED)
    summary = here.write("summary.md", "")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    whole = here.run("--format", "markdown").stdout
    monkeypatch.setattr("leaklint.reports.markdown._SUMMARY_BYTES", len(whole.encode()) // 2)
    assert here.run("--format", "markdown").stdout == whole
    here.run("--format", "markdown", "--output-file", "summary.md")
    kept, left_out, rest = re.split(r"\*\*(\d) more sections did not fit", summary.read_text("utf-8"))
    assert whole.startswith(kept)
    assert 3 <= kept.count("### ") == 8 - int(left_out) <= 4
    assert "8 findings" in rest


def test_the_action_passes_only_when_the_check_did(here, run_action):
    here.write("a.py", CLEAN)
    assert run_action({"summary": "false"}).returncode == 0
    assert not (here.root / "summary.md").exists()
    assert run_action({"since": "main"}).returncode == run_action({"baseline": "absent.json"}).returncode == 2
