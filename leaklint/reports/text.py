"""The wording and escaping that the formats share."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from leaklint.findings import Location, Verdict
from leaklint.reports import Report

# CI runners obey `##[command]` and `##vso[command]` anywhere in a line of the log.
LOG_COMMAND_BRACKET = r"\[(?:(?<=##\[)|(?<=##vso\[))"
_UNPRINTABLE = (
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029"  # terminal controls and line breaks
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # changes of writing direction
    r"\u200b\ufeff"  # invisible, and a syntax error in code
    r"\ud800-\udfff\ufffe\uffff]"  # not text at all
)


def printable(text: str) -> str:
    """Return one line that a terminal or CI log will show and not obey, using Python's escapes."""
    return re.sub(f"{_UNPRINTABLE}|{LOG_COMMAND_BRACKET}", _escape, text)


def _escape(match: re.Match[str]) -> str:
    return r"\x5b" if match[0] == "[" else ascii(match[0])[1:-1]


def printable_code(line: str) -> str:
    return printable(line.replace("\t", "    "))


def cut(text: str, head: int, tail: int) -> str:
    """Keep the first `head` and last `tail` characters, if that is shorter."""
    return min(text, f"{text[:head]}...{text[len(text) - tail :]}", key=len)


def relative(path: Path, cwd: Path) -> str:
    # On Windows no relative path leads to another drive.
    return Path(os.path.relpath(path, cwd) if path.drive == cwd.drive else path).as_posix()


def position(location: Location, cwd: Path) -> str:
    """Return `train.py:3:7` or `train.ipynb:cell 2:3:7`."""
    cell = "" if location.cell is None else f":cell {location.cell}"
    return f"{printable(relative(location.path, cwd))}{cell}:{location.line}:{location.column}"


def advice(text: str) -> tuple[str, list[str]]:
    """Return the prose of a suggestion or remedy, and its lines of code, both printable."""
    prose, *code = text.rstrip().split("\n")
    return printable(prose), [printable_code(line) for line in code]


def inert(line: str) -> str:
    """For a line that the author's text starts: GitHub Actions obeys one that starts with `::`."""
    return re.sub(r"^(\s*):(?=:)", r"\1\\x3a", line)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def closing_line(report: Report) -> str:
    sentences = [f"Checked {counted(report.files_checked, 'file')}: {_findings_tally(report)}"]
    if report.evaluations:
        sentences.append(_verdicts_tally(report))
    if report.errors:
        sentences.append(f"The run is incomplete: {counted(len(report.errors), 'internal error')}")
    return " ".join(f"{sentence}." for sentence in sentences)


def _findings_tally(report: Report) -> str:
    parts = [counted(len(report.findings), "finding") if report.findings else "no findings"]
    if fixable := sum(1 for finding in report.findings if finding.fix):
        parts.append(f"{fixable} fixable with --fix")
    if report.suppressed:
        parts.append(f"{len(report.suppressed)} suppressed")
    return ", ".join(parts)


def _verdicts_tally(report: Report) -> str:
    counts = Counter(evaluation.verdict for evaluation in report.evaluations)
    first, *others = filter(counts.get, (Verdict.VERIFIED, Verdict.LEAKING, Verdict.UNVERIFIED))
    parts = [f"{counted(counts[first], 'evaluation')} {first}", *(f"{counts[v]} {v}" for v in others)]
    # A leak whose findings are all hidden is as unexplained as a gap.
    is_unexplained = counts[Verdict.UNVERIFIED] or (counts[Verdict.LEAKING] and not report.findings)
    return ", ".join(parts) + (" (see --audit)" if is_unexplained and not report.audit else "")


def joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
