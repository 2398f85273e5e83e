"""What the files that have changed held at an earlier commit."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from leaklint.sources import git, reading
from leaklint.sources.discovery import CODE_SUFFIXES
from leaklint.sources.files import SETTINGS_SUFFIXES, Files


@dataclass
class Change:
    earlier: dict[Path, bytes | None] = field(default_factory=dict)
    """None for a file that is new, or `unknown`."""
    unknown: set[Path] = field(default_factory=set)
    """The files whose earlier contents git cannot give, as in a partial clone."""


class History:
    """Compares work trees with commits. Only the `watched` files count."""

    def __init__(self, files: Files, watched: Callable[[Path], bool]) -> None:
        self._files = files
        self._watched = watched
        self._change = Change()
        self._tracked: set[str] = set()
        self._links: list[Path] = []

    def compare(self, root: Path, commit: str) -> None:
        """Take in the committed, staged and unstaged changes of a work tree and its submodules."""
        differing = {path: old for path, old in _differing(root, commit) if self._watched(path)}
        blobs = _blobs(root, {blob for _, blob in differing.values() if blob})
        for path, (mode, blob) in differing.items():
            data = blobs.get(blob) if blob else None
            if mode == git.LINK and path.is_symlink() and os.fsencode(os.readlink(path)) == data:  # noqa: PTH115
                continue
            if blob and (data is None or mode == git.LINK):
                self._change.earlier[path] = None
                self._change.unknown.add(path)
            elif not self._is_still(path, data):
                self._change.earlier[path] = data
        for name, mode in git.tracked(root).items():
            self._tracked.add(f"{root}{os.sep}{name.replace('/', os.sep)}")
            if mode == git.LINK:
                self._links.append(root / name)
            elif mode == git.SUBMODULE and os.path.lexists(root / name / ".git"):
                self._compare_submodule(root, name, commit)

    def change(self, present: Iterable[str], named: Iterable[Path]) -> Change:
        """All that was taken in. Those of the `present` files that git does not track are new."""
        earlier = self._change.earlier
        for name in set(present) - self._tracked:
            if os.path.realpath(name) not in self._tracked and self._watched(path := Path(name)):
                earlier.setdefault(path, None)
        for path in filter(self._watched, self._files.overlay):
            earlier.setdefault(path, Files({}).contents(path))
        self._add_aliases([*self._links, *named])
        return self._change

    def _compare_submodule(self, root: Path, name: str, commit: str) -> None:
        # The files of one that is new, or lacks its earlier commit, stay untracked and so count as new.
        with suppress(git.GitError):
            self.compare(root / name, git.text(root, "rev-parse", "--verify", f"{commit}:./{name}"))

    def _is_still(self, path: Path, data: bytes | None) -> bool:
        """Line ends and a notebook's outputs make no difference."""
        if data is None or not self._files.exists(path):
            return data is None and not self._files.exists(path)
        if path.suffix in SETTINGS_SUFFIXES:
            return data == self._files.contents(path)
        return reading.from_bytes(data, path) == self._files.source(path)

    def _add_aliases(self, links: list[Path]) -> None:
        """A file that has changed has done so under every name that symbolic links give it."""
        change = self._change
        changed = {path: real(path) for path in change.earlier}
        for link in links if changed else ():
            if (target := real(link)) != link:
                for path in (path for path in changed if changed[path].is_relative_to(target)):
                    alias = link / changed[path].relative_to(target)
                    change.earlier.setdefault(alias, change.earlier[path])
                    change.unknown.update([alias] if path in change.unknown else [])


def is_input(path: Path) -> bool:
    return path.suffix.lower() in (*CODE_SUFFIXES, *SETTINGS_SUFFIXES)


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _differing(root: Path, commit: str) -> Iterator[tuple[Path, tuple[str, str | None]]]:
    """The files that may differ, each with its mode and blob at the commit."""
    # To compare a file, git would run the filter that is set for it, which may be a checked script.
    settings = git.fields(git.run(root, "config", "--list", "--name-only", "-z"))
    filters = [key for key in settings if key.startswith("filter.")]
    options = "--raw", "-z", "--no-renames", "--relative", "--ignore-submodules=all"
    listed = git.fields(git.run(root, "diff-index", *options, commit, "--", switched_off=filters))
    for details, name in zip(listed[::2], listed[1::2], strict=True):
        mode, _, blob, *_ = details.lstrip(":").split()
        yield root / name, (mode, blob if blob.strip("0") else None)


def _blobs(root: Path, wanted: set[str]) -> dict[str, bytes]:
    """Those that the repository has."""
    blobs = {}
    with suppress(git.GitError):
        asked = "".join(f"{blob}\n" for blob in wanted).encode()
        output = io.BytesIO(git.run(root, "cat-file", "--batch", given=asked) if asked else b"")
        while header := output.readline().split():
            if header[1] != b"missing":
                blobs[header[0].decode()] = output.read(int(header[2]) + 1)[:-1]
    return blobs
