"""The files that import the given ones, so that a hook given one helper agrees with a run on everything."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count
from pathlib import Path

from leaklint.running.neighbours import Neighbours, module_name
from leaklint.running.survey import Survey
from leaklint.sources.discovery import discover

UNMARKED_LIMIT = 5000
"""With more files and folders than this, a folder that nothing marks as a project is not taken for one."""

_LIST_FILES = (
    *("git", "-c", "core.fsmonitor=false"),  # that setting would let the checked repository run a command
    *("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
    *("--exclude=.*/", "--exclude=*-packages/", "--exclude=node_modules/", "--", "*.py", "*.ipynb"),
)


def with_importers(given: Iterable[Path], survey: Survey, excluded: Callable[[Path], bool]) -> set[Path]:
    """The given files, and those of their projects that import them, directly or not."""
    projects = _Projects(survey, excluded)
    found = set(given)
    latest = set(found)
    while latest:
        modules: dict[Neighbours, set[Path]] = {}
        for path in sorted(latest):
            if path.suffix == ".py" and module_name(path).isidentifier():
                modules.setdefault(projects.around(path), set()).add(path)
        latest = {
            path
            for neighbours, wanted in modules.items()
            for path in neighbours.mentioning(wanted, apart_from=found)
            if not excluded(path) and not wanted.isdisjoint(survey.imported_by(path))
        }
        found |= latest
    return found


class _TooLargeError(Exception):
    pass


class _Projects:
    """Lists the files of each project once."""

    def __init__(self, survey: Survey, excluded: Callable[[Path], bool]) -> None:
        self._survey = survey
        self._layout = survey.project.layout
        self._excluded = excluded
        self._root = cache(self._layout.root)
        self._known_to_git = cache(self._ask_git)
        self._walked = cache(self._walk)
        self._nearby = cache(self._widest)

    def around(self, module: Path) -> Neighbours:
        root = self._root(module.parent)
        if (work_tree := self._known_to_git(root)) is None:
            return self._nearby(module.parent, root)
        # What git ignores is no part of its project, but may be imported from beside it.
        is_ignored = module not in work_tree and module not in self._survey.project.overlay
        return self._nearby(module.parent, module.parent) if is_ignored else work_tree

    def _ask_git(self, root: Path) -> Neighbours | None:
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
        return Neighbours(root, [name.replace("/", os.sep) for name in visible], self._survey)

    def _widest(self, folder: Path, root: Path) -> Neighbours:
        upwards = [folder, *folder.parents]
        for above in reversed(upwards[: upwards.index(root) + 1]):
            if not self._layout.is_shared(above) and (walked := self._walked(above)):
                return walked
        beside = [name for name in self._layout.listing(folder) if name.endswith((".py", ".ipynb"))]
        return Neighbours(folder, beside, self._survey)

    def _walk(self, root: Path) -> Neighbours | None:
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
        return Neighbours(root, [str(path).removeprefix(f"{root}{os.sep}") for path in files], self._survey)
