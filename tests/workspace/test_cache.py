import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import leaklint
from leaklint.libraries.tables import parse_entry
from leaklint.workspace import cache

from .programs import HARMLESS, LEAKY, SCALING, command_line, findings, places, python, training

LEAK = [("LK101", "helper.py")]


def records(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_a_second_run_interprets_nothing_and_finds_the_same(write, analysed, root):
    files = write({"train.py": training(), "helper.py": SCALING, "b.py": "fit(", "c.ipynb": "{"})
    first = findings(files)
    analysed.clear()
    assert findings(files) == first
    assert analysed == []
    assert findings(files, cache=False) == first
    assert len(first) == 3
    assert records(root) == sorted(files)


@pytest.mark.parametrize("text", [LEAKY, "import json"], ids=["cached", "skipped"])
def test_the_engine_is_not_imported_when_nothing_needs_it(write, root, text):
    write({"train.py": text})
    prelude = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    first, second = (command_line(folder=root, prelude=prelude) for _ in range(2))
    assert ("libcst" in first.stderr.split()) is (text == LEAKY)
    assert not {"libcst", "networkx", "multiprocessing", "leaklint.libraries.catalogue"} & {
        *second.stderr.split()
    }
    assert second.stdout == first.stdout


def test_an_edit_that_keeps_size_and_time_is_seen_through_an_import(write, analysed):
    entry, _, helper, other = write(
        {
            "train.py": training("from steps import prepare"),
            "steps.py": "from helper import prepare",
            "helper.py": HARMLESS.ljust(len(SCALING), "#"),
            "other.py": training(HARMLESS),
        }
    )
    assert findings([entry, other]) == []
    before = helper.stat()
    helper.write_text(SCALING)
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    analysed.clear()
    assert places(findings([entry, other])) == LEAK
    assert analysed == ["train.py"]


def test_a_module_that_appears_is_shadowed_or_goes_is_seen(write):
    entry = write({"jobs/train.py": training()})
    assert findings(entry) == []
    write({"helper.py": SCALING})
    assert places(findings(entry)) == LEAK
    [nearer] = write({"jobs/helper.py": HARMLESS})
    assert findings(entry) == []
    nearer.unlink()
    assert places(findings(entry)) == LEAK


def test_settings_are_part_of_the_key(write):
    files = write({"train.py": training("from house import Scaler\nprepare = Scaler().fit_transform")})
    declared = [
        (parse_entry({"names": ["house.Scaler"], "kind": "transformer", "learns": learns}),)
        for learns in ("nothing", "rows")
    ]
    assert findings(files, models=declared[0]) == []
    assert findings(files, frozenset({"LK001"}), models=declared[1]) == []
    assert places(findings(files, models=declared[1])) == [("LK101", "train.py")]


def test_leaklint_s_own_code_and_tables_are_part_of_the_key(tmp_path):
    installed = tmp_path / "installed" / "leaklint"
    shutil.copytree(Path(leaklint.__file__).parent, installed, ignore=shutil.ignore_patterns("__pycache__"))
    script = (
        "from leaklint.workspace.cache import *; c = open_cache(); print(c.get(int, 'key')); c.put(1, 'key')"
    )

    def recalled():
        return python(script, folder=installed.parent).stdout.strip()

    assert [recalled(), recalled()] == ["None", "1"]
    for pattern in ("findings.py", "libraries/frames/*.toml", "rules/lk101*.py"):
        with next(installed.glob(pattern)).open("a") as file:
            file.write("# changed\n")
        assert recalled() == "None"


def test_a_file_edited_during_the_run_is_not_cached_under_its_old_contents(write, monkeypatch):
    from leaklint.sources import reading

    [script] = write({"train.py": LEAKY})
    read = reading.read
    with monkeypatch.context() as patch:
        patch.setattr(reading, "read", lambda path: script.write_text(training(HARMLESS)) and read(path))
        assert findings([script]) == []
    script.write_text(LEAKY)
    assert places(findings([script])) == [("LK101", "train.py")]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: b"{}",
        lambda data: data.replace(b"true", b"false"),
    ],
    ids=["emptied", "cut", "replaced", "altered"],
)
def test_a_corrupt_cache_is_harmless(write, cache_folder, damage):
    files = write({"train.py": training(), "helper.py": SCALING})
    first = findings(files)
    assert records(cache_folder)
    for record in records(cache_folder):
        record.write_bytes(damage(record.read_bytes()))
    assert findings(files) == first != []


def test_a_cache_that_cannot_be_written_is_harmless(write, cache_folder):
    cache_folder.write_text("a file stands where the folder should be")
    assert places(findings(write({"helper.py": LEAKY}))) == LEAK


def test_a_user_with_no_home_gets_no_cache_in_the_checked_tree(write, root, monkeypatch):
    for name in ("LEAKLINT_CACHE_DIR", "XDG_CACHE_HOME", "HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    monkeypatch.chdir(root)
    files = write({"helper.py": LEAKY})
    assert places(findings(files)) == LEAK
    assert list(root.iterdir()) == files


def test_no_cache_writes_nothing(write, cache_folder):
    assert places(findings(write({"helper.py": LEAKY}), cache=False)) == LEAK
    assert not cache_folder.exists()


def test_concurrent_runs_agree(write, root):
    write({f"train_{number}.py": LEAKY for number in range(5)})
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: command_line(folder=root), range(3)))
    alone = command_line(folder=root)
    assert {(run.returncode, run.stdout, run.stderr) for run in runs} == {(1, alone.stdout, "")}


def test_the_cache_is_bounded_and_keeps_what_is_in_use(cache_folder, monkeypatch):
    monkeypatch.setattr(cache, "SIZE_LIMIT", 1 << 20)
    store = cache.open_cache()
    for number in range(600):
        store.put("x" * 5000, str(number))
    for record in records(cache_folder):
        os.utime(record, (0, 0))
    assert store.get(str, "0")
    store.tidy()
    assert sum(record.stat().st_size for record in records(cache_folder)) <= cache.SIZE_LIMIT
    assert store.get(str, "0")
