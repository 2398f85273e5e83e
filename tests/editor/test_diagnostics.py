import json
import shutil
import sys

from lsprotocol import types

from tests.editor.client import full_featured, started
from tests.programs import (
    CALLER,
    CLEAN,
    HELPER,
    IMPORTS,
    LOAD,
    RESAMPLED,
    SCALE,
    SCALED,
    SCORE,
    SPLIT,
    notebook,
)
from tests.user import UserFolder

FITTING = "StandardScaler().fit_transform(X)"


async def test_a_leak_is_marked_as_it_is_typed_and_unmarked_as_it_goes(editor):
    editor.write("train.py", CLEAN)
    uri = editor.open("train.py", CLEAN)
    assert await editor.codes(uri) == []
    editor.replace(uri, "pass", SCALE)
    assert await editor.codes(uri) == ["LK101"]
    (mark,) = editor.marks(uri)
    assert (mark.severity, editor.marked_text(uri, mark.range)) == (types.DiagnosticSeverity.Warning, FITTING)
    steps = [editor.marked_text(uri, step.location.range) for step in mark.related_information]
    assert steps[:2] == [FITTING, "train_test_split(X, y)"]
    editor.replace(uri, SCALE, "pass")
    assert await editor.codes(uri) == []


async def test_positions_survive_wide_characters_and_odd_line_ends(editor):
    text = "# \f\u2028\n" + CLEAN.replace("pass", "note = '😀é'; pass")
    uri = editor.open("train.py", text.replace("\n", "\r\n"))
    editor.replace(uri, "pass", SCALE)
    assert await editor.codes(uri) == ["LK101"]
    assert editor.marked_text(uri, editor.marks(uri)[0].range) == FITTING


async def test_untitled_text_and_odd_names(editor):
    uris = [editor.open(name, SCALED) for name in ("untitled:Untitled-1", "größe 100%.py", "no_suffix")]
    assert [await editor.codes(uri) for uri in uris] == [["LK101"]] * 3


async def test_closing_a_file_takes_its_marks_and_its_unsaved_text(editor):
    editor.write("helper.py", HELPER.replace(SCALE, "pass"))
    helper, train = editor.open("helper.py", HELPER), editor.open("train.py", CALLER)
    await editor.until_codes(helper, ["LK101"])
    editor.close(helper)
    assert await editor.codes(helper) == []
    assert (await editor.lenses(train))[0].command.title.startswith("verified")


async def test_a_page_that_is_reloaded_gets_its_marks_again(editor):
    uri = (editor.root / "train.py").as_uri()
    for _ in range(2):
        editor.client.diagnostics.clear()
        item = types.TextDocumentItem(uri, "python", 1, SCALED)
        editor.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        assert await editor.codes(uri) == ["LK101"]
    editor.texts[uri] = SCALED


async def test_an_open_helper_is_judged_by_a_closed_caller_without_flicker(editor):
    train = editor.write("train.py", CALLER)
    helper = editor.open("helper.py", HELPER)
    await editor.until_codes(helper, ["LK101"])
    assert train in [step.location.uri for step in editor.marks(helper)[0].related_information]
    editor.heard.clear()
    editor.replace(helper, "def prepare", "\ndef prepare")
    await editor.codes(helper)
    assert [len(each.diagnostics) for each in editor.heard if each.uri == helper] == [1]


async def test_a_function_that_a_caller_clears_is_never_marked(editor):
    leaky_alone = (
        f"{IMPORTS}def run(X, y, scales=True):\n    if scales:\n        {SCALE}\n    {SPLIT}    {SCORE}"
    )
    editor.write("train.py", f"{IMPORTS}from helper import run\n{LOAD}run(X, y, scales=False)\n")
    helper = editor.open("helper.py", leaky_alone)
    witness = editor.open("other.py", leaky_alone)
    await editor.until_codes(witness, ["LK101"])
    editor.replace(helper, "def run", "\ndef run")
    await editor.codes(helper)
    assert not any(each.diagnostics for each in editor.heard if each.uri == helper)


async def test_files_that_change_on_disk(editor):
    assert editor.registered[0].registrations[0].method == types.WORKSPACE_DID_CHANGE_WATCHED_FILES
    train = editor.open("train.py", CALLER.replace("from helper", "from lib.helper"))
    assert await editor.codes(train) == []
    helper = editor.write("lib/helper.py", HELPER)
    editor.announce("lib/helper.py", types.FileChangeType.Created)
    assert await editor.codes(helper) == ["LK101"]
    shutil.rmtree(editor.root / "lib")
    editor.announce("lib", types.FileChangeType.Deleted)
    assert await editor.codes(helper) == []


