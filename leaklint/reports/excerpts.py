"""Code with spans underlined and labelled, in the manner of a compiler."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from leaklint.findings import Finding, Note, Severity
from leaklint.gate.fingerprints import marked_text
from leaklint.reports.palette import Palette, Tone
from leaklint.reports.text import cut, position, printable, printable_code

LONGEST_LINE = 120
LONGEST_STEP = 48
TALLEST_SPAN = 4
CONTEXT = 30
"""The characters kept on each side of a cut in a long line."""


class _Mark(NamedTuple):
    """The part of a span that is on one line, as `text[start:end]`."""

    line: int
    text: str
    start: int
    end: int
    label: str
    is_cause: bool


def steps_of(finding: Finding) -> tuple[Note, ...]:
    cause, *later = finding.trace or (Note(finding.location, "", finding.excerpt),)
    if focus := finding.focus:
        lines = cause.excerpt.split("\n")[focus.line - cause.location.line :]
        cause = Note(focus, cause.message, "\n".join(lines[: focus.end_line - focus.line + 1]))
    return cause, *later


def margin(steps: Sequence[Note]) -> str:
    """Return blanks as wide as the largest line number."""
    return " " * max(len(str(note.location.end_line)) for note in steps)


def annotated(
    steps: Sequence[Note], cwd: Path, palette: Palette, tone: Tone = Severity.ERROR
) -> Iterator[str]:
    """Yield an excerpt for each file or cell, in the order that `steps` reach them. The first stands out."""
    blank = margin(steps)
    cells: dict[tuple[Path, int | None], list[Note]] = defaultdict(list)
    for note in steps:
        cells[note.location.path, note.location.cell].append(note)
    bar = palette.aside(f"{blank} |")
    for notes in cells.values():
        yield f"{blank}{palette.aside('-->')} {position(notes[0].location, cwd)}"
        marks = [mark for note in notes for mark in _marks(note, is_cause=note is steps[0])]
        if any(mark.text or mark.label for mark in marks):
            yield bar
            yield from _rows(sorted(marks, key=lambda mark: mark.line), blank, palette, tone)
            yield bar


def footer(blank: str, topic: str, text: str, palette: Palette) -> str:
    """Return a remark to go beneath an excerpt whose margin is `blank`."""
    return f"{blank} {palette.aside('=')} {palette.strong(topic)}: {text}".rstrip()


def one_line(note: Note) -> str:
    """Return the code that a note marks, as one short, printable line."""
    code = " ".join(line.strip() for line in marked_text(note.location, note.excerpt).split("\n"))
    return printable_code(cut(code.replace("( ", "(").replace(" )", ")"), LONGEST_STEP, 0))


def _marks(note: Note, is_cause: bool) -> list[_Mark]:
    span = note.location
    lines = note.excerpt.split("\n")[: span.end_line - span.line + 1]
    marks = []
    for number, text in enumerate(lines, span.line):
        start = span.column - 1 if number == span.line else len(text) - len(text.lstrip())
        end = span.end_column - 1 if number == span.end_line else len(text.rstrip())
        if text.strip() or number == span.line:
            marks.append(_Mark(number, text, start, max(start, end), "", is_cause))
    if len(marks) > TALLEST_SPAN:
        marks = [*marks[:2], marks[-1]]
    return [*marks[:-1], marks[-1]._replace(label=note.message)]


def _rows(marks: list[_Mark], blank: str, palette: Palette, tone: Tone) -> Iterator[str]:
    last_line, last_code = marks[0].line, None
    for mark in marks:
        before, marked, after = _clipped(mark)
        code = printable_code(before + marked + after)
        if mark.line > last_line + 1:
            yield palette.aside("...")
        if (mark.line, code) != (last_line, last_code):
            yield f"{palette.aside(f'{mark.line:>{len(blank)}} |')} {code}".rstrip()
        last_line, last_code = mark.line, code

        start, end = width(before), width(before + marked)
        underline = ("^" if mark.is_cause else "-") * max(1, end - start)
        label = f"{underline} {printable(mark.label)}".rstrip()
        label = palette.alarm(label, tone) if mark.is_cause else palette.aside(label)
        yield f"{palette.aside(f'{blank} |')} {' ' * start}{label}"


def _clipped(mark: _Mark) -> tuple[str, str, str]:
    """Return the text before, under and after a mark, each cut short if the line is long."""
    before, marked, after = mark.text[: mark.start], mark.text[mark.start : mark.end], mark.text[mark.end :]
    if len(mark.text) <= LONGEST_LINE:
        return before, marked, after
    return cut(before, 0, CONTEXT), cut(marked, CONTEXT, CONTEXT), cut(after, CONTEXT, 0)


def width(code: str) -> int:
    """Return the terminal columns that `code` takes up once it is printable."""
    shown = printable_code(code)
    if shown.isascii():
        return len(shown)
    from wcwidth import wcswidth  # Its tables are slow to load, and most code is ASCII.

    return wcswidth(shown)
