"""Positions as a code host sees them: from the repository's root, and a notebook as a file of JSON."""

from pathlib import Path

from leaklint.findings import Location
from leaklint.sources.notebook_lines import json_line


def root(cwd: Path) -> Path:
    """Return the top of the work tree, since a CI job may run in a folder below it."""
    return next((folder for folder in (cwd, *cwd.parents) if (folder / ".git").exists()), cwd)


def file_lines(location: Location) -> tuple[int, int]:
    path, cell = location.path, location.cell
    if cell is None:
        return location.line, location.end_line
    return json_line(path, cell, location.line), json_line(path, cell, location.end_line)


def naming_cell(location: Location, message: str) -> str:
    """Hosts have no field for a notebook's cell, so the message names it."""
    return message if location.cell is None else f"cell {location.cell}, line {location.line}: {message}"
