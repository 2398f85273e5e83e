"""Results as the plain data that the cache holds, and back."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from leaklint.findings import Edit, Finding, Location, Note, Severity
from leaklint.sources.imports import Import, Outline


def from_findings(findings: Iterable[Finding]) -> list[dict[str, object]]:
    return [vars(finding) for finding in findings]


def to_findings(records: list[dict[str, Any]]) -> tuple[Finding, ...]:
    return tuple(map(_finding, records))


def to_outline(record: list[Any]) -> Outline:
    imports, search_paths = record
    return Outline(
        tuple(Import(module, level, tuple(names)) for module, level, names in imports), tuple(search_paths)
    )


def _finding(record: dict[str, Any]) -> Finding:
    typed: dict[str, Any] = {
        "severity": Severity(record["severity"]),
        "location": _location(record["location"]),
        "statement": _location(record["statement"]),
        "trace": tuple(Note(_location(location), *texts) for location, *texts in record["trace"]),
        "fix": tuple(Edit(_location(location), text) for location, text in record["fix"]),
    }
    return Finding(**record | typed)


def _location(record: list[Any]) -> Location:
    return Location(Path(record[0]), *record[1:])
