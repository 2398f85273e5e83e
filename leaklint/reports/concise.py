"""One clickable line for each finding."""

from pathlib import Path

from leaklint.findings import Finding
from leaklint.reports import Report
from leaklint.reports.palette import Palette
from leaklint.reports.text import closing_line, joined, position, printable


def render(report: Report) -> str:
    palette = Palette(report.colour)
    return joined([*(_line(f, report.cwd, palette) for f in report.findings), closing_line(report)])


def _line(finding: Finding, cwd: Path, palette: Palette) -> str:
    place = position(finding.location, cwd)
    if place.lstrip().startswith(":"):  # GitHub Actions obeys a line that starts with `::`.
        place = f"./{place}"
    code = palette.alarm(finding.code, finding.severity)
    return f"{palette.strong(place)}: {code} {printable(finding.message)}"
