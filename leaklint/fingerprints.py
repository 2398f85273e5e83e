"""Identify findings by what their code says, not by where it stands. Baselines and GitLab rely on this."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from leaklint.findings import Finding
from leaklint.reports.text import relative

_STRING_OR_COMMENT = r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#.*"""
_LAYOUT = r"""[\s\\'"(),]"""


def fingerprints(findings: Iterable[Finding], root: Path) -> list[str]:
    """Return a distinct fingerprint for each finding, in order, for a project checked out at `root`.

    One survives moved lines, inserted cells, comments and reformatting. Copies of the same code in
    a file are numbered as they come, so a further copy brings a further fingerprint.
    """
    copies = Counter[tuple[str, str, str]]()
    digests = []
    for finding in findings:
        identity = finding.code, relative(finding.location.path, root), _essence(finding)
        copies[identity] += 1
        digests.append(hashlib.sha256(json.dumps([*identity, copies[identity]]).encode()).hexdigest()[:32])
    return digests


def _essence(finding: Finding) -> str:
    """Return the reported code without the things that a formatter may change."""
    span = finding.location
    lines = finding.excerpt.split("\n")[: span.end_line - span.line + 1]
    if finding.trace:  # Unreadable code has none: it marks a mere point, so its whole line counts.
        lines[-1] = lines[-1][: span.end_column - 1]
        lines[0] = lines[0][span.column - 1 :]
    uncommented = re.sub(_STRING_OR_COMMENT, r"\1", "\n".join(lines))
    return re.sub(_LAYOUT, "", uncommented)
