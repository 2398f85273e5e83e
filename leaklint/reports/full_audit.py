"""The audit in a terminal."""

from collections.abc import Iterator
from pathlib import Path

from leaklint.findings import Gap, Verdict
from leaklint.reports import Report, audit, excerpts
from leaklint.reports.palette import Palette
from leaklint.reports.text import advice, inert, joined, printable


def blocks(report: Report) -> list[str]:
    palette = Palette(report.colour)
    shown = [joined(_entry(entry, report.cwd, palette)) for entry in audit.entries(report)]
    return shown or [joined([audit.NOTHING_EVALUATED])]


def _entry(entry: audit.Entry, cwd: Path, palette: Palette) -> Iterator[str]:
    evaluation = entry.evaluation
    heading = palette.alarm(f"{evaluation.verdict}[{entry.number}]", evaluation.verdict)
    yield heading + palette.strong(f": {audit.headline(evaluation)}")
    mark = audit.marked(evaluation)
    yield from excerpts.annotated(mark, cwd, palette, evaluation.verdict)

    blank = excerpts.margin(mark)
    if evaluation.provenance:
        yield excerpts.footer(blank, "steps", "", palette)
        yield from (f"{blank}     {line}" for line in _steps(entry, cwd, palette))
    for assumption in evaluation.assumptions:
        yield excerpts.footer(blank, "assumes", printable(assumption), palette)
    for location, code, account in entry.leaks:
        yield excerpts.footer(blank, "leak", f"{entry.place(location, cwd)}: {code} {account}", palette)
    for gap, number in entry.known_gaps:
        reminder = f"{entry.place(gap.location, cwd)}: {printable(gap.message)} (as in [{number}])"
        yield excerpts.footer(blank, "gap", reminder, palette)
    for gap in entry.new_gaps:
        yield from _gap(gap, cwd, palette)


def _steps(entry: audit.Entry, cwd: Path, palette: Palette) -> Iterator[str]:
    notes = entry.evaluation.provenance
    places = _aligned([inert(entry.place(note.location, cwd)) for note in notes])
    codes = _aligned([excerpts.one_line(note) for note in notes])
    for place, code, note in zip(places, codes, notes, strict=True):
        yield f"{palette.aside(place)}  {code}  {printable(note.message)}"


def _aligned(column: list[str]) -> list[str]:
    widths = list(map(excerpts.width, column))
    widest = max(widths)
    return [text + " " * (widest - width) for text, width in zip(column, widths, strict=True)]


def _gap(gap: Gap, cwd: Path, palette: Palette) -> Iterator[str]:
    yield f"{palette.alarm(f'gap[{gap.reason}]', Verdict.UNVERIFIED)}: {printable(gap.message)}"
    mark = audit.marked(gap)
    yield from excerpts.annotated(mark, cwd, palette, Verdict.UNVERIFIED)
    blank = excerpts.margin(mark)
    prose, code = advice(gap.remedy)
    if prose or code:
        yield excerpts.footer(blank, "help", prose, palette)
    # With no bar beside it, a table entry can be copied as it stands.
    yield from (inert(f"{blank}       {line}".rstrip()) for line in code)
