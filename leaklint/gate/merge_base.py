"""The commit that `--since` compares with, or what to do about a reference that gives none."""

from pathlib import Path

from leaklint.errors import UsageError, nearest
from leaklint.sources import git

_DEEPEN = (
    " This is a shallow clone: run `git fetch --unshallow`, "
    "or set `fetch-depth: 0` (GitHub Actions) or `GIT_DEPTH: 0` (GitLab CI)."
)


def merge_base(root: Path, reference: str) -> str:
    commit = None
    try:
        commit = git.text(root, "rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}")
        return git.text(root, "merge-base", commit, "HEAD")
    except git.GitError:
        unrelated = f"`{reference}` and HEAD have no commit in common, so there is nothing to compare with."
        problem = unrelated if commit else _unknown_reference(root, reference)
        shallow = git.text(root, "rev-parse", "--is-shallow-repository") == "true"
        raise UsageError(f"--since: {problem}{_DEEPEN if shallow else ''}") from None


def _unknown_reference(root: Path, reference: str) -> str:
    known = git.text(root, "for-each-ref", "--format=%(refname:lstrip=2)").split()
    # A clone with one branch must be told to fetch, not to compare that branch with itself.
    itself = git.text(root, "branch", "--show-current")
    others = [name for name in known if name.removeprefix("origin/") not in (itself, "HEAD")]
    meant = nearest(reference, others, least_likeness=0.6)
    spelling = f"Did you mean `{meant}`? If not," if meant else "Check the spelling, or"
    branch = (reference.startswith("origin/") and reference.removeprefix("origin/")) or "BRANCH"
    return (
        f"git does not know `{reference}`. {spelling} run "
        f"`git fetch origin {branch}:refs/remotes/origin/{branch}` and use `origin/{branch}`."
    )
