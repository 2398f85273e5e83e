"""File patterns, read as ruff reads them."""

import os
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path


class Globs:
    """Globs that match a file or folder by its name, or by its path from `root`."""

    def __init__(self, root: Path, globs: Iterable[str] = ()) -> None:
        self._root = root
        # `**/` also stands for no folder at all.
        spellings = {spelling for glob in globs for spelling in (glob, glob.replace("**/", ""))}
        self._names = [name for glob in spellings if "/" not in (name := glob.rstrip("/"))]
        escaped_root = str(root).replace("[", "[[]")
        self._paths = [os.path.normpath(Path(escaped_root, glob)) for glob in spellings]

    def match(self, path: Path) -> bool:
        if not self._paths:
            return False
        named = any(fnmatch(path.name, glob) for glob in self._names)
        matches = named or any(fnmatch(str(path), glob) for glob in self._paths)
        # What the folders above a project are called is none of its business.
        return matches and not self._root.is_relative_to(path)

    def cover(self, path: Path) -> bool:
        """Whether `path` matches, or lies in a folder that does."""
        return any(map(self.match, (path, *path.parents)))
