"""The files of a project, as they are on disk unless an overlay says otherwise. Each is read once."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from leaklint.sources import reading, versions
from leaklint.sources.source import Source, Unreadable

Overlay = Mapping[Path, Source | bytes | None]
"""What stands in for files on disk: unsaved code, other contents, or None for no file."""

SETTINGS_SUFFIXES = (".cfg", ".ini", ".json", ".toml", ".yaml", ".yml")
"""Apart from code, the only files that an analysis may read. The gate watches no others."""

_SOURCES_KEPT = 2048


class Files:
    def __init__(self, overlay: Overlay) -> None:
        self.overlay = dict(overlay)
        self.read_ahead: dict[Path, Source] = {}
        self._edits: Counter[Path] = Counter()
        self._read = lru_cache(_SOURCES_KEPT)(self._read_edition)
        self._stamps: dict[Path, str] = {}
        self._digests: dict[Path, str | None] = {}

    def forget(self, path: Path) -> None:
        self._edits[path] += 1
        for memo in (self.read_ahead, self._stamps, self._digests):
            memo.pop(path, None)

    def has_looked_at(self, path: Path) -> bool:
        return path in self._stamps

    def exists(self, path: Path) -> bool:
        if path in self.overlay:
            return self.overlay[path] is not None
        return self.stamp(path) != versions.ABSENT

    def source(self, path: Path) -> Source:
        return self.read_ahead.get(path) or self._read(path, self._edits[path])

    def contents(self, path: Path) -> bytes | None:
        """None if there is no such file, or it cannot be read."""
        if path in self.overlay:
            stand_in = self.overlay[path]
            return stand_in if isinstance(stand_in, bytes) else None
        self.stamp(path)
        with suppress(Unreadable):
            return reading.contents(path)
        return None

    def stamp(self, path: Path) -> str:
        """Of the file on disk, taken before anything was read from it."""
        if path not in self._stamps:
            self._stamps[path] = versions.stamp(path)
        return self._stamps[path]

    def digest(self, path: Path) -> str | None:
        """Of the contents. None for unsaved code and special files, which no cached result may rest on."""
        if path not in self._digests:
            self.stamp(path)
            self._digests[path] = self._digest(path)
        return self._digests[path]

    def has_digest_of(self, path: Path, stamp: str) -> bool:
        """Whether `digest` describes what was read under `stamp`, in this process or another."""
        if self.digest(path) is None:
            return False
        return path in self.overlay or stamp == self.stamp(path) == versions.stamp(path)

    def _digest(self, path: Path) -> str | None:
        if path not in self.overlay:
            return versions.digest(path)
        if (stand_in := self.overlay[path]) is None:
            return versions.ABSENT
        return versions.digest_of(stand_in) if isinstance(stand_in, bytes) else None

    def _read_edition(self, path: Path, _edition: int) -> Source:
        self.stamp(path)
        if path not in self.overlay:
            return reading.read(path)
        stand_in = self.overlay[path]
        return stand_in if isinstance(stand_in, Source) else reading.from_bytes(stand_in or b"", path)
