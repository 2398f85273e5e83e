import os
import subprocess

import pytest

from leaklint.sources.discovery import discover
from leaklint.sources.reading import read


def make(root, *names, ignores=None):
    for name, text in (dict.fromkeys(names, "") | (ignores or {})).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def found(root, *paths, excluded=lambda path: False):
    files = discover([root / path for path in paths or ["."]], excluded)
    return [path.relative_to(root).as_posix() for path in files]


def test_a_walk_keeps_only_the_users_code(tmp_path):
    make(tmp_path, "b.py", "a/c.ipynb", "env/load.py", "notes.txt", "._b.py", ".hidden/a.py")
    make(tmp_path, "a/.ipynb_checkpoints/c.ipynb", "v/pyvenv.cfg", "v/a.py", "c/conda-meta/h", "c/a.py")
    assert found(tmp_path) == ["a/c.ipynb", "b.py", "env/load.py"]


def test_what_is_named_is_read_once(tmp_path):
    make(
        tmp_path,
        ".git/HEAD",
        "train",
        ".hidden/a.py",
        "out/a.py",
        "b.py",
        ignores={".gitignore": "out/\nb.py"},
    )
    named = ["train", ".hidden", "out", "b.py", "out/../b.py"]
    assert found(tmp_path, *named) == [".hidden/a.py", "b.py", "out/a.py", "train"]


def test_excludes_spare_a_named_file(tmp_path):
    make(tmp_path, "old/a.py", "old.py", "new.py")

    def excluded(path):
        return path.stem == "old"

    assert found(tmp_path, excluded=excluded) == ["new.py"]
    assert found(tmp_path, "old.py", excluded=excluded) == ["old.py"]


def test_ignore_files_above_count_only_in_a_work_tree(tmp_path):
    make(
        tmp_path, "src/a.py", "src/b.py", "src/c.py", ignores={".gitignore": "a.py", "src/.gitignore": "b.py"}
    )
    assert found(tmp_path, "src") == ["src/a.py", "src/c.py"]
    make(tmp_path, ".git/HEAD")
    assert found(tmp_path, "src") == ["src/c.py"]
    make(tmp_path, "src/.git")
    assert found(tmp_path) == ["src/a.py", "src/c.py"]


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("/a.py\nbuild/", ""),
        ("*.py", "!a.py"),
        ("*\n!*/\n!b.py", ""),
        ("*.py\n!build/", ""),
        ("a.py/\n**/build/**  ", "/*"),
        ("src/*\n!src/build", ""),
        ("src/**\n!src/a.py", ""),
        ("build\n!build/a.py", "/b.py"),
        ("\ufeffa.py\r\n!\r\n[z-a]\r\nb\\", "**/b.py"),
    ],
)
def test_ignores_agree_with_git(tmp_path, outer, inner):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    names = [f"{folder}{name}.py" for folder in ("", "build/", "src/", "src/build/") for name in "abc"]
    make(
        tmp_path, *names, ignores={".gitignore": outer, "src/.gitignore": inner, ".git/info/exclude": "/c.py"}
    )
    listing = subprocess.check_output(
        ["git", "ls-files", "-o", "--exclude-standard", "*.py"], cwd=tmp_path, text=True
    )
    assert found(tmp_path) == sorted(listing.split())


def test_a_tracked_file_is_never_ignored(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    make(tmp_path, "src/models/train.py", "src/models/deep/a.py", "src/b.py")
    subprocess.run(["git", "add", "."], cwd=tmp_path, check=True)
    make(
        tmp_path,
        "src/models/new.py",
        "src/models/deep/new.py",
        "b.py",
        ignores={".gitignore": "models/\nb.py"},
    )
    assert (
        found(tmp_path)
        == found(tmp_path, "src")
        == ["src/b.py", "src/models/deep/a.py", "src/models/train.py"]
    )


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and links")
def test_loops_and_pipes_do_not_stall_a_walk(tmp_path):
    make(tmp_path, "a/b.py")
    (tmp_path / "a/loop").symlink_to(tmp_path)
    (tmp_path / "self.py").symlink_to("self.py")
    os.mkfifo(tmp_path / ".gitignore")
    assert found(tmp_path) == ["a/b.py", "self.py"]


def test_a_folder_that_cannot_be_listed_is_a_problem(tmp_path, monkeypatch):
    make(tmp_path, "locked/a.py", "b.py")
    scandir = os.scandir

    def refusing(folder):  # `chmod` would not stop root, which CI often is.
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        assert found(tmp_path) == ["b.py", "locked"]
        assert "Permission denied" in read(tmp_path / "locked").problems[0].message
