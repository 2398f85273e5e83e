"""The files that import the given ones, so that a hook given one helper agrees with a run on everything."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count
from pathlib import Path

from leaklint.sources.discovery import discover
from leaklint.workspace.import_index import ImportIndex, module_name
from leaklint.workspace.summaries import Summaries

UNMARKED_LIMIT = 5000
"""With more files and folders than this, a folder that nothing marks as a project is not taken for one."""

_LIST_FILES = (
    *("git", "-c", "core.fsmonitor=false"),  # that setting would let the checked repository run a command
    *("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
    *("--exclude=.*/", "--exclude=*-packages/", "--exclude=node_modules/", "--", "*.py", "*.ipynb"),
)


def with_importers(
    given: Iterable[Path], summaries: Summaries, excluded: Callable[[Path], bool]
) -> set[Path]:
    """The given files, and those of their projects that import them, directly or not."""
    projects = _Projects(summaries, excluded)
    found = set(given)
    latest = set(found)
    while latest:
        modules: dict[ImportIndex, set[Path]] = {}
        for path in sorted(latest):
            if path.suffix == ".py" and module_name(path).isidentifier():
                modules.setdefault(projects.around(path), set()).add(path)
        latest = {
            path
            for neighbours, wanted in modules.items()
            for path in neighbours.mentioning(wanted, apart_from=found)
            if not excluded(path) and not wanted.isdisjoint(summaries.imported_by(path))
        }
        found |= latest
    return found


class _TooLargeError(Exception):
    pass


class _Projects:
    """Lists the files of each project once."""

    def __init__(self, summaries: Summaries, excluded: Callable[[Path], bool]) -> None:
        self._summaries = summaries
        self._layout = summaries.project.layout
        self._excluded = excluded
        self._root = cache(self._layout.root)
        self._known_to_git = cache(self._ask_git)
        self._walked = cache(self._walk)
        self._nearby = cache(self._widest)

    def around(self, module: Path) -> ImportIndex:
        root = self._root(module.parent)
        if (work_tree := self._known_to_git(root)) is None:
            return self._nearby(module.parent, root)
        # What git ignores is no part of its project, but may be imported from beside it.
        is_ignored = module not in work_tree and module not in self._summaries.project.overlay
        return self._nearby(module.parent, module.parent) if is_ignored else work_tree

    def _ask_git(self, root: Path) -> ImportIndex | None:
        """Git applies its ignore files in a small part of the time that it takes us."""
        if ".git" not in self._layout.listing(root):
            return None
        import subprocess

        # A hook's variables describe the repository that is being committed to, which may be another.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            listed = subprocess.run(_LIST_FILES, cwd=root, env=environment, capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            return None
        names = os.fsdecode(listed.stdout).split("\0")[:-1]
        visible = [name for name in names if not (name.startswith(".") or "/." in name)]
        return ImportIndex(root, [name.replace("/", os.sep) for name in visible], self._summaries)

    def _widest(self, folder: Path, root: Path) -> ImportIndex:
        upwards = [folder, *folder.parents]
        for above in reversed(upwards[: upwards.index(root) + 1]):
            if not self._layout.is_shared(above) and (walked := self._walked(above)):
                return walked
        beside = [name for name in self._layout.listing(folder) if name.endswith((".py", ".ipynb"))]
        return ImportIndex(folder, beside, self._summaries)

    def _walk(self, root: Path) -> ImportIndex | None:
        marked_root = self._layout.marked_root
        is_marked = marked_root(root) == root
        visited = count(1)

        def excluded(path: Path) -> bool:
            if not is_marked and next(visited) > UNMARKED_LIMIT:
                raise _TooLargeError
            is_another_project = not is_marked and marked_root(path.parent) != marked_root(root)
            return is_another_project or self._excluded(path)

        try:
            files = discover([root], excluded)
        except _TooLargeError:
            return None
        return ImportIndex(
            root, [str(path).removeprefix(f"{root}{os.sep}") for path in files], self._summaries
        )
