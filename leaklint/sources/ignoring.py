"""Applies `.gitignore` files as git does: never to a tracked file.

Git is asked only what it tracks. Its own walk waits for ever on a named pipe called `.gitignore`.
"""

import os
import re
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from leaklint.sources import git


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    ignores: bool
    folders_only: bool


@dataclass
class _IgnoreFile:
    folder: str
    lines: list[str]

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        relative = path[len(self.folder) :].replace(os.sep, "/").lstrip("/")
        for regex, ignores, folders_only in reversed(self._patterns):
            # The group is set when a parent matched. Git judges each name alone, as the walk reaches it.
            if (is_folder or not folders_only) and (match := regex.search(relative)) and not match.lastgroup:
                return ignores
        return None

    @cached_property
    def _patterns(self) -> list[_Pattern]:
        """Compiled late: where every file is tracked, none is needed."""
        from pathspec import GitIgnoreSpec

        patterns = []
        for line in self.lines:
            with suppress(ValueError, re.error):  # Git passes over a malformed pattern.
                (compiled,) = GitIgnoreSpec.from_lines([line.removesuffix("/")]).patterns
                if compiled.regex and compiled.include is not None:
                    patterns.append(_Pattern(compiled.regex, compiled.include, line.endswith("/")))
        return patterns


class Ignores(NamedTuple):
    """What is ignored in one folder. Paths are strings, which are several times as fast in a long walk."""

    files: tuple[_IgnoreFile, ...] = ()
    """The nearest first."""
    tracked: Callable[[], Container[str]] = frozenset
    """The tracked files, and the folders that hold them."""
    is_folder_ignored: Callable[[], bool] = bool
    """A walk enters an ignored folder only for the tracked files in it."""

    @classmethod
    def above(cls, root: Path) -> "Ignores":
        """Those of the enclosing git work tree, but for any that ignore `root`, which was asked for."""
        ignores = cls()
        if top := git.work_tree(root):
            for folder in reversed(root.parents[: len(root.relative_to(top).parts)]):
                ignores = ignores.within(folder, {".gitignore", ".git"} if folder == top else {".gitignore"})
        kept = tuple(file for file in ignores.files if not file.verdict(str(root), is_folder=True))
        return cls(kept, ignores.tracked)

    def within(self, folder: Path, names: Container[str]) -> "Ignores":
        """Those of a subfolder that holds `names`."""
        own = _read(folder, ".gitignore") if ".gitignore" in names else ()
        if ".git" in names:
            return Ignores(own + _read(folder, ".git/info/exclude"), cache(partial(_tracked, folder)))
        return Ignores(own + self.files, self.tracked, cache(partial(self._matches, str(folder), True)))

    def hides(self, path: str, is_folder: bool) -> bool:
        return bool(self.files) and path not in self.tracked() and self._matches(path, is_folder)

    def _matches(self, path: str, is_folder: bool) -> bool:
        verdicts = (file.verdict(path, is_folder) for file in self.files)
        return self.is_folder_ignored() or next((each for each in verdicts if each is not None), False)


def _tracked(root: Path) -> set[str]:
    paths: set[str] = set()
    prefix = str(root).rstrip(os.sep) + os.sep
    with suppress(git.GitError):
        for name in git.tracked(root):
            while name and (path := prefix + name.replace("/", os.sep)) not in paths:
                paths.add(path)
                name = name.rpartition("/")[0]
    return paths


def _read(folder: Path, name: str) -> tuple[_IgnoreFile, ...]:
    path = folder / name
    try:
        text = path.read_text("utf-8-sig", "surrogateescape") if path.is_file() else ""
    except OSError:
        return ()
    lines = [line.rstrip(" ") for line in text.split("\n") if line.strip() and not line.startswith("#")]
    return (_IgnoreFile(str(folder), lines),) if lines else ()
