"""A finding that a change brought about is reported, whichever file it rests on."""

import pytest

from tests.programs import CALLER, CLEAN, HELPER, RESAMPLE, SCALE, SCALED, program

from .test_random_edits import KEEPS, STEPS, STUDY, VERSIONS

HOOK = ("--pre-commit", "--force-exclude")
OFF, ON = "SCALE = False\n", "SCALE = True\n"
SWITCHED = program(f"import config\nif config.SCALE:\n    {SCALE}")
LEAK = ["train.py LK101"]


def committed(here, files):
    here.git("init")
    for name, text in files.items():
        here.write(name, text)
    here.commit()


@pytest.fixture
def switched(here):
    """`train.py` leaks once `config.py` says so. `old.py` imports that too, and has always leaked."""
    committed(
        here,
        {
            "config.py": OFF,
            "train.py": SWITCHED,
            "old.py": program(f"import config\nprint(config.SCALE)\n{RESAMPLE}"),
        },
    )
    return here


def gates(here, *changed):
    """What the hook, --since and a run on the changed files agree on."""
    found = here.found("--since", "HEAD")
    assert here.found(*HOOK, *changed) == found
    assert not changed or here.found(*changed) == found
    return found


@pytest.mark.parametrize(
    ("name", "step", "code"),
    [("config.py", STEPS[5], "LK204"), ("config.py", STEPS[6], "LK101"), ("factory.py", STEPS[7], "LK101")],
    ids=["features", "flag", "factory"],
)
def test_an_edit_that_is_on_no_trace(here, name, step, code):
    committed(here, {name: VERSIONS[name][0], "train.py": program(step)})
    here.write(name, VERSIONS[name][-1])
    assert gates(here, name) == [f"train.py {code}"]


def test_old_leaks_of_importers_stay_out(switched):
    switched.write("config.py", ON)
    assert gates(switched, "config.py") == LEAK
    switched.commit()
    switched.write("config.py", f"{ON}SEED = 1\n")
    assert gates(switched, "config.py") == []


def test_a_deleted_module_uncovers_another(here):
    committed(here, {"helper.py": KEEPS, "src/helper.py": HELPER, "train.py": CALLER})
    here.git("rm", "helper.py")
    assert gates(here) == ["src/helper.py LK101"]


def test_a_new_package_file_changes_what_an_import_means(here):
    committed(here, {"helper.py": HELPER, "jobs/helper.py": KEEPS, "jobs/train.py": CALLER})
    here.write("jobs/__init__.py", "")
    assert gates(here, "jobs/__init__.py") == ["helper.py LK101"]


def test_a_function_loses_its_only_sound_caller(here):
    committed(here, {"study.py": STUDY, "a.py": program(STEPS[8]), "b.py": program(STEPS[8])})
    here.write("a.py", CLEAN)
    assert gates(here, "a.py") == []
    here.commit()
    here.write("b.py", CLEAN)
    assert gates(here, "b.py") == here.found() == ["study.py LK101"]


def test_a_new_importer_does_not_answer_for_a_module_s_own_leak(here):
    committed(here, {"helper.py": SCALED + KEEPS})
    here.write("train.py", CALLER)
    assert gates(here, "train.py") == []


def test_a_changed_script_answers_for_an_unreadable_helper(here):
    committed(here, {"helper.py": "def prepare(:", "train.py": CALLER})
    here.write("train.py", f"{CALLER}# edited\n")
    assert gates(here, "train.py") == ["helper.py LK001"]


def test_an_excluded_module_can_bring_a_leak_about(switched):
    switched.configure('exclude = ["config.py"]')
    switched.commit()
    switched.write("config.py", ON)
    assert gates(switched, "config.py") == LEAK


def test_an_importer_is_run_with_its_own_rules(here):
    here.configure('ignore = ["LK101"]')
    here.configure("", "strict")
    committed(here, {"config.py": OFF, "strict/train.py": SWITCHED})
    here.write("config.py", ON)
    assert gates(here, "config.py") == ["strict/train.py LK101"]


@pytest.mark.parametrize("link", ["app/config.py", "app/shared"])
def test_a_module_that_is_imported_through_a_link(here, link):
    is_file = link.endswith(".py")
    here.write(
        "app/train.py",
        SWITCHED if is_file else SWITCHED.replace("import config", "from shared import config"),
    )
    (here.root / link).symlink_to("../common/config.py" if is_file else "../common")
    committed(here, {"common/config.py": OFF})
    here.write("common/config.py", ON)
    assert gates(here, "common/config.py") == ["app/train.py LK101"]


