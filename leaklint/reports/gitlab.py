"""A GitLab Code Quality report."""

from pathlib import Path

from leaklint.findings import Finding, Severity
from leaklint.reports import Report, repository
from leaklint.reports.fingerprints import fingerprints
from leaklint.reports.json import dumps
from leaklint.reports.text import printable, relative

_SEVERITIES = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.ADVICE: "info"}


def render(report: Report) -> str:
    root = repository.root(report)
    identified = zip(report.findings, fingerprints(report.findings, root), strict=True)
    return dumps([_issue(finding, fingerprint, root) for finding, fingerprint in identified])


def _issue(finding: Finding, fingerprint: str, root: Path) -> dict[str, object]:
    span = finding.location
    begin, end = repository.file_lines(span)
    return {
        "description": f"{finding.code}: {repository.naming_cell(span, printable(finding.message))}",
        "check_name": finding.code,
        "fingerprint": fingerprint,
        "severity": _SEVERITIES[finding.severity],
        "location": {"path": printable(relative(span.path, root)), "lines": {"begin": begin, "end": end}},
    }
