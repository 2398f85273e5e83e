"""Nothing in the checked repository is imported or run, by any way in."""

import os
import subprocess
import sys
import sysconfig
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml

from tests.programs import CLEAN, SCALED
from tests.user import CHECKOUT

TRAP = "open({!r}, 'a').write(__file__ + '\\n')\n"
SPAWNING = """
from leaklint.workspace import children, scheduling, workers
children.can_fork = workers.can_fork = lambda: False
scheduling.WORK_PER_FORKED_PROCESS = scheduling.WORK_PER_SPAWNED_PROCESS = 1
workers._results = lambda task, queue, started: started.received(wait=True)
"""


@pytest.fixture
def sprung(here, tmp_path):
    """Fills the project with a module for every name that can be imported. Tells which of them ran."""
    log = tmp_path / "ran"
    log.touch()
    # Python itself imports these for `-m`, before any of leaklint runs.
    before = subprocess.check_output(
        [sys.executable, "-c", "import runpy, sys; print(*sys.modules)"], text=True
    )
    for name in {*sys.stdlib_module_names, *packages_distributions(), "re2", "hyperscan"} - {
        "leaklint",
        *before.split(),
    }:
        if name.isidentifier() and name not in ("sklearn", "pandas", "imblearn"):
            here.write(f"{name}.py", TRAP.format(str(log)))
    here.write("a.py", SCALED + "a if b else(c if d else e)\n")
    here.write("b.py", SCALED)
    here.write(".gitignore", "build/")
    here.configure("")
    return lambda: log.read_text().split()


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout


def test_python_m_leaklint(sprung):
    assert python("-m", "leaklint", "--format=concise").count("LK101") == 2
    assert sprung() == []


def test_spawned_workers(sprung):
    script = f"{SPAWNING}\nfrom leaklint.cli import main\nmain()"
    assert python("-P", "-c", script, "--format=concise", "--jobs=2").count("LK101") == 2
    assert sprung() == []


@pytest.mark.parametrize("host", ["-c", "script"])
def test_a_host_that_has_the_project_on_its_path(here, sprung, host):
    script = "import leaklint\nprint(leaklint.audit().render('sarif').count('\"ruleId\"'))"
    here.write("host.py", script)
    assert python(*(["-c", script] if host == "-c" else ["host.py"])) == "2\n"
    assert sprung() == []


def test_a_host_still_imports_its_own_modules(here):
    here.write("mine.py", "print('mine')")
    assert python("-c", "import leaklint\nleaklint.check()\nimport mine") == "mine\n"


def test_the_action(here, sprung, tmp_path):
    """Both steps, with an empty package for pip to install and this environment to run."""
    install, run = (
        step["run"] for step in yaml.safe_load((CHECKOUT / "action.yml").read_bytes())["runs"]["steps"][1:]
    )
    for name in ("sitecustomize", "leaklint"):
        here.write(f"{name}.py", (here.root / "venv.py").read_text())
    runner = os.environ | {
        "RUNNER_TEMP": str(tmp_path),
        "PYTHONPATH": str(here.root),
        "PYTHON": sys.executable,
    }
    bash = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]
    subprocess.run(
        [*bash, install], env=runner | {"GITHUB_ACTION_PATH": "--help"}, check=True, capture_output=True
    )
    (tmp_path / "leaklint").rename(tmp_path / "unused")
    (tmp_path / "leaklint").symlink_to(Path(sysconfig.get_path("scripts")).parent)
    done = subprocess.run([*bash, run], env=runner | {"PATHS": "b.py"}, capture_output=True, text=True)
    assert (done.returncode, done.stderr, sprung()) == (1, "", [])


@pytest.mark.parametrize("arguments", [["a.py"], ["--since", "HEAD"], ["--pre-commit", "a.py"]])
def test_commands_that_git_s_settings_name(here, tmp_path, monkeypatch, arguments):
    here.git("init")
    here.write("a.py", CLEAN)
    here.write(".gitattributes", "*.py filter=strip diff=strip")
    script = here.write("git", f"#!/bin/sh\ntouch '{tmp_path}/ran'\ncat\n")
    script.chmod(0o755)
    here.commit()
    for key in ("filter.strip.clean", "diff.strip.textconv", "diff.external", "core.fsmonitor"):
        here.git("config", key, str(script))
    here.git("config", "filter.strip.required", "true")
    # Git compares the contents of files that are no older than its index.
    os.utime(".git/index", (1, 1))
    here.write("b.py", SCALED)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert here.run(*arguments).exit_code == (1 if "--since" in arguments else 0)
    assert not (tmp_path / "ran").exists()
