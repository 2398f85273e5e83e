"""A bounded store of JSON values in the user's cache folder. Whatever goes wrong with it is only a miss."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

from leaklint.sources.atomic import write_atomically

T = TypeVar("T")

SIZE_LIMIT = 128 << 20
_SHARDS = 64
"""Each subfolder is held to its share of the limit, so that a run tidies only where it wrote."""
_DISK_BLOCK = 4096
_PATHS_KEPT = 4096


def open_cache() -> "Cache | None":
    if chosen := os.environ.get("LEAKLINT_CACHE_DIR"):
        return Cache(Path(chosen))
    with suppress(RuntimeError):
        # For a user with no home folder this may start with `~`, and would land in the checked tree.
        if (usual := Path(platformdirs.user_cache_dir("leaklint"))).is_absolute():
            return Cache(usual)
    return None


class Cache:
    """Keys are tuples of strings. Each also covers leaklint's own code and tables."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._program = _program_digest()
        self._written: set[Path] = set()

    def get(self, kind: type[T], *key: str) -> T | None:
        file = self._file(key)
        try:
            checksum, _, payload = file.read_bytes().partition(b"\n")
        except OSError:
            return None
        if checksum != _checksum(file, payload):
            return None
        with suppress(OSError):
            os.utime(file)  # what is in use is the last to be tidied away
        try:
            return _decoder(kind).decode(payload)  # type: ignore[arg-type, no-any-return]
        except msgspec.DecodeError:
            return None

    def put(self, value: object, *key: str) -> None:
        file = self._file(key)
        # JSON cannot hold a file name that is not valid Unicode.
        with suppress(OSError, UnicodeEncodeError):
            payload = msgspec.json.encode(value, enc_hook=os.fspath)
            if file.parent not in self._written:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds lines of private code
                file.parent.mkdir(exist_ok=True)
                self._written.add(file.parent)
            write_atomically(file, _checksum(file, payload) + b"\n" + payload, is_disposable=True)

    def tidy(self) -> None:
        while self._written:
            with suppress(OSError):
                _trim(self._written.pop(), SIZE_LIMIT // _SHARDS)

    def _file(self, key: tuple[str, ...]) -> Path:
        digest = hashlib.sha256(ascii((self._program, key)).encode())
        return self._folder.joinpath(f"shard-{digest.digest()[0] % _SHARDS}", digest.hexdigest()[:32])


@cache
def _decoder(kind: type[T]) -> msgspec.json.Decoder[T]:
    return msgspec.json.Decoder(
        kind, dec_hook=lru_cache(_PATHS_KEPT)(lambda path_type, name: path_type(name))
    )


def _checksum(file: Path, payload: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + payload).hexdigest().encode()


def _trim(shard: Path, room: int) -> None:
    with os.scandir(shard) as entries:
        files = [(entry.stat().st_mtime_ns, entry.stat().st_size, entry.name) for entry in entries]
    for _, size, name in sorted(files, reverse=True):
        room -= max(size, _DISK_BLOCK)
        if room < 0:
            (shard / name).unlink(missing_ok=True)


def _program_digest() -> str:
    """Covers all that decides a finding, apart from the checked code and the settings.

    An upgrade shows in the time of installation, which is far cheaper to ask for than contents or a version.
    """
    files = [f"{top}/__init__.py" for package in ("libcst", "networkx") for top in _folders_of(package)]
    for top in (*_folders_of("leaklint"), *_folders_of("leaklint.rules")):
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = set(subfolders) - {"__pycache__", "rules"}
            files += [f"{folder}/{name}" for name in names if name.endswith((".py", ".toml"))]
    versions = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, sorted(files))]
    return hashlib.sha256(f"{sys.version} {versions}".encode()).hexdigest()


def _folders_of(package: str) -> list[str]:
    spec = find_spec(package)
    return list(spec.submodule_search_locations or ()) if spec else []
