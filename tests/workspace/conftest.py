import subprocess
from textwrap import dedent

import pytest


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LEAKLINT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A working directory that nothing marks as a project, well away from those of other tests."""
    folder = tmp_path / "projects" / "ours"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def write(root):
    def write(files):
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(dedent(text), encoding="utf-8")
        return [root / name for name in files]

    return write


@pytest.fixture
def git(root):
    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)

    git("init")
    return git


@pytest.fixture
def analysed(monkeypatch):
    """The names of the entry points that this process interprets."""
    from leaklint import analysis

    names = []
    analyse = analysis.analyse

    def watched(entry, *arguments):
        names.append(entry.path.name)
        return analyse(entry, *arguments)

    monkeypatch.setattr(analysis, "analyse", watched)
    return names
