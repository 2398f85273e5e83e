"""A workspace that lives on, as in an editor."""

import pytest

from leaklint.sources.reading import from_text

from .programs import HARMLESS, LEAKY, SCALING, places, training, workspace

LEAK = [("LK101", "helper.py")]


@pytest.mark.parametrize("cache", [True, False])
def test_an_edit_redoes_only_what_depends_on_it(write, analysed, cache):
    files = write({"helper.py": HARMLESS, "train.py": training(), "other.py": training(HARMLESS)})
    helper, open_now = files[0], workspace(cache=cache)

    def found():
        analysed.clear()
        return places(open_now.check(files).findings), sorted(analysed)

    assert found() == ([], ["other.py", "train.py"])
    assert found() == ([], [])
    open_now.edit(helper, from_text(SCALING, helper))
    assert found() == (LEAK, ["helper.py", "train.py"])
    open_now.reload(helper)
    assert found() == ([], [] if cache else ["train.py"])
    helper.write_text(SCALING)
    open_now.reload(helper)
    assert found() == (LEAK, ["helper.py", "train.py"])


def test_modules_that_come_and_go(write, root, analysed):
    files = write({"jobs/train.py": training(), "other.py": training(HARMLESS)})
    open_now = workspace(cache=False)
    assert open_now.check(files).findings == []
    analysed.clear()
    open_now.edit(root / "src/helper.py", SCALING.encode())
    assert places(open_now.check(files).findings) == LEAK
    [nearer] = write({"jobs/helper.py": HARMLESS})
    open_now.reload(nearer)
    assert open_now.check(files).findings == []
    nearer.unlink()
    open_now.reload(nearer)
    assert places(open_now.check(files).findings) == LEAK
    assert set(analysed) == {"train.py"}


def test_a_file_that_starts_to_import_is_found_from_the_module(write, root):
    helper, script = write({"helper.py": SCALING, "train.py": training(HARMLESS)})
    open_now = workspace()
    assert open_now.check([helper]).findings == []
    open_now.edit(script, training().encode())
    open_now.edit(root / "untitled.py", training().encode())
    assert open_now.dependents.of([helper]) == {helper, script, root / "untitled.py"}
    assert places(open_now.check([helper]).findings) == LEAK


def test_a_module_named_after_a_library_starts_to_supply_what_is_imported(write):
    script, module = write({"train.py": training("from scipy import prepare"), "scipy.py": "x = 1"})
    open_now = workspace()
    assert open_now.check([script]).findings == []
    open_now.edit(module, b"def prepare(X):\n    return X.fillna(X.mean())\n")
    assert places(open_now.check([script]).findings) == [("LK104", "scipy.py")]


def test_unsaved_code_is_not_written_to_the_cache(write, cache_folder):
    [script] = write({"train.py": ""})
    open_now = workspace()
    open_now.edit(script, from_text(LEAKY, script))
    assert open_now.check([script]).findings
    assert not any(b"fit_transform(X)" in file.read_bytes() for file in cache_folder.glob("*/*"))


def test_cancelled_work_is_taken_up_where_it_stopped(write, analysed):
    def cancel(done, total):
        raise InterruptedError

    files = write({f"{name}.py": LEAKY for name in "abc"})
    open_now = workspace(cache=False, jobs=1)
    with pytest.raises(InterruptedError):
        open_now.check(files, cancel)
    assert len(analysed) == 1
    assert len(open_now.check(files).findings) == len(analysed) == 3
