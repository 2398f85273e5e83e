"""A record of the findings that a team has accepted for now."""

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from leaklint.errors import UsageError
from leaklint.findings import Finding
from leaklint.gate.fingerprints import Reader, cause_at, fingerprints
from leaklint.sources.atomic import write_atomically

VERSION = 1


class Record(NamedTuple):
    """One accepted finding. Each copy of a leak has a record of its own."""

    path: str
    """From the baseline's folder, so that the working directory does not matter."""
    code: str
    cause: str
    context: str


def new_findings(baseline: Path, findings: Sequence[Finding], read: Reader) -> list[Finding]:
    """The findings that the baseline does not account for."""
    accepted = _load(baseline)
    remaining = list(zip(findings, _records(baseline, findings, read), strict=True))
    # Exact matches go first, so that of two copies it is the new one that is left over.
    for fields in (slice(None), slice(-1)):
        accepted_now, unmatched = Counter(record[fields] for record in accepted.elements()), []
        for finding, record in remaining:
            if accepted_now[record[fields]] > 0:
                accepted_now[record[fields]] -= 1
                accepted[record] -= 1
            else:
                unmatched.append((finding, record))
        remaining = unmatched
    spare = {record[:-1] for record in accepted.elements()}
    return [finding for finding, _ in remaining if spare.isdisjoint(_later_steps(baseline, finding))]


def stale_records(
    baseline: Path,
    judged: Mapping[Path, frozenset[str]],
    searched: Sequence[Path],
    findings: Sequence[Finding],
    read: Reader,
) -> list[tuple[str, str]]:
    """The path and code of each record that the run could have matched and did not.

    That is one of a `judged` file and rule, or of a file that is gone from a `searched` folder.
    """
    codes = {_relative(path, baseline): judged[path] for path in judged}
    folders = {folder.resolve() for folder in searched}

    def is_gone(name: str) -> bool:
        path = Path(os.path.normpath(baseline.parent.resolve() / name))
        return not folders.isdisjoint(path.parents) and not os.path.lexists(path)

    unmatched = Counter(record[:-1] for record in _load(baseline).elements())
    unmatched -= Counter(record[:-1] for record in _records(baseline, findings, read))
    unmatched -= Counter(step for finding in findings for step in _later_steps(baseline, finding))
    return sorted(
        (name, code) for name, code, _ in unmatched.elements() if code in codes.get(name, ()) or is_gone(name)
    )


def write(
    baseline: Path, checked: Mapping[Path, frozenset[str]], findings: Sequence[Finding], read: Reader
) -> None:
    """Record the findings of the `checked` files and rules, keeping what the baseline says of the others."""
    codes = {_relative(path, baseline): checked[path] for path in checked}
    earlier = _load(baseline) if baseline.exists() and baseline.stat().st_size else Counter()
    kept = (
        record
        for record in earlier.elements()
        if record.code not in codes.get(record.path, ()) and (baseline.parent / record.path).exists()
    )
    records = Counter(kept) | Counter(_records(baseline, findings, read))
    lines = ",".join(f"\n    {json.dumps(record._asdict())}" for record in sorted(records.elements()))
    write_atomically(baseline, f'{{\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'.encode())


def _records(baseline: Path, findings: Sequence[Finding], read: Reader) -> list[Record]:
    return [
        Record(_relative(finding.location.path, baseline), finding.code, *fingerprint)
        for finding, fingerprint in zip(findings, fingerprints(findings, read), strict=True)
    ]


def _later_steps(baseline: Path, finding: Finding) -> list[tuple[str, str, str]]:
    """How the leak reads in a record that places it at another step of its trace, as a release may have."""
    notes = (note for note in finding.trace if note.location != finding.location)
    return [(_relative(note.location.path, baseline), finding.code, cause_at(note)) for note in notes]


def _relative(path: Path, baseline: Path) -> str:
    return Path(os.path.relpath(path.parent.resolve() / path.name, baseline.parent.resolve())).as_posix()


def _load(baseline: Path) -> Counter[Record]:
    try:
        document = json.loads(baseline.read_bytes())
    except FileNotFoundError:
        raise UsageError(f"{baseline}: no such baseline; create it with --write-baseline") from None
    except OSError as error:
        raise UsageError(f"{baseline}: {error.strerror}") from error
    except ValueError as error:
        if isinstance(error, json.JSONDecodeError) and error.doc.startswith("<<<<<<<", error.pos):
            raise UsageError(
                f"{baseline} has merge conflict markers on line {error.lineno}; "
                "keep either side, then use --write-baseline"
            ) from error
        raise _damaged(baseline, f"it is not valid JSON: {error}") from error
    match document:
        case {"version": int(version)} if version > VERSION:
            raise UsageError(f"{baseline} is a version {version} baseline; upgrade leaklint to read it")
        case {"version": 1, "findings": list(entries)}:
            for number, entry in enumerate(entries, 1):
                if not _is_record(entry):
                    fields = ", ".join(Record._fields)
                    raise _damaged(baseline, f"finding {number} must have just these strings: {fields}")
            return Counter(Record(**entry) for entry in entries)
    raise _damaged(baseline, f'it needs "version": {VERSION} and a list of "findings"')


def _is_record(entry: object) -> bool:
    return (
        isinstance(entry, dict)
        and entry.keys() == set(Record._fields)
        and all(isinstance(value, str) for value in entry.values())
    )


def _damaged(baseline: Path, reason: str) -> UsageError:
    return UsageError(
        f"{baseline} is not a leaklint baseline ({reason}); mend it, or delete it and use --write-baseline"
    )
