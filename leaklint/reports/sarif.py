"""A SARIF 2.1.0 log, with each trace as a code flow."""

import os
import re
import textwrap
from collections.abc import Callable
from functools import cache
from pathlib import Path
from urllib.parse import quote

from leaklint import __version__, rules
from leaklint.findings import Finding, Location, Severity, Suppressed
from leaklint.reports import Report, repository
from leaklint.reports.fingerprints import fingerprints
from leaklint.reports.json import dumps
from leaklint.reports.text import advice, printable, relative

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LONGEST_DESCRIPTION = 1000
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.ADVICE: "note"}

Json = dict[str, object]


def render(report: Report) -> str:
    root = repository.root(report)
    line_lengths = cache(_line_lengths)

    def locate(span: Location) -> Json:
        return {"physicalLocation": {**_artifact(span.path, root), "region": _region(span, line_lengths)}}

    # The suppressed come last, so that they take no part in numbering the copies of a live finding.
    findings = [*report.findings, *(each.finding for each in report.suppressed)]
    suppressions = {each.finding: [_suppression(each, locate)] for each in report.suppressed}
    described = [_rule(code) for code in sorted({finding.code for finding in findings})]
    # SARIF wants `suppressions` on every result or on none.
    results = [
        {**_result(finding, fingerprint, locate), "suppressions": suppressions.get(finding, [])}
        for finding, fingerprint in zip(findings, fingerprints(findings, root), strict=True)
    ]
    notifications = [
        {
            "level": "error",
            "message": _message(error),
            "locations": [{"physicalLocation": _artifact(path, root)}],
        }
        for path, error in report.errors
    ]
    run = {
        "tool": {"driver": {"name": "leaklint", "version": __version__, "rules": described}},
        "invocations": [
            {"executionSuccessful": not report.errors, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(code: str) -> Json:
    rule = rules.rules()[code]
    reason = rule.manual.partition("## Why it matters")[2].partition("\n## ")[0]
    return {
        "id": code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": textwrap.shorten(f"{rule.summary} {reason}", LONGEST_DESCRIPTION)},
        "help": {"text": rule.manual, "markdown": rule.manual},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(finding: Finding, fingerprint: str, locate: Callable[[Location], Json]) -> Json:
    prose, code = advice(finding.suggestion)
    help_lines = [f"help: {prose}", *code] if prose else code
    result: Json = {
        "ruleId": finding.code,
        "level": _LEVELS[finding.severity],
        "message": _message(repository.naming_cell(finding.location, finding.message), *help_lines),
        "locations": [locate(finding.location)],
        # Not `primaryLocationLineHash`: GitHub's uploader adds that, and warns about any other value.
        "partialFingerprints": {"leaklint/v1": fingerprint},
    }
    if steps := [
        {"location": {**locate(span), "message": _message(repository.naming_cell(span, message))}}
        for span, message, _ in finding.trace
    ]:
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return result


def _suppression(suppressed: Suppressed, locate: Callable[[Location], Json]) -> Json:
    reason = {"justification": printable(suppressed.reason)} if suppressed.reason else {}
    return {"kind": "inSource", **reason, "location": locate(suppressed.comment)}


def _message(*lines: str) -> Json:
    """Even plain text has markup in SARIF: `{0}` is a placeholder and `[text](target)` a link."""
    text = "\n".join(map(printable, lines)).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}


def _artifact(path: Path, root: Path) -> Json:
    return {"artifactLocation": {"uri": quote(os.fsencode(relative(path, root)))}}


def _region(span: Location, line_lengths: Callable[[Path], dict[int, int]]) -> Json:
    line, end_line = repository.file_lines(span)
    column, end_column = span.column, span.end_column
    if span.cell is not None:  # A cell's columns are not those of its JSON, so whole lines are marked.
        column, end_column = 1, line_lengths(span.path).get(end_line, 0) + 1
    return {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column}


def _line_lengths(path: Path) -> dict[int, int]:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return {number: len(line.rstrip("\n")) for number, line in enumerate(file, 1)}
    except OSError:  # A notebook from standard input has a name but no file.
        return {}