async def test_settings_apply_and_wrong_ones_are_shown(editor):
    uri, elsewhere = editor.open("a/train.py", SCALED), editor.open("b/train.py", SCALED)
    for settings, codes in [
        ('ignore = ["LK101"]', []),
        ('ignor = ["LK101"]', [None]),
        ("", ["LK101"]),
        ('exclude = ["train.py"]', []),
        ('baseline = "missing.json"', [None]),
    ]:
        editor.write("a/pyproject.toml", f"[tool.leaklint]\n{settings}")
        editor.announce("a/pyproject.toml")
        assert (await editor.codes(uri), await editor.codes(elsewhere)) == (codes, ["LK101"]), settings
    assert "missing.json" in editor.marks(uri)[0].message


async def test_a_baseline_hides_the_old_and_not_the_new(editor):
    editor.write("train.py", SCALED)
    editor.write("pyproject.toml", '[tool.leaklint]\nbaseline = "known.json"')
    uri = editor.open("train.py", SCALED)
    assert await editor.codes(uri) == [None]
    UserFolder(editor.root).run(str(editor.root), "--write-baseline", str(editor.root / "known.json"))
    editor.announce("known.json", types.FileChangeType.Created)
    assert await editor.codes(uri) == []
    editor.replace(uri, SPLIT, "X, y = SMOTE().fit_resample(X, y)\n" + SPLIT)
    assert await editor.codes(uri) == ["LK201"]


async def test_a_suppression_that_does_nothing_is_marked(editor):
    uri = editor.open("train.py", SCALED.replace(SCALE, f"# leaklint: ignore[LK101]\n{SCALE}"))
    assert await editor.codes(uri) == ["LK101", None]
    assert "misplaced" in editor.marks(uri)[1].message


async def test_installed_code_is_left_alone(editor):
    assert await editor.codes(editor.open("env/site-packages/theirs.py", SCALED)) == []


async def test_half_typed_code_keeps_its_marks_and_is_flagged_after_a_pause(editor):
    uri = editor.open("train.py", SCALED.replace(LOAD, f"{LOAD}#here\n"))
    await editor.codes(uri)
    typed = "#here"
    for text in ("print(", "print(\n", "print(\nX,"):
        editor.replace(uri, typed + "\nX =", text + "\nX =")
        typed = text
        assert "LK101" in await editor.codes(uri)
        assert editor.marked_text(uri, editor.marks(uri)[0].range) == FITTING
    assert all(each.diagnostics for each in editor.heard)
    assert [mark.code for mark in editor.heard[1].diagnostics] == ["LK101"]
    assert await editor.actions(uri, FITTING) == {}
    assert "held-out part" in await editor.hover(uri, "X_test, y_test))")
    await editor.until_codes(uri, ["LK101", "LK001"])
    editor.replace(uri, typed, "print(X)")
    assert await editor.codes(uri) == ["LK101"]


async def test_a_file_that_is_broken_when_opened_is_flagged_at_once(editor):
    assert await editor.codes(editor.open("train.py", SCALED + "def (")) == ["LK001"]


async def test_a_burst_of_edits_is_not_answered_one_by_one(editor):
    uri = editor.open("train.py", SCALED + "print(X.mean())\n" * 100 + "n = 0")
    for number in range(60):
        editor.replace(uri, f"n = {number}", f"n = {number + 1}")
    assert await editor.codes(uri) == ["LK101"]
    assert len([each for each in editor.heard if each.uri == uri]) < 30


async def test_a_notebook_is_followed_as_its_cells_change(editor):
    _, _, step, rest = editor.open_notebook("n.ipynb", None, IMPORTS + LOAD, "%time pass", SPLIT + SCORE)
    assert await editor.codes(step) == []
    editor.replace(step, "pass", SCALE)
    assert await editor.codes(step) == ["LK101"]
    (mark,) = editor.marks(step)
    assert editor.marked_text(step, mark.range) == FITTING
    assert "cell 4" in mark.message
    assert mark.related_information[-1].location.uri == rest
    editor.splice_cells("n.ipynb", 0, 0, "import (")
    editor.replace(rest, SPLIT, SPLIT + "if ")
    assert await editor.codes(step) == ["LK101"]
    assert "cell 5" in editor.marks(step)[0].message
    editor.splice_cells("n.ipynb", 3, 1)
    assert await editor.codes(step) == []


async def test_a_step_in_a_closed_notebook_names_its_cell(editor):
    closed = editor.write("n.ipynb", notebook("1", CALLER))
    helper = editor.open("helper.py", HELPER)
    await editor.until_codes(helper, ["LK101"])
    last = editor.marks(helper)[0].related_information[-1]
    assert (last.location.uri, last.message.startswith("cell 2, line 11: ")) == (closed, True)


