"""Replacing a file so that a crash leaves either the old content or the new."""

import os
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, data: bytes, *, is_disposable: bool = False) -> None:
    """Follows a symbolic link, and keeps the file's owner, mode and extended attributes.

    A disposable file is spared all that, and the wait for the disk.
    """
    target = path if is_disposable else path.resolve()
    draft = target.with_name(f".leaklint-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if not is_disposable and target.exists():
                _copy_permissions(target, draft)
            stream.write(data)
            stream.flush()
            if not is_disposable:
                os.fsync(stream.fileno())
        draft.replace(target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _copy_permissions(original: Path, draft: Path) -> None:
    import shutil

    if hasattr(os, "chown"):
        status = original.stat()
        # Only root may give a file away, but any member of its group may keep that.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    shutil.copystat(original, draft)
