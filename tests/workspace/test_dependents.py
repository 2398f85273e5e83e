import os

import pytest

from leaklint.workspace import dependents, import_index

from .programs import SCALING, findings, notebook, places, training, workspace


@pytest.fixture
def found(root):
    def found(name):
        files = workspace().dependents.of([root / name])
        return {path.relative_to(root).as_posix() for path in files} - {name}

    return found


@pytest.fixture
def indexing(monkeypatch):
    """Lets files that were written a moment ago into the index."""
    monkeypatch.setattr(import_index, "is_settled", lambda _: True)


CHAIN = {
    "lib/helper.py": "",
    "lib/middle.py": "from . import helper",
    "lib/unrelated.py": "helper = 1",
    "scripts/train.py": "from lib import (\n    middle,\n)",
    "notebooks/a.ipynb": notebook("import sys\nsys.path.append('../lib')", "import helper"),
    "other/helper.py": "",
    "other/train.py": "import helper",
    ".ipynb_checkpoints/a.ipynb": notebook("import lib.helper"),
    "venv/pyvenv.cfg": "",
    "venv/lib/site-packages/a.py": "import lib.helper",
    "build/a.py": "import lib.helper",
    ".gitignore": "build/",
}


@pytest.mark.parametrize("project", ["git", "no git command", "project file", "unmarked"])
def test_direct_and_indirect_importers(write, found, project, request, monkeypatch, indexing):
    write(CHAIN | ({"pyproject.toml": ""} if project == "project file" else {}))
    if "git" in project:
        request.getfixturevalue("git")("add", "lib", ".ipynb_checkpoints")
    if project == "no git command":
        monkeypatch.setenv("PATH", "")
    for _ in ("searching", "building the index", "using the index"):
        assert found("lib/helper.py") == {"lib/middle.py", "scripts/train.py", "notebooks/a.ipynb"}


def test_the_index_follows_edits_and_spares_reading(write, found, git, indexing, monkeypatch):
    _, script, _ = write({"helper.py": "", "train.py": "import others", "big.py": "x = 1"})
    assert found("helper.py") == found("helper.py") == set()
    before = script.stat()
    while script.stat().st_ctime_ns == before.st_ctime_ns:
        script.write_text("import helper")
    os.utime(script, ns=(before.st_atime_ns, before.st_mtime_ns))
    write({"new.py": "import train"})
    read = []
    contents = import_index.reading.contents
    monkeypatch.setattr(
        import_index.reading, "contents", lambda path: read.append(path.name) or contents(path)
    )
    assert found("helper.py") == {"train.py", "new.py"}
    assert "big.py" not in read


def test_a_package_is_imported_by_all_that_import_from_it(write, found):
    write(
        {"shop/__init__.py": "", "shop/a.py": "from . import b", "shop/b.py": "", "main.py": "import shop.b"}
    )
    assert found("shop/__init__.py") == {"shop/a.py", "main.py"}


def test_names_that_are_not_spelt_out_in_the_bytes(write, found, root):
    write({"données.py": "import helper", "helper.py": "", "a.ipynb": notebook("import données")})
    (root / "b.ipynb").write_text(notebook("import helper"), encoding="utf-16")
    assert found("helper.py") == {"données.py", "a.ipynb", "b.ipynb"}


def test_a_module_that_git_ignores_is_imported_from_beside_it(write, found, git):
    write({".gitignore": "scratch/", "scratch/helper.py": "", "scratch/train.py": "import helper"})
    assert found("scratch/helper.py") == {"scratch/train.py"}


def test_deleted_and_special_files_are_passed_over(write, found, git, root, indexing):
    write({"helper.py": "", "train.py": "import helper", "gone.py": "import helper", "pipe.py": ""})
    git("add", ".")
    (root / "gone.py").unlink()
    (root / "pipe.py").unlink()
    os.mkfifo(root / "pipe.py")
    assert found("helper.py") == found("helper.py") == {"train.py"}


def test_excluded_files_are_not_run_but_lead_to_their_importers(write, git, analysed):
    helper, *_ = write(
        {
            "helper.py": SCALING,
            "old.py": f"from helper import prepare\n{training('')}",
            "train.py": training("from old import prepare"),
        }
    )
    assert places(findings([helper], excluded=lambda path: path.name == "old.py")) == [("LK101", "helper.py")]
    assert sorted(analysed) == ["helper.py", "train.py"]


def test_a_large_unmarked_folder_is_not_taken_for_a_project(write, found, monkeypatch):
    write({"lib/helper.py": "", "lib/near.py": "import helper", "far.py": "import lib.helper"})
    assert found("lib/helper.py") == {"lib/near.py", "far.py"}
    monkeypatch.setattr(dependents, "UNMARKED_LIMIT", 3)
    assert found("lib/helper.py") == {"lib/near.py"}
    write({"pyproject.toml": ""})
    assert found("lib/helper.py") == {"lib/near.py", "far.py"}


def test_the_home_folder_is_not_walked(write, found, root, monkeypatch):
    monkeypatch.setenv("HOME", str(root))
    write({"helper.py": "", "train.py": "import helper", "deep/a.py": "sys.path.append('..')\nimport helper"})
    assert found("helper.py") == {"train.py"}


def test_a_project_beside_a_loose_script_is_not_searched(write, found):
    write({"helper.py": "", "other/train.py": "import helper"})
    assert found("helper.py") == {"other/train.py"}
    write({"other/pyproject.toml": ""})
    assert found("helper.py") == set()


def test_the_folders_beside_an_unmarked_one_are_not_searched(write, found, root, monkeypatch):
    write({"ours/shop/__init__.py": "", "ours/shop/helper.py": "", "ours/train.py": "import shop.helper"})
    write({"loose.py": "import ours.train", "theirs/a.py": "import ours.shop.helper"})
    for folder in (root / "ours", root / "ours" / "shop", root / "theirs"):
        monkeypatch.chdir(folder)
        assert found("ours/shop/helper.py") == {"ours/train.py"}
    monkeypatch.chdir(root)
    assert found("ours/shop/helper.py") == {"ours/train.py", "loose.py", "theirs/a.py"}
