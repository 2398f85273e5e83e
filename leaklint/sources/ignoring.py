"""Applies `.gitignore` files as git does."""

import os
import re
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    ignores: bool
    folders_only: bool


class _IgnoreFile(NamedTuple):
    folder: Path
    patterns: list[_Pattern]

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        relative = path.as_posix()[len(self.folder.as_posix()) :].lstrip("/")
        for regex, ignores, folders_only in reversed(self.patterns):
            # The group is set when a parent matched. Git judges each name alone, as the walk reaches it.
            if (is_folder or not folders_only) and (match := regex.search(relative)) and not match.lastgroup:
                return ignores
        return None


class Ignores(NamedTuple):
    """The ignore files in force in a folder, the nearest first."""

    files: tuple[_IgnoreFile, ...] = ()

    @classmethod
    def above(cls, root: Path) -> "Ignores":
        """Those of the enclosing git work tree, but for any that ignore `root`, which was asked for."""
        folders = []
        for folder in root.parents:
            folders.append(folder)
            if os.path.lexists(folder / ".git"):
                ignores = cls()
                for inner in reversed(folders):
                    ignores = ignores.within(
                        inner, {".gitignore", ".git"} if inner == folder else {".gitignore"}
                    )
                return cls(tuple(file for file in ignores.files if not file.verdict(root, is_folder=True)))
        return cls()

    def within(self, folder: Path, names: Container[str]) -> "Ignores":
        files = _read(folder, ".git/info/exclude") if ".git" in names else self.files
        return Ignores(_read(folder, ".gitignore") + files if ".gitignore" in names else files)

    def match(self, path: Path, is_folder: bool) -> bool:
        for file in self.files:
            if (verdict := file.verdict(path, is_folder)) is not None:
                return verdict
        return False


def _read(folder: Path, name: str) -> tuple[_IgnoreFile, ...]:
    path = folder / name
    try:
        text = path.read_text("utf-8-sig", "surrogateescape") if path.is_file() else ""
    except OSError:
        return ()
    lines = [line.rstrip(" ") for line in text.split("\n") if line.strip() and not line.startswith("#")]
    if not lines:
        return ()

    from pathspec import GitIgnoreSpec

    patterns = []
    for line in lines:
        with suppress(ValueError, re.error):  # Git passes over a malformed pattern.
            (compiled,) = GitIgnoreSpec.from_lines([line.removesuffix("/")]).patterns
            if compiled.regex and compiled.include is not None:
                patterns.append(_Pattern(compiled.regex, compiled.include, line.endswith("/")))
    return (_IgnoreFile(folder, patterns),)
