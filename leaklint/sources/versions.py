"""Telling whether a file on disk is still the one that was read."""

import hashlib
import os
import stat
import time
from pathlib import Path

ABSENT = "absent"
"""Both the stamp and the digest of a file that does not exist."""

_SECOND = 10**9
_LARGEST_HASHED = 1 << 30


def stamp_of(status: os.stat_result) -> str:
    """Changes with every write, even one that keeps the size and restores the modification time."""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def stamp(path: Path) -> str:
    try:
        return stamp_of(path.stat())
    except OSError:
        return ABSENT


def is_settled(status: os.stat_result) -> bool:
    """Whether the file system's clock has ticked since the last write, so that another would show."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    tick = _SECOND // 20 if status.st_ctime_ns % _SECOND else 2 * _SECOND
    return time.time_ns() - changed > tick


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(path: Path) -> str | None:
    """None if there is something else than an ordinary, readable file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_HASHED:
            return None
        with path.open("rb", buffering=0) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None if os.path.lexists(path) else ABSENT