async def test_a_notebook_as_jupyterlab_sends_it(editor):
    cells = [IMPORTS + "\n\n" + LOAD, "from helper import prepare", "pass", SPLIT + SCORE]
    saved = json.loads(notebook(*cells))
    saved["cells"].insert(1, {"cell_type": "markdown", "source": "Notes"})
    editor.write("work/n.ipynb", json.dumps(saved))
    helper = editor.write("work/helper.py", HELPER)
    uri = editor.open(".virtual_documents/work/n.ipynb", "\n\n\n".join(cells) + "\n")
    editor.replace(uri, "pass", SCALE)
    assert await editor.codes(uri) == ["LK101"]
    assert editor.marked_text(uri, editor.marks(uri)[0].range) == FITTING
    assert "line 1 of cell 5" in editor.marks(uri)[0].message
    editor.replace(uri, SCALE, f"print(\n\n\n{SCALE}")
    assert await editor.codes(uri) == ["LK101"]
    editor.replace(uri, f"print(\n\n\n{SCALE}", "X = prepare(X)")
    assert (await editor.codes(uri), await editor.codes(helper)) == ([], ["LK101"])


async def test_an_editor_that_watches_no_files_and_resolves_no_actions(tmp_path):
    command = (sys.executable, "-m", "leaklint", "--lsp", "--ignore", "LK201")
    async with started(tmp_path, types.ClientCapabilities(), command) as editor:
        uri, ignored = editor.open("train.py", SCALED), editor.open("other.py", RESAMPLED)
        assert (await editor.codes(uri), await editor.codes(ignored)) == (["LK101"], [])
        assert (await editor.actions(uri, FITTING))["Fix"].edit
        editor.write("pyproject.toml", '[tool.leaklint]\nignore = ["LK101"]')
        editor.save(uri)
        assert await editor.codes(uri) == []


FAULTY = """
from leaklint import analysis, cli
from leaklint.gate.checking import Checker
analyse, judge = analysis.analyse, Checker.judge
analysis.analyse = lambda entry, *rest: 1 / 0 if "ENGINE" in entry.cells[0].text else analyse(entry, *rest)
Checker.judge = lambda self, files, outcome: 1 / 0 if files[1:] else judge(self, files, outcome)
cli.main()
"""


async def test_an_internal_error_is_shown_and_logged_and_the_server_lives_on(tmp_path):
    async with started(tmp_path, full_featured(), (sys.executable, "-c", FAULTY, "--lsp")) as editor:
        uri = editor.open("train.py", SCALED + "# ENGINE")
        assert await editor.codes(uri) == [None]
        assert "not checked: internal error: ZeroDivisionError" in editor.marks(uri)[0].message
        editor.replace(uri, "ENGINE", "")
        assert await editor.codes(uri) == ["LK101"]
        second = editor.open("second.py", SCALED)
        assert await editor.codes(uri) == [None]
        editor.close(second)
        assert await editor.codes(uri) == ["LK101"]
        assert ["ZeroDivisionError" in entry.message for entry in editor.client.log_messages] == [True, True]


async def test_a_change_to_a_settings_file_that_the_code_reads(editor):
    uri = editor.open(
        "train.py",
        CLEAN.replace('"data.csv"', "yaml.safe_load(open('run.yaml'))['data']").replace(
            "import pandas", "import yaml, pandas"
        ),
    )
    for name in ("first.csv", "second.csv"):
        editor.write("run.yaml", f"data: {name}")
        editor.announce("run.yaml")
        assert name in await editor.hover(uri, "score(")


async def test_an_unsaved_stage_of_a_pipeline_bears_on_the_next(editor):
    saving = f"{IMPORTS}{LOAD}pass\npd.DataFrame(X).to_csv('features.csv')\n"
    editor.write("prepare.py", saving)
    training = f"{IMPORTS}{LOAD}X = pd.read_csv('features.csv')\n{SPLIT}{SCORE}"
    editor.write("train.py", training)
    prepare = editor.open("prepare.py", saving)
    assert await editor.codes(prepare) == []
    editor.replace(prepare, "pass", SCALE)
    await editor.until_codes(prepare, ["LK101"])
    assert "line 8 of prepare.py" in await editor.hover(editor.open("train.py", training), "X_train")


async def test_magics_as_jupyterlab_rewrites_them(editor):
    for timed in (
        f'# START_CELL_MAGIC("time", "")\n{SCALE}\n# END_CELL_MAGIC',
        f'get_ipython().run_cell_magic("prun", "", """{SCALE}\nname = "a"""")',
        f'get_ipython().run_line_magic("time", " {SCALE}")',
    ):
        uri = editor.open(".virtual_documents/n.ipynb", "\n\n\n".join([IMPORTS + LOAD, timed, SPLIT + SCORE]))
        assert await editor.codes(uri) == ["LK101"]
