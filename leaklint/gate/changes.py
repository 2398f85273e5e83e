"""What has changed since a git reference, for `--since`."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from leaklint.errors import UsageError
from leaklint.gate.checking import Checker, Result

_DEEPEN = (
    " This is a shallow clone: run `git fetch --unshallow`, "
    "or set `fetch-depth: 0` (GitHub Actions) or `GIT_DEPTH: 0` (GitLab CI)."
)


def check_changes(checker: Checker, paths: Sequence[Path], files: list[Path], reference: str) -> Result:
    """Check `files`, keeping the findings whose location or trace touches a changed file."""
    start = Path(os.path.commonpath(paths))
    changed = _changed(next(folder for folder in (start, *start.parents) if folder.is_dir()), reference)
    changed.update(map(_real, checker.overlay))

    def is_changed(path: Path) -> bool:
        # Git names a changed submodule by its folder.
        return not changed.isdisjoint((real := _real(path), *real.parents))

    touched = list(filter(is_changed, files))
    # A changed module outside `files` can be part of a leak in any of them.
    elsewhere = any(path.suffix == ".py" and path.exists() for path in changed - set(map(_real, touched)))
    result = checker.check(files if elsewhere else touched)
    return replace(
        result,
        findings=[finding for finding in result.findings if any(map(is_changed, finding.paths))],
        evaluations=[each for each in result.evaluations if any(map(is_changed, each.paths))],
        suppressed=[each for each in result.suppressed if any(map(is_changed, each.finding.paths))],
        judged={path: codes for path, codes in result.judged.items() if is_changed(path)},
        mistakes=[notice for notice in result.mistakes if is_changed(notice.location.path)],
        unused=[notice for notice in result.unused if is_changed(notice.location.path)],
    )


def _changed(folder: Path, reference: str) -> set[Path]:
    """What differs from the merge base with `reference`: committed, staged, unstaged or untracked."""
    root = Path(_git(folder, "rev-parse", "--show-toplevel"))
    base = _merge_base(root, reference)
    tracked = _git(root, "diff", "--name-only", "--no-renames", "-z", base, "--")
    untracked = _git(root, "ls-files", "--others", "--exclude-standard", "-z")
    return {_real(root / name) for name in f"{tracked}\0{untracked}".split("\0") if name}


def _merge_base(root: Path, reference: str) -> str:
    commit = None
    try:
        commit = _git(root, "rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}")
        return _git(root, "merge-base", commit, "HEAD")
    except UsageError:
        unrelated = f"`{reference}` and HEAD have no commit in common, so there is nothing to compare with."
        problem = unrelated if commit else _unknown_reference(root, reference)
        shallow = _git(root, "rev-parse", "--is-shallow-repository") == "true"
        raise UsageError(f"--since: {problem}{_DEEPEN if shallow else ''}") from None


def _unknown_reference(root: Path, reference: str) -> str:
    from difflib import get_close_matches

    known = _git(root, "for-each-ref", "--format=%(refname:lstrip=2)").split()
    # A clone with one branch must be told to fetch, not to compare that branch with itself.
    itself = _git(root, "branch", "--show-current")
    others = [name for name in known if name.removeprefix("origin/") not in (itself, "HEAD")]
    nearest = get_close_matches(reference, others, n=1)
    spelling = f"Did you mean `{nearest[0]}`? If not," if nearest else "Check the spelling, or"
    branch = (reference.startswith("origin/") and reference.removeprefix("origin/")) or "BRANCH"
    return (
        f"git does not know `{reference}`. {spelling} run "
        f"`git fetch origin {branch}:refs/remotes/origin/{branch}` and use `origin/{branch}`."
    )


def _git(folder: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except FileNotFoundError:
        raise UsageError("--since needs git; install it and put it on the PATH") from None
    if done.returncode:
        reason = " ".join(os.fsdecode(done.stderr).split())
        raise UsageError(f"--since needs a git work tree, but in {folder} git says: {reason}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
