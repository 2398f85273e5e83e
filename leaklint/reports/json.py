"""One JSON object, for programs."""

import json
import re
from pathlib import Path

from leaklint.findings import Finding, Gap, Location, Note
from leaklint.reports import Report, audit
from leaklint.reports.text import LOG_COMMAND_BRACKET, relative

VERSION = 1


def render(report: Report) -> str:
    return dumps(
        {
            "version": VERSION,
            "files_checked": report.files_checked,
            "findings": [_finding(finding, report.cwd) for finding in report.findings],
            "evaluations": [_evaluation(entry, report.cwd) for entry in audit.entries(report)],
        }
    )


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
        "trace": [_note(note, cwd) for note in finding.trace],
    }


def _evaluation(entry: audit.Entry, cwd: Path) -> dict[str, object]:
    evaluation = entry.evaluation
    return {
        **_start(evaluation.location, cwd),
        "verdict": evaluation.verdict,
        "model": evaluation.model,
        "training_rows": evaluation.training_rows,
        "judged_rows": evaluation.judged_rows,
        "assumptions": evaluation.assumptions,
        "gaps": [_gap(gap, cwd) for gap in evaluation.gaps],
        "provenance": [_note(note, cwd) for note in evaluation.provenance],
        "leaks": [{"code": leak.code, **_start(leak.location, cwd)} for leak in entry.leaks],
    }


def _gap(gap: Gap, cwd: Path) -> dict[str, object]:
    return {**_start(gap.location, cwd), "reason": gap.reason, "message": gap.message, "remedy": gap.remedy}


def _note(note: Note, cwd: Path) -> dict[str, object]:
    return {**_start(note.location, cwd), "message": note.message}


def _start(location: Location, cwd: Path) -> dict[str, object]:
    return {
        "path": relative(location.path, cwd),
        "cell": location.cell,
        "line": location.line,
        "column": location.column,
    }
