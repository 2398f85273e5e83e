"""`--fix` and `--diff`: writes the mended files or prints their patch, and says what was done."""

import os
import re
from collections.abc import Iterator
from difflib import diff_bytes, unified_diff
from pathlib import Path

from leaklint.cli.terminal import show_patch, tell
from leaklint.findings import Finding
from leaklint.gate.checking import Checker, Result
from leaklint.gate.mending import Mending, mend_file
from leaklint.reports.text import counted, position, relative
from leaklint.sources.atomic import write_atomically


def mend(checker: Checker, result: Result, *, write: bool) -> bool:
    """Fix the reported findings, or print the patch that would. False if a file could not be written."""
    mendings: list[Mending] = []
    given, unwritten = set(result.files), 0
    for path in sorted({finding.location.path for finding in result.findings if finding.fix}):
        if path not in given:
            tell(f"warning: {path} is not among the files to check, so it is left as it is")
            continue
        reported = [finding for finding in result.findings if finding.location.path == path]
        # What --fix would have written already must bear on this file under --diff too.
        unsaved = {} if write else {other.path: other.data for other in mendings}
        mending = mend_file(checker, path, path.read_bytes(), reported, unsaved)
        for finding, reason in mending.dropped:
            tell(f"warning: {_named(finding)} was not fixed: {reason}")
        if mending.fixed and write and (obstacle := _write(mending)):
            tell(f"error: {path} was not fixed: {obstacle}")
            unwritten += len(mending.fixed)
        elif mending.fixed:
            mendings.append(mending)
            _announce(mending, write=write)
    _sum_up(mendings, len(result.findings), unwritten, write=write)
    return not unwritten


def _write(mending: Mending) -> str | None:
    try:
        if mending.path.read_bytes() != mending.original:
            return "it changed while it was being checked"
        if not os.access(mending.path, os.W_OK):
            return "it is read-only"
        write_atomically(mending.path, mending.data)
    except OSError as error:
        return error.strerror
    return None


def _named(finding: Finding) -> str:
    return f"{finding.code} at {position(finding.location, Path.cwd())}"


def _announce(mending: Mending, *, write: bool) -> None:
    if not write:
        show_patch(b"".join(_patch(mending)))
        return
    for finding in sorted(mending.fixed, key=lambda finding: finding.location.order):
        advice = finding.suggestion.partition("\n")[0].removesuffix(":")
        tell(f"Fixed {_named(finding)}: {advice}")


def _patch(mending: Mending) -> Iterator[bytes]:
    name = os.fsencode(relative(mending.path, Path.cwd()))
    ending = b"\t" if b" " in name else b""
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", data) for data in (mending.original, mending.data))
    for line in diff_bytes(unified_diff, before, after, b"a/" + name + ending, b"b/" + name + ending):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _sum_up(mendings: list[Mending], reported: int, unwritten: int, *, write: bool) -> None:
    count = sum(len(mending.fixed) for mending in mendings)
    extent = f"{count} of {counted(reported, 'finding')}, in {counted(len(mendings), 'file')}"
    if count and write:
        tell(f"Fixed {extent}. Scores will change, so run the code again.")
    elif count:
        tell(f"--fix would mend {extent}. Scores will change.")
    elif not unwritten:
        tell(f"No fix for {counted(reported, 'finding')}." if reported else "Nothing to fix.")
    if unwritten:
        tell(f"Could not write the fix for {counted(unwritten, 'finding')}.")
