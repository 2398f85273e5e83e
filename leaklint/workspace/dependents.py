"""The files whose analysis may depend on given ones, told without analysing any.

This may name too many, never too few. Whatever new way an analysis learns to depend on a file belongs here.
"""

import math
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count
from pathlib import Path

from leaklint.sources.discovery import CODE_SUFFIXES, walk
from leaklint.sources.files import SETTINGS_SUFFIXES
from leaklint.workspace.import_index import ImportIndex, module_name
from leaklint.workspace.settings_users import SettingsUsers
from leaklint.workspace.stages import Handovers
from leaklint.workspace.summaries import Summaries

UNMARKED_LIMIT = 5000
"""With more files and folders than this, a folder that nothing marks as a project is not taken for one."""
_MANY_DEPENDENTS = 200
"""With more, the whole project is named: recalling its results costs less than searching for the rest."""


class _TooLargeError(Exception):
    pass


class Dependents:
    """Lists the files of each project once."""

    def __init__(self, summaries: Summaries) -> None:
        self._summaries = summaries
        self._indexes: dict[Path, ImportIndex | None] = {}
        self._root = cache(lambda folder: summaries.project.layout.root(folder))
        self._nearby = cache(self._widest)
        self._settings = SettingsUsers(summaries, self)
        self.handovers = summaries.project.find_writers = Handovers(summaries, self)

    def of(self, given: Iterable[Path]) -> set[Path]:
        """The given files, and those that import or read them or load what they save, directly or not."""
        found: set[Path] = set()
        named = set(given)
        latest = set(named)
        for path in named:
            if path.suffix in SETTINGS_SUFFIXES:
                latest |= self._settings.readers(path, self._root(path.parent))
        while latest:
            latest = self.with_importers(latest) - found
            found |= latest
            by_root: dict[Path, list[Path]] = {}
            for path in latest:
                if path.suffix in CODE_SUFFIXES:
                    by_root.setdefault(self._root(path.parent), []).append(path)
            latest = set()
            for root, files in by_root.items():
                if len(set(files) - named) > _MANY_DEPENDENTS:
                    found.update(self.below(root))
                if not self._nearby(root, root).is_within(found):
                    latest |= self.handovers.readers(files, root) - found
                    latest |= self._settings.importers(files, root) - found
        return found

    def is_everything(self, found: set[Path], given: Iterable[Path]) -> bool:
        """Whether these are all the files of the projects of the given ones."""
        roots = {self._root(path.parent) for path in given}
        return all(self._nearby(root, root).is_within(found) for root in roots)

    def containing(self, folder: Path, words: Iterable[str]) -> set[Path]:
        """The scripts and notebooks in or below a folder that have any of these words."""
        return self._nearby(folder, self._root(folder)).containing(folder, words)

    def importing(self, root: Path, libraries: Iterable[str]) -> set[Path]:
        """The files of a project that may import any of these."""
        return set(self._nearby(root, root).mentioning({Path(f"{name}.py") for name in libraries}, set()))

    def with_importers(self, given: Iterable[Path], levels: float = math.inf) -> set[Path]:
        found = set(given)
        latest = set(found)
        while latest and (levels := levels - 1) >= 0:
            modules: dict[ImportIndex, set[Path]] = {}
            for path in sorted(latest):
                if path.suffix == ".py" and module_name(path).isidentifier():
                    for index in self._around(path):
                        modules.setdefault(index, set()).add(path)
            latest = {
                path
                for index, wanted in modules.items()
                for path in index.mentioning(wanted, apart_from=found)
                if not wanted.isdisjoint(self._summaries.imported_by(path))
            }
            found |= latest
        return found

    def below(self, folder: Path) -> list[Path]:
        """The scripts and notebooks of its project that are in or below a folder."""
        return self._nearby(folder, self._root(folder)).below(folder)

    def forget(self, path: Path) -> None:
        """Take note of an edit. A file that comes or goes needs a new instance."""
        for index in filter(None, self._indexes.values()):
            index.forget(path)
        self.handovers.forget()

    def share(self, other: "Dependents") -> None:
        """Take over the lists of files, for a project that differs only in its overlay."""
        for root, index in other._indexes.items():
            self._indexes[root] = index and index.seen_by(self._summaries)

    def _around(self, module: Path) -> list[ImportIndex]:
        project = self._nearby(module.parent, self._root(module.parent))
        # What git ignores is no part of its project, but may be imported from beside it.
        return [project] if module in project else [project, self._nearby(module.parent, module.parent)]

    def _widest(self, folder: Path, root: Path) -> ImportIndex:
        layout = self._summaries.project.layout
        upwards = [folder, *folder.parents]
        for above in reversed(upwards[: upwards.index(root) + 1]):
            if above not in self._indexes:
                self._indexes[above] = None if layout.is_shared(above) else self._walk(above)
            if walked := self._indexes[above]:
                return walked
        beside = [f"{folder / name}" for name in layout.listing(folder) if name.endswith(CODE_SUFFIXES)]
        return ImportIndex(folder, beside, self._summaries)

    def _walk(self, root: Path) -> ImportIndex | None:
        marked_root = self._summaries.project.layout.marked_root
        try:
            files = list(walk(root, None if marked_root(root) == root else _bounds(root, marked_root)))
        except _TooLargeError:
            return None
        return ImportIndex(root, files, self._summaries)


def _bounds(root: Path, marked_root: Callable[[Path], Path | None]) -> Callable[[Path], bool]:
    """Keeps the walk of an unmarked folder short, and out of other projects."""
    visited = count(1)

    def is_outside(path: Path) -> bool:
        if next(visited) > UNMARKED_LIMIT:
            raise _TooLargeError
        return marked_root(path.parent) != marked_root(root)

    return is_outside
