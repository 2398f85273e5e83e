import pytest

from tests.programs import CALLER, CLEAN, HELPER, RESAMPLED, SCALED

SINCE = ("--since", "main")


@pytest.fixture
def branch(here):
    """A branch of a repository that has one old leak, and another across two files."""
    here.git("init")
    here.write("old.py", SCALED)
    here.write("clean.py", CLEAN)
    here.write("src/helper.py", HELPER)
    here.write("src/train.py", CALLER)
    here.commit()
    here.git("switch", "--create", "feature")
    return here


def test_nothing_changed(branch):
    assert branch.run(*SINCE).exit_code == 0


def test_committed_staged_unstaged_and_untracked_work_counts(branch):
    branch.write("committed.py", SCALED)
    branch.commit()
    branch.write("staged é.py", SCALED)
    branch.git("add", "--all")
    branch.write("clean.py", SCALED)
    branch.write("new/untracked.py", SCALED)
    names = ["clean.py", "committed.py", "new/untracked.py", "staged é.py"]
    assert branch.found(*SINCE) == [f"{name} LK101" for name in names]


def test_later_work_on_the_base_does_not_count(branch):
    branch.git("switch", "main")
    branch.write("old.py", CLEAN)
    branch.commit()
    branch.git("switch", "feature")
    assert branch.found(*SINCE) == []


@pytest.mark.parametrize("checked", [".", "helper.py", "train.py"])
@pytest.mark.parametrize(
    ("changed", "text"), [("helper.py", HELPER), ("train.py", CALLER)], ids=["at", "via"]
)
def test_a_change_anywhere_on_the_trace_counts(branch, monkeypatch, checked, changed, text):
    branch.write(f"src/{changed}", f"{text}# edited\n")
    monkeypatch.chdir("src")
    assert branch.found(*SINCE, checked) == ["helper.py LK101"]


def test_deleted_and_renamed_files(branch):
    branch.git("rm", "clean.py")
    branch.git("mv", "old.py", "renamed.py")
    assert branch.found(*SINCE) == ["renamed.py LK101"]


def test_a_repository_reached_through_a_link_from_outside(branch, monkeypatch):
    branch.write("new.py", RESAMPLED)
    monkeypatch.chdir(branch.root.parent)
    (branch.root.parent / "link").symlink_to(branch.root)
    assert branch.found(*SINCE, "link") == ["link/new.py LK201"]


@pytest.mark.parametrize("reference", ["origin/mian", "", "--all", "old.py"])
def test_an_unknown_reference_is_refused(branch, reference):
    message = branch.refusal(f"--since={reference}")
    assert f"git does not know `{reference}`" in message
    assert "git fetch origin" in message


def test_the_nearest_other_branch_is_suggested(branch):
    assert "Did you mean `main`?" in branch.refusal("--since", "mian")
    assert "Did you mean" not in branch.refusal("--since", "featur")


@pytest.mark.parametrize("breadth", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_is_refused_with_a_remedy_that_works(branch, monkeypatch, breadth):
    branch.write("new.py", RESAMPLED)
    branch.commit()
    branch.git("clone", "--depth=1", breadth, branch.root.as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    message = branch.refusal("--since", "origin/main")
    assert "git fetch --unshallow" in message
    assert "fetch-depth: 0" in message
    branch.git("-C", "../clone", "fetch", "--unshallow")
    if breadth == "--single-branch":
        assert "git fetch origin main:refs/remotes/origin/main" in message
        branch.git("-C", "../clone", "fetch", "origin", "main:refs/remotes/origin/main")
    assert branch.found("--since", "origin/main") == ["new.py LK201"]


def test_unrelated_histories_are_refused(branch):
    branch.git("switch", "--orphan", "unrelated")
    branch.write("a.py", CLEAN)
    branch.commit()
    assert "no commit in common" in branch.refusal(*SINCE)


def test_without_a_repository_or_git(here, monkeypatch):
    here.write("a.py", CLEAN)
    assert "needs a git work tree" in here.refusal(*SINCE)
    monkeypatch.setenv("PATH", "")
    assert "needs git" in here.refusal(*SINCE)
