"""The names by which a code host tells new findings from old. They ignore what a baseline ignores."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from leaklint.findings import Finding
from leaklint.gate.fingerprints import essence
from leaklint.reports.text import relative


def fingerprints(findings: Iterable[Finding], root: Path) -> list[str]:
    """Return one for each finding, in order. Hosts merge equal ones, so copies in a file are numbered."""
    copies = Counter[tuple[str, str, str]]()
    digests = []
    for finding in findings:
        identity = finding.code, relative(finding.location.path, root), essence(finding)
        copies[identity] += 1
        digests.append(hashlib.sha256(json.dumps([*identity, copies[identity]]).encode()).hexdigest()[:32])
    return digests
