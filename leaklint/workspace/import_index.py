"""The files of one project, narrowed down by the names of the modules that they may import.

On a first visit their bytes are searched for the names. A project that is checked again is worth an index
of what each file imports, after which an unchanged file costs one `stat`. Files go by their relative names
here: with thousands of them, making a `Path` of each would take longer than all the rest.
"""

import os
from collections.abc import Iterable, Set
from contextlib import suppress
from pathlib import Path

from leaklint.sources import reading
from leaklint.sources.discovery import CODE_SUFFIXES
from leaklint.sources.imports import Outline, outline
from leaklint.sources.source import Unreadable
from leaklint.sources.versions import is_settled, stamp_of
from leaklint.workspace.summaries import Summaries

_MOST_NAMES_SEARCHED = 32
_BYTES_KEPT = 32 << 20


def module_name(module: Path) -> str:
    return module.parent.name if module.stem == "__init__" else module.stem


class ImportIndex:
    def __init__(self, root: Path, files: Iterable[str], summaries: Summaries) -> None:
        self._root = root
        self._prefix = str(root).rstrip(os.sep) + os.sep
        self._summaries, self._cache = summaries, summaries.cache
        self._overlay = summaries.project.files.overlay
        unsaved = (str(path) for path in self._overlay if path.suffix in CODE_SUFFIXES)
        self._files = {
            file.removeprefix(self._prefix) for file in (*files, *unsaved) if file.startswith(self._prefix)
        }
        self._index: dict[str, str] | None = None
        self._summarised: dict[str, str | None] = {}
        self._kept: dict[str, bytes] = {}
        self._room = _BYTES_KEPT
        self._containing: dict[tuple[str, str], set[str]] = {}

    def seen_by(self, summaries: Summaries) -> "ImportIndex":
        """For the same files on disk under another overlay."""
        other = ImportIndex(self._root, (self._prefix + file for file in self._files), summaries)
        other._index, other._kept, other._room = self._index, self._kept, self._room
        other._containing = self._containing
        return other

    def __contains__(self, path: Path) -> bool:
        return self._relative(path) in self._files

    def below(self, folder: Path) -> list[Path]:
        start = f"{folder}{os.sep}"
        return [self._root / file for file in self._files if (self._prefix + file).startswith(start)]

    def is_within(self, paths: Set[Path]) -> bool:
        return len(paths) >= len(self._files) and self._files <= set(map(self._relative, paths))

    def forget(self, path: Path) -> None:
        self._kept.pop(self._relative(path), None)
        self._summarised.pop(self._relative(path), None)
        if path not in self._overlay:  # unsaved text is taken to contain every word
            self._containing = {}
        if self._index:
            self._index.pop(self._relative(path), None)

    def mentioning(self, modules: set[Path], apart_from: set[Path]) -> list[Path]:
        files = self._files.difference(map(self._relative, apart_from))
        if self._index is None:
            self._index = self._updated_index(files) if files else None
        index = self._index or {}
        names = set(map(module_name, modules))
        # A relative import loads a package without naming it.
        packages = tuple(
            self._relative(module).removesuffix(module.name)
            for module in modules
            if module.stem == "__init__"
        )
        unsaved = set(map(self._relative, self._overlay))
        return [
            self._root / file
            for file in files
            if file in unsaved or file.startswith(packages) or self._may_import(file, index.get(file), names)
        ]

    def containing(self, folder: Path, words: Iterable[str]) -> set[Path]:
        """The files in or below a folder in whose bytes any of these stands."""
        start = f"{folder}{os.sep}".removeprefix(self._prefix)
        found: set[str] = set()
        for word in words:
            if (start, word) not in self._containing:
                self._summaries.checkpoint()
                below = (file for file in self._files if file.startswith(start))
                self._containing[start, word] = {file for file in below if self._has(file, word.encode())}
            found |= self._containing[start, word]
        unsaved = (path for path, stand_in in self._overlay.items() if stand_in is not None and path in self)
        return {*(self._root / file for file in found), *(path for path in unsaved if folder in path.parents)}

    def _has(self, file: str, word: bytes) -> bool:
        try:
            return word in (data := self._bytes(file)) or b"\0" in data[:4]
        except Unreadable:
            return False

    def _relative(self, path: Path) -> str:
        return str(path).removeprefix(self._prefix)

    def _may_import(self, file: str, indexed: str | None, names: set[str]) -> bool:
        if indexed is None:
            indexed = self._from_summary(file)
        if indexed is not None:
            return not names.isdisjoint(indexed.split())
        if len(names) > _MOST_NAMES_SEARCHED:
            return True
        try:
            data = self._bytes(file)
        except Unreadable:
            return False
        # Only ASCII is spelt alike in every encoding, and not even that in UTF-16.
        return b"\0" in data[:4] or any(not name.isascii() or name.encode() in data for name in names)

    def _from_summary(self, file: str) -> str | None:
        if file not in self._summarised:
            path = self._root / file
            is_known = self._summaries.has_read(path)
            self._summarised[file] = (
                _imported_names(self._summaries.summary(path).outline) if is_known else None
            )
        return self._summarised[file]

    def _bytes(self, file: str) -> bytes:
        """Each link in a chain of importers means another search, so what fits is kept."""
        if (data := self._kept.get(file)) is None:
            path = self._root / file
            # Most of a notebook is its outputs, which are not worth searching once its code is at hand.
            is_at_hand = reading.is_notebook(path) and self._summaries.has_read(path)
            cells = self._summaries.project.read(path).cells if is_at_hand else ()
            data = (
                "\n".join(cell.text for cell in cells).encode(errors="replace")
                if cells
                else reading.contents(path)
            )
            if len(data) <= self._room:
                self._kept[file] = data
                self._room -= len(data)
        return data

    def _updated_index(self, files: set[str]) -> dict[str, str]:
        if self._cache is None:
            return {}
        key = "index", self._prefix
        stored = self._cache.get(dict[str, tuple[str, str]], *key)
        if stored is None:
            self._cache.put({}, *key)
            return {}
        index, fresh = {}, {}
        for file in files:
            # A file that stays out of the index is searched, and any fault with it then comes to light.
            with suppress(Exception):
                status = os.stat(self._prefix + file)  # noqa: PTH116
                if (record := stored.get(file)) and record[0] == stamp_of(status):
                    index[file] = record[1]
                elif is_settled(status):
                    index[file] = _imported_names(outline(reading.read(self._root / file)))
                    fresh[file] = stamp_of(status), index[file]
        if fresh:
            self._cache.put({file: stored[file] for file in self._files & stored.keys()} | fresh, *key)
        return index


def _imported_names(found: Outline) -> str:
    modules = (module for statement in found.imports for module in statement.modules())
    return " ".join({module.rpartition(".")[2] for module in modules})
