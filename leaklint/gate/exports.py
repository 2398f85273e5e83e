"""The names that other files take from a module, which a rewrite of the module must leave as they are."""

import keyword
import re
from pathlib import Path

from leaklint.sources.imports import python_in
from leaklint.sources.project import Project
from leaklint.workspace import Workspace


def exported_names(module: Path, workspace: Workspace) -> set[str]:
    """Errs towards too many. Files that are excluded from checking count too, since they still run."""
    family, project = workspace.dependents.with_importers([module]), workspace.project
    taken = {name for importer in family - {module} for name in _taken_by(importer, family, project)}
    return {name for name in taken & _words(project, module) if not keyword.iskeyword(name)}


def _taken_by(importer: Path, family: set[Path], project: Project) -> set[str]:
    """The names in `from prepare import X, y`. After `import prepare` or `import *`, any word may be one."""
    taken: set[str] = set()
    for statement in project.outline(importer).imports:
        loaded = {name: project.resolve(name, statement.level, importer) for name in statement.modules()}
        reached = [name for name, path in loaded.items() if path in family]
        takes_module = any(len(name) > len(statement.module) for name in reached)
        if reached and (takes_module or not statement.names or "*" in statement.names):
            return _words(project, importer)
        if reached:
            taken.update(statement.names)
    return taken


def _words(project: Project, path: Path) -> set[str]:
    return set(filter(str.isidentifier, re.findall(r"\w+", python_in(project.read(path)))))
