"""The audit in a terminal."""

from collections.abc import Iterator
from pathlib import Path

from leaklint.findings import Gap, Note, Verdict
from leaklint.reports import Report, audit, excerpts
from leaklint.reports.palette import Palette
from leaklint.reports.text import advice, inert, joined, position, printable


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
        yield from (f"{blank}   {line}" for line in _steps(evaluation.provenance, cwd, palette))
    for assumption in evaluation.assumptions:
        yield excerpts.footer(blank, "assumes", printable(assumption), palette)
    for location, code, account in entry.leaks:
        yield excerpts.footer(blank, "leak", f"{position(location, cwd)}: {code} {account}", palette)
    for gap, number in entry.known_gaps:
        reminder = f"{position(gap.location, cwd)}: {printable(gap.message)} (as in [{number}])"
        yield excerpts.footer(blank, "gap", reminder, palette)
    for gap in entry.new_gaps:
        yield from _gap(gap, cwd, palette)


def _steps(provenance: tuple[Note, ...], cwd: Path, palette: Palette) -> Iterator[str]:
    places = [position(note.location, cwd) for note in provenance]
    width, digits = max(map(len, places)), len(str(len(places)))
    for number, (place, note) in enumerate(zip(places, provenance, strict=True), 1):
        yield f"{palette.aside(f'{number:>{digits}}.')} {place:{width}}  {printable(note.message)}"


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
