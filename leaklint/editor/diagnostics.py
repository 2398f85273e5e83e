"""The marks in the editor: findings, faulty suppressions, and whatever keeps a file from being checked."""

from collections import defaultdict
from collections.abc import Iterator

from lsprotocol import types

from leaklint.editor.places import START, Places
from leaklint.findings import Finding, Severity

SOURCE = "leaklint"
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.ADVICE: types.DiagnosticSeverity.Information,
}
_Placed = tuple[str, types.Diagnostic]


def by_uri(places: Places, *, unused_too: bool, half_typed_too: bool) -> dict[str, list[types.Diagnostic]]:
    found = defaultdict(list)
    for uri, diagnostic in _all(places, unused_too, half_typed_too):
        found[uri].append(diagnostic)
    return found


def of_finding(finding: Finding, places: Places, where: types.Location | None = None) -> _Placed:
    where = where or places.of(finding.location)
    trace = [
        types.DiagnosticRelatedInformation(
            places.of(note.location), places.label(note.location) + note.message
        )
        for note in finding.trace
    ]
    return where.uri, types.Diagnostic(
        where.range,
        message=places.label(finding.location) + finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.code,
        source=SOURCE,
        related_information=trace or None,
    )


def _all(places: Places, unused_too: bool, half_typed_too: bool) -> Iterator[_Placed]:
    view = places.view
    result = view.result
    yield from (of_finding(finding, places) for finding in result.findings)
    for problem in view.half_typed if half_typed_too else ():
        yield of_finding(problem, places, places.as_typed(problem.location))
    for location, message in dict.fromkeys([*result.mistakes, *(result.unused if unused_too else ())]):
        where = places.of(location)
        yield where.uri, _remark(where.range, places.label(location) + message, Severity.WARNING)
    for path, obstacle in view.obstacles.items():
        yield places.uri(path), _remark(START, f"this file is not checked: {obstacle}", Severity.ERROR)


def _remark(span: types.Range, message: str, severity: Severity) -> types.Diagnostic:
    return types.Diagnostic(span, message=message, severity=_SEVERITIES[severity], source=SOURCE)
