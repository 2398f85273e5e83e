"""Which scripts may read a settings file, and which may import a module that a settings file names."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from leaklint.sources.discovery import walk
from leaklint.sources.dvc import NAME as DVC_FILE
from leaklint.sources.files import SETTINGS_SUFFIXES
from leaklint.sources.imports import python_in
from leaklint.sources.settings_files import LARGEST, SETTINGS_FOLDERS, USUAL_NAMES, family_of
from leaklint.workspace.import_index import module_name
from leaklint.workspace.summaries import Summaries

if TYPE_CHECKING:
    from leaklint.workspace.dependents import Dependents

_MOST_JSON_FILES = 200
_IMPORTING_BY_NAME = ("importlib", "hydra", "pydoc")
_SPLITS_A_DOTTED_NAME = re.compile(r"""instantiate\(|locate\(|(?:rsplit|rpartition|split)\(["']\.["']""")
_LOADERS = {".yaml": ("yaml", "hydra", "omegaconf", "kedro", "anyconfig", "box"), ".ini": ("configparser",)}
_LOADERS |= {
    ".yml": _LOADERS[".yaml"],
    ".cfg": _LOADERS[".ini"],
    ".json": ("json",),
    ".toml": ("toml", "tomli", "tomllib"),
}


class SettingsUsers:
    def __init__(self, summaries: Summaries, dependents: "Dependents") -> None:
        self._summaries, self._dependents = summaries, dependents
        self._settings_files = cache(_settings_files_in)

    def readers(self, settings: Path, root: Path) -> set[Path]:
        """Those that name it or its folder, or a settings file that does, as a defaults list does."""
        containing = self._dependents.containing
        if settings.name in (DVC_FILE, "params.yaml") and (
            settings.name == DVC_FILE or DVC_FILE in self._summaries.project.layout.listing(settings.parent)
        ):
            return set(self._dependents.below(settings.parent))
        if not (loaders := self._dependents.importing(root, _LOADERS[settings.suffix])):
            return set()
        found: set[Path] = set()
        chain = [settings]
        for file in chain:
            folders = file.relative_to(root).parts[:-1] if file.is_relative_to(root) else ()
            if file.name in (DVC_FILE, *USUAL_NAMES) or not set(folders).isdisjoint(SETTINGS_FOLDERS):
                return found | loaders
            mention = _mention_of(file, folders)
            near = containing(root, [file.suffix]) & containing(root, [family_of(file), *folders[-1:]])
            found |= {path for path in near if mention.search(self._code(path))}
            found |= {path for path in loaders if self._spells_out(path, file)}
            chain += (each for each in self._naming(mention, root) if each not in chain)
        return found

    def _spells_out(self, loader: Path, file: Path) -> bool:
        """Whether it fills in a name, as in `f"{model}.yaml"`, or has Hydra do so, in a way that may fit."""
        data = self._summaries.project.files.contents(loader) or b""
        is_filled_in = re.search(rf"""[}}"']{re.escape(file.suffix)}|config_name""".encode(), data)
        return bool(is_filled_in and re.search(rf"""["']{re.escape(file.stem)}\\?["']""".encode(), data))

    def importers(self, modules: Iterable[Path], root: Path) -> set[Path]:
        """Those that import one of these modules by a string, or read a settings file that names it."""
        modules = [path for path in modules if path.suffix == ".py" and module_name(path).isidentifier()]
        if not modules or not (importers := self._dependents.importing(root, _IMPORTING_BY_NAME)):
            return set()
        names = (
            "|".join({module_name(path) for path in modules} - self._summaries.project.libraries) or "(?!)"
        )
        packages = "|".join({re.escape(path.parent.name) for path in modules})
        in_code = re.compile(
            rf"""import_module\(\s*f?["'][\w.]*\b(?:(?:{names})["']|(?:{packages})\.[{{"'%])"""
        )
        in_settings = re.compile(
            rf""":\s*["']?[\w.]*\b(?:{names})\.(?!py\b)[A-Za-z_]\w*["']?\s*(?:[,}}#]|$)""", re.MULTILINE
        )
        found = {path for path in importers if in_code.search(self._code(path))}
        if not any(_SPLITS_A_DOTTED_NAME.search(self._code(path)) for path in importers):
            return found
        naming = (file for file in self._naming(in_settings, root) if file.suffix != ".toml")
        return found.union(*(self.readers(file, root) for file in naming))

    def _code(self, path: Path) -> str:
        return python_in(self._summaries.project.read(path))

    def _naming(self, mention: re.Pattern[str], root: Path) -> list[Path]:
        files = self._summaries.project.files
        contents = ((path, files.contents(path) or b"") for path in self._settings_files(root))
        return [
            path
            for path, data in contents
            if len(data) <= LARGEST and mention.search(data.decode(errors="replace"))
        ]


def _settings_files_in(root: Path) -> list[Path]:
    """A folder of hundreds of JSON files holds records, and no settings."""
    files = list(walk(root, suffixes=SETTINGS_SUFFIXES))
    records = Counter(file.rpartition(os.sep)[0] for file in files if file.endswith(".json"))
    return [Path(file) for file in files if records[file.rpartition(os.sep)[0]] <= _MOST_JSON_FILES]


def _mention_of(file: Path, folders: tuple[str, ...]) -> re.Pattern[str]:
    """Its name, or that of a file which it may replace: one of its family, or in its folder."""
    suffix = re.escape(file.suffix)
    ways = [rf"\b{re.escape(family_of(file))}[\w{{}}.-]*{suffix}"]
    ways += [rf"""\b{re.escape(folder)}(?:/\S*{suffix}|/?["'])""" for folder in folders[-1:]]
    return re.compile("|".join(ways))
