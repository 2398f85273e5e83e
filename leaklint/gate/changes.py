"""Checking a change: what touches the changed files, and what they brought about in any other."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from leaklint.errors import UsageError
from leaklint.gate.checking import Checker, Result
from leaklint.gate.effects import Effects
from leaklint.gate.history import Change, History, is_input, real
from leaklint.gate.merge_base import merge_base
from leaklint.sources import git
from leaklint.sources.discovery import CODE_SUFFIXES, walk
from leaklint.sources.files import SETTINGS_SUFFIXES
from leaklint.workspace.outcome import Item, touches


def check_named(
    checker: Checker, paths: Sequence[Path], files: list[Path], *, is_hook: bool = False
) -> Result:
    """What touches `files`, and what the uncommitted changes within `paths` brought about elsewhere."""
    given = set(files)
    if not (change := _uncommitted(checker, paths, given, is_hook)).earlier:
        # With no change to judge, a named file answers for whatever would not be found without it.
        change = Change(dict.fromkeys(given.intersection(paths)))
    if not change.earlier:
        return checker.check(files)
    effects = Effects(checker.workspace, change, checker.progress)
    dependents = effects.dependents()
    effects.analyse(given, dependents | checker.workspace.dependents_of(given - dependents))
    outcome = effects.now.outcome(
        lambda entry, item: touches(entry, item, given) or effects.is_new(entry, item)
    )
    return checker.judge(files, outcome)


def check_since(checker: Checker, paths: Sequence[Path], files: list[Path], reference: str) -> Result:
    """Of what concerns `files`, that which touches a file changed since `reference` or was not there then."""
    workspace, scope = checker.workspace, set(files)
    change = _since(checker, paths, scope, reference)
    changed = change.earlier.keys()
    touched = scope & changed
    effects = Effects(workspace, change, checker.progress)
    dependents = effects.dependents()
    if any(map(workspace.may_run, dependents - scope)):
        dependents &= workspace.dependents_of(scope) | effects.dependents(within=paths)
    effects.analyse(touched, dependents)

    def counts(entry: Path, item: Item) -> bool:
        if touches(entry, item, scope):
            return touches(entry, item, changed) or effects.is_new(entry, item)
        return effects.is_new(entry, item) and not touched.isdisjoint(
            effects.now.results[entry].dependencies.files
        )

    checked = touched | (scope & (dependents | effects.now.results.keys()))
    result = checker.judge([path for path in files if path in checked], effects.now.outcome(counts))
    # Of the other files only some findings are known, so their suppressions and records cannot be judged.
    return replace(
        result,
        judged={path: codes for path, codes in result.judged.items() if path in changed},
        mistakes=[notice for notice in result.mistakes if notice.location.path in changed],
        unused=[notice for notice in result.unused if notice.location.path in changed],
    )


def _uncommitted(checker: Checker, paths: Sequence[Path], files: set[Path], is_hook: bool) -> Change:
    """pre-commit names no deleted file, settings file or file of a submodule, so the hook adds those."""
    named = {*paths, *map(real, paths)}
    folders = {path if path.is_dir() else path.parent for path in paths} | (
        {Path.cwd()} if is_hook else set()
    )
    # A run on a whole work tree reports everything in it anyway.
    roots = {root for root in map(git.work_tree, folders) if root and root not in named}

    def is_named(path: Path) -> bool:
        return not named.isdisjoint((path, *path.parents))

    def is_watched(path: Path) -> bool:
        if not is_hook or path in files:
            return path in files or (is_input(path) and is_named(path))
        is_nameable = path.suffix not in SETTINGS_SUFFIXES and path.exists() and git.work_tree(path) in roots
        return is_input(path) and (is_named(path) or not is_nameable)

    history = History(checker.workspace.project.files, is_watched)
    for root in roots:
        # With no commit yet, or no git, every file is new.
        with suppress(git.GitError):
            # pre-commit sets this for a push, and for `pre-commit run --from-ref`.
            start = os.environ.get("PRE_COMMIT_FROM_REF")
            history.compare(root, git.text(root, "merge-base", "--", start, "HEAD") if start else "HEAD")
    prefixes = tuple(f"{root}{os.sep}" for root in roots)
    return history.change((name for name in map(str, files) if name.startswith(prefixes)), paths)


def _since(checker: Checker, paths: Sequence[Path], files: set[Path], reference: str) -> Change:
    start = Path(os.path.commonpath(paths or [Path.cwd()]))
    folder = next(folder for folder in (start, *start.parents) if folder.is_dir())
    history = History(checker.workspace.project.files, lambda path: path in files or is_input(path))
    try:
        root = git.work_tree(folder) or Path(git.text(folder, "rev-parse", "--show-toplevel"))
        history.compare(root, merge_base(root, reference))
    except git.NoGitError:
        raise UsageError("--since needs git; install it and put it on the PATH") from None
    except git.GitError as error:
        raise UsageError(f"--since needs a git work tree, but in {folder} git says: {error}") from None
    present = walk(root, suffixes=CODE_SUFFIXES + SETTINGS_SUFFIXES)
    return history.change([*present, *map(str, files)], paths)