@pytest.fixture
def reading_settings(monkeypatch):
    """Makes every finding depend on there being a `params.yaml` beside the script that says `leak`."""
    from leaklint import analysis

    analyse = analysis.analyse

    def reading(entry, project, *arguments):
        found = analyse(entry, project, *arguments)
        is_on = project.read_settings(entry.path.with_name("params.yaml")) == b"leak"
        return found if is_on else found._replace(findings=())

    monkeypatch.setattr(analysis, "analyse", reading)


@pytest.mark.parametrize("earlier", [{}, {"new/params.yaml": "sound"}], ids=["looked for", "read"])
def test_a_settings_file_is_a_dependency(here, reading_settings, earlier):
    script = f"{SCALED}\nimport yaml\nyaml.safe_load(open('params.yaml'))"
    committed(here, {"new/train.py": script, "old/train.py": script, "old/params.yaml": "leak", **earlier})
    assert here.found() == ["old/train.py LK101"]
    here.write("new/params.yaml", "leak")
    here.git("add", "--all")
    assert gates(here) == ["new/train.py LK101"]


def test_the_hook_leaves_out_what_pre_commit_was_told_to(switched):
    switched.write("archive/retired.py", SCALED)
    switched.git("add", "--all")
    assert switched.found(*HOOK) == []


def test_the_hook_of_a_push_compares_with_where_it_starts(switched, monkeypatch):
    switched.git("branch", "pushed")
    switched.git("rm", "config.py")
    switched.commit()
    assert switched.found(*HOOK) == []
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "pushed")
    assert switched.found(*HOOK) == LEAK


@pytest.mark.parametrize("in_git", [True, False])
def test_with_no_change_to_judge_a_named_file_answers_for_what_rests_on_it(here, in_git):
    here.write("config.py", VERSIONS["config.py"][-1])
    here.write("train.py", program(STEPS[5]))
    here.write("old.py", program(f"import config\nprint(config.FEATURES)\n{RESAMPLE}"))
    if in_git:
        committed(here, {})
    assert here.found("config.py") == ["train.py LK204"]


def test_a_named_file_does_not_answer_for_a_leak_that_is_found_without_it(here):
    here.write("train.py", program(STEPS[7]))
    assert here.found() == LEAK
    here.write("factory.py", VERSIONS["factory.py"][-1])
    assert here.found() == LEAK
    assert here.found("factory.py") == []


def test_since_keeps_to_the_paths(here):
    files = {"config.py": OFF, "train.py": SWITCHED}
    committed(here, {f"{folder}/{name}": text for folder in "ab" for name, text in files.items()})
    here.write("a/config.py", ON)
    here.write("b/config.py", ON)
    for path in ("a", "a/config.py", "a/train.py"):
        assert here.found("--since", "HEAD", path) == ["a/train.py LK101"]


def test_since_in_a_hook_of_a_linked_work_tree(here, monkeypatch):
    committed(here, {"src/old.py": SCALED, "src/train.py": CLEAN})
    here.git("worktree", "add", "../linked")
    monkeypatch.chdir("../linked")
    monkeypatch.setenv("GIT_DIR", str(here.root / ".git/worktrees/linked"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(here.root / ".git/worktrees/linked/index"))
    here.write("../linked/src/train.py", SCALED)
    assert here.found("--since", "main", "src") == ["src/train.py LK101"]


def test_only_the_changed_files_of_a_submodule_count(switched):
    switched.git("init", "../outer")
    switched.git(
        "-C", "../outer", "-c", "protocol.file.allow=always", "submodule", "add", switched.root, "inner"
    )
    switched.git("-C", "../outer", "commit", "--message", "Add")
    switched.write("../outer/inner/config.py", ON)
    expected = ["../outer/inner/train.py LK101"]
    assert switched.found("--since", "HEAD", "../outer") == expected
    switched.git("-C", "../outer/inner", "commit", "--all", "--message", "Scale")
    assert switched.found("--since", "HEAD", "../outer") == expected


def test_a_partial_clone_that_lacks_the_earlier_text_errs_towards_reporting(switched, monkeypatch):
    switched.git("config", "uploadpack.allowFilter", "true")
    switched.write("config.py", ON)
    switched.commit()
    switched.git("clone", "--filter=blob:none", switched.root.as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    assert switched.found("--since", "HEAD~1") == ["old.py LK201", *LEAK]
