"""One JSON object, for programs."""

import json
import re
from pathlib import Path

from leaklint.findings import Finding, Location
from leaklint.reports import Report
from leaklint.reports.text import LOG_COMMAND_BRACKET, relative

VERSION = 1


def render(report: Report) -> str:
    findings = [_finding(finding, report.cwd) for finding in report.findings]
    return dumps({"version": VERSION, "files_checked": report.files_checked, "findings": findings})


def dumps(document: object) -> str:
    """Return JSON in ASCII that is safe to print to a log. It parses to the same strings."""
    return re.sub(LOG_COMMAND_BRACKET, r"\\u005b", json.dumps(document, indent=2)) + "\n"


def _finding(finding: Finding, cwd: Path) -> dict[str, object]:
    return {
        "code": finding.code,
        "name": finding.name,
        "severity": finding.severity,
        **_start(finding.location, cwd),
        "end_line": finding.location.end_line,
        "end_column": finding.location.end_column,
        "message": finding.message,
        "suggestion": finding.suggestion,
        "fixable": bool(finding.fix),
        "trace": [{**_start(note.location, cwd), "message": note.message} for note in finding.trace],
    }


def _start(location: Location, cwd: Path) -> dict[str, object]:
    return {
        "path": relative(location.path, cwd),
        "cell": location.cell,
        "line": location.line,
        "column": location.column,
    }
