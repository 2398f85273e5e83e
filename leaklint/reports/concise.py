"""One clickable line for each finding, and in an audit for each evaluation and gap."""

from collections.abc import Iterator

from leaklint.findings import Location, Verdict
from leaklint.reports import Report, audit
from leaklint.reports.palette import Palette, Tone
from leaklint.reports.text import closing_line, joined, position, printable


def render(report: Report) -> str:
    return joined([*_lines(report), closing_line(report)])


def _lines(report: Report) -> Iterator[str]:
    palette = Palette(report.colour)

    def line(location: Location, label: str, tone: Tone, message: str) -> str:
        place = position(location, report.cwd)
        if place.lstrip().startswith(":"):  # GitHub Actions obeys a line that starts with `::`.
            place = f"./{place}"
        return f"{palette.strong(place)}: {palette.alarm(label, tone)} {printable(message)}"

    for finding in report.findings:
        yield line(finding.location, finding.code, finding.severity, finding.message)
    for entry in audit.entries(report) if report.audit else ():
        evaluation = entry.evaluation
        yield line(evaluation.location, evaluation.verdict, evaluation.verdict, audit.headline(evaluation))
        yield from (line(gap.location, "gap", Verdict.UNVERIFIED, gap.message) for gap in entry.new_gaps)
