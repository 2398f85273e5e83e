"""Which version of each file a run has seen."""

import hashlib
import os
import stat
import time
from pathlib import Path

_SECOND = 10**9
_LARGEST_HASHED = 1 << 30


def stamp(status: os.stat_result) -> str:
    """Changes with every write, even one that keeps the size and restores the modification time."""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def is_settled(status: os.stat_result) -> bool:
    """Whether the file system's clock has ticked since the last write, so that another would show."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    tick = _SECOND // 20 if status.st_ctime_ns % _SECOND else 2 * _SECOND
    return time.time_ns() - changed > tick


class FileVersions:
    def __init__(self) -> None:
        self._seen: dict[Path, tuple[str, str] | None] = {}

    def digest(self, path: Path) -> str | None:
        """Of the contents when first asked, or None if this is no ordinary, readable file."""
        if path not in self._seen:
            self._seen[path] = _version(path)
        version = self._seen[path]
        return version[0] if version else None

    def is_unchanged(self, path: Path) -> bool:
        """Whether all that was read from the file since its digest was taken belongs to that digest."""
        version = self._seen.get(path)
        try:
            return version is not None and version[1] == stamp(path.stat())
        except OSError:
            return False


def _version(path: Path) -> tuple[str, str] | None:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_HASHED:
            return None
        with path.open("rb", buffering=0) as file:
            return hashlib.file_digest(file, "sha256").hexdigest(), stamp(status)
    except OSError:
        return None
