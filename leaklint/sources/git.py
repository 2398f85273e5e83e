"""Asking git, without letting the checked repository choose anything that runs."""

import os
from collections.abc import Iterable
from pathlib import Path

LINK = "120000"
SUBMODULE = "160000"

_HOOK_VARIABLES = frozenset(
    f"GIT_{name}" for name in ("DIR", "WORK_TREE", "COMMON_DIR", "INDEX_FILE", "OBJECT_DIRECTORY", "PREFIX")
)


class GitError(Exception):
    """Git failed, and this is what it said."""


class NoGitError(GitError):
    pass


def work_tree(folder: Path) -> Path | None:
    """The nearest folder with a `.git`, spelt as `folder` is even if the way leads through a link."""
    return next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)


def tracked(root: Path) -> dict[str, str]:
    """The mode of each file in the index. Unlike a list of untracked files, this opens no `.gitignore`."""
    lines = (line.partition("\t") for line in fields(run(root, "ls-files", "--stage", "-z")))
    return {name: details[: len(LINK)] for details, _, name in lines}


def fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def text(root: Path, *arguments: str) -> str:
    return os.fsdecode(run(root, *arguments)).removesuffix("\n")


def run(root: Path, *arguments: str, given: bytes = b"", switched_off: Iterable[str] = ()) -> bytes:
    """The output of a git command. `switched_off` names settings to empty, since they hold commands."""
    import subprocess

    command = [_executable(), "-c", "core.fsmonitor=", "-C", str(root), *arguments]
    done = subprocess.run(command, input=given, env=_environment(root, switched_off), capture_output=True)
    if done.returncode:
        raise GitError(" ".join(os.fsdecode(done.stderr).split()))
    return done.stdout


def _executable() -> str:
    """Windows, and a PATH with an empty entry, would look in the working directory too."""
    name = "git.exe" if os.name == "nt" else "git"
    for candidate in (Path(folder, name) for folder in os.get_exec_path()):
        if candidate.is_absolute() and os.access(candidate, os.X_OK) and candidate.is_file():
            return str(candidate)
    raise NoGitError("git is not installed")


def _environment(root: Path, switched_off: Iterable[str]) -> dict[str, str]:
    # A hook's variables describe one repository, and make git take any folder for the top of it.
    dropped = _HOOK_VARIABLES if os.path.lexists(root / ".git") else ()
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    # A partial clone would fetch what it lacks, through whatever command its settings name.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    for number, key in enumerate(switched_off, int(environment.get("GIT_CONFIG_COUNT") or 0)):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
        environment["GIT_CONFIG_COUNT"] = str(number + 1)
    return environment
