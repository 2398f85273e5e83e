"""GitHub Actions workflow commands, which annotate a pull request's lines."""

from collections.abc import Iterator
from pathlib import Path

from leaklint.findings import Finding, Severity
from leaklint.reports import Report, repository
from leaklint.reports.text import advice, joined, position, printable, relative

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.ADVICE: "notice"}
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    root = repository.root(report)
    return joined(_annotation(finding, root) for finding in report.findings)


def _annotation(finding: Finding, root: Path) -> str:
    span = finding.location
    line, end_line = repository.file_lines(span)
    properties = {"file": printable(relative(span.path, root)), "line": line, "endLine": end_line}
    if span.cell is None and line == end_line:
        properties |= {"col": span.column, "endColumn": span.end_column}
    properties["title"] = f"leaklint {finding.code} ({finding.name})"
    listed = ",".join(f"{key}={str(value).translate(_PROPERTY_ESCAPES)}" for key, value in properties.items())
    message = "\n".join(_message(finding, root)).translate(_MESSAGE_ESCAPES)
    return f"::{_COMMANDS[finding.severity]} {listed}::{message}"


def _message(finding: Finding, root: Path) -> Iterator[str]:
    # The log shows no properties, and past ten annotations the log is all there is.
    yield f"{position(finding.location, root)}: {printable(finding.message)}"
    for note in finding.trace:
        yield f"  {position(note.location, root)}: {printable(note.message)}"
    prose, code = advice(finding.suggestion)
    if prose:
        yield f"help: {prose}"
    yield from (f"    {line}" for line in code)
