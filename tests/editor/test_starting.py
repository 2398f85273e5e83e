import importlib.util
import tomllib
from importlib.metadata import EntryPoint

from click.testing import CliRunner

from benchmarks import latency
from tests.editor.client import full_featured, started
from tests.programs import SCALED
from tests.user import CHECKOUT


def jupyterlab_servers():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    return EntryPoint("leaklint", project["entry-points"]["jupyter_lsp_spec_v1"]["leaklint"], "").load()(None)


def test_without_the_extra_it_says_how_to_get_it(here, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert 'pip install ".[lsp]"' in here.refusal("--lsp")


def test_flags_that_would_do_nothing_are_refused(here):
    for flags in (["train.py"], ["--fix"], ["--format", "json"]):
        assert "--lsp takes no paths" in here.refusal("--lsp", *flags)
    assert "LK999" in here.refusal("--lsp", "--select", "LK999")


async def test_jupyterlabs_command_starts_a_server_that_imports_nothing_from_the_project(here):
    for name in ("leaklint", "pygls", "asyncio", "runpy"):
        here.write(f"{name}.py", "raise SystemExit(3)")
    async with started(here.root, full_featured(), jupyterlab_servers()["zz-leaklint"]["argv"]) as editor:
        assert await editor.codes(editor.open("train.py", SCALED)) == ["LK101"]


def test_the_latency_benchmark_waits_for_each_edit(here):
    here.write("train.py", SCALED)
    done = CliRunner().invoke(latency.main, [".", "--edits", "2"], catch_exceptions=False)
    assert done.stdout.splitlines()[-1].startswith("| project | 2 | ")
    here.configure("ignor = []")
    assert "is not checked" in CliRunner().invoke(latency.main, [".", "--edits", "2"]).stderr
