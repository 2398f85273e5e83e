"""Positions as a code host sees them: from the repository's root, and a notebook as a file of JSON."""

from pathlib import Path

from leaklint.findings import Location
from leaklint.reports import Report
from leaklint.sources import git
from leaklint.sources.notebook_lines import json_line


def root(report: Report) -> Path:
    """Return the top of the work tree. A CI job may run below it, or check it out into a subfolder."""
    if around := git.work_tree(report.cwd):
        return around
    findings = [*report.findings, *(each.finding for each in report.suppressed)]
    below = {git.work_tree(finding.location.path.parent) for finding in findings}
    outermost = min(filter(None, below), key=lambda tree: len(tree.parts), default=report.cwd)
    is_alone = all(finding.location.path.is_relative_to(outermost) for finding in findings)
    return outermost if is_alone else report.cwd


def file_lines(location: Location) -> tuple[int, int]:
    path, cell = location.path, location.cell
    if cell is None:
        return location.line, location.end_line
    return json_line(path, cell, location.line), json_line(path, cell, location.end_line)


def naming_cell(location: Location, message: str) -> str:
    """Hosts have no field for a notebook's cell, so the message names it."""
    return message if location.cell is None else f"cell {location.cell}, line {location.line}: {message}"
