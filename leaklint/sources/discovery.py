"""Finds the scripts and notebooks under the paths that a user gives."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from leaklint.sources.ignoring import Ignores

CODE_SUFFIXES = (".py", ".ipynb")
_INSTALLED_CODE = frozenset(
    {"__pycache__", "__pypackages__", "dist-packages", "node_modules", "site-packages"}
)
_SIGNS_OF_AN_ENVIRONMENT = frozenset({"pyvenv.cfg", "conda-meta"})


def discover(paths: Iterable[Path], excluded: Callable[[Path], bool]) -> list[Path]:
    """The files to check, sorted. A path that is named is always kept.

    A folder that cannot be listed is returned as if it were a file, so that reading it reports why.
    """
    found: set[Path] = set()
    for given in paths:
        path = Path(os.path.abspath(given))  # noqa: PTH100 - `resolve` would rename what is behind a link.
        is_folder = os.path.isdir(path)  # noqa: PTH112 - never raises.
        found.update(map(Path, walk(path, excluded)) if is_folder else [path])
    return sorted(found, key=Path.as_posix)


def walk(
    root: Path, excluded: Callable[[Path], bool] | None = None, suffixes: tuple[str, ...] = CODE_SUFFIXES
) -> Iterator[str]:
    """As strings: with thousands of files, making a `Path` of each takes longer than all the rest."""
    pending = [(root, Ignores.above(root))]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: (entry.path, entry.is_dir(follow_symlinks=False)) for entry in listing}
        except OSError:
            yield str(folder)
            continue
        if folder != root and not _SIGNS_OF_AN_ENVIRONMENT.isdisjoint(entries):
            continue
        ignores = ignores.within(folder, entries)
        for name, (path, is_folder) in entries.items():
            if not _is_wanted(name, is_folder, suffixes) or ignores.hides(path, is_folder):
                continue
            if excluded and excluded(folder / name):
                continue
            if is_folder:
                pending.append((folder / name, ignores))
            else:
                yield path


def is_installed(path: Path) -> bool:
    return not _INSTALLED_CODE.isdisjoint(path.parts)


def _is_wanted(name: str, is_folder: bool, suffixes: tuple[str, ...]) -> bool:
    if is_folder:
        return not name.startswith(".") and name not in _INSTALLED_CODE
    # macOS keeps a file's attributes in `._name`, and Emacs its lock in `.#name`.
    return name.lower().endswith(suffixes) and not name.startswith(("._", ".#"))
