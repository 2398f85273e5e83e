"""The audit in Markdown, for a reader who has neither the code nor leaklint's manual at hand."""

from collections.abc import Iterator
from pathlib import Path

from leaklint import __version__
from leaklint.findings import Gap, Location, Note, Verdict
from leaklint.reports import Report, audit, excerpts, markup
from leaklint.reports.text import position, printable

_METHOD = (
    f"leaklint {__version__} read the code without running it. It did not see the data, so it cannot tell "
    "whether a file repeats rows or a column gives the answer away. "
    "An evaluation is a model together with the rows that judge it."
)
_MEANINGS = {
    Verdict.VERIFIED: "its training rows, its judged rows and all that reached the features were followed "
    "from their source, and no leak was found, given the assumptions that it lists.",
    Verdict.LEAKING: "a finding bears on it, so its score may be too good.",
    Verdict.UNVERIFIED: "the data could not be followed all the way. No leak was found, nor ruled out.",
}


def blocks(report: Report) -> Iterator[str]:
    entries = list(audit.entries(report))
    if not entries:
        yield audit.NOTHING_EVALUATED
        return
    headings = ("No.", "Verdict", "Model", "Trained on", "Judged on", "Where")
    yield markup.table(headings, (_summary(entry, report.cwd) for entry in entries))
    yield _METHOD
    given = {entry.evaluation.verdict for entry in entries}
    yield "\n".join(f"- **{v.capitalize()}:** {meaning}" for v, meaning in _MEANINGS.items() if v in given)
    for entry in entries:
        yield from _section(entry, report.cwd)


def _summary(entry: audit.Entry, cwd: Path) -> list[str]:
    evaluation = entry.evaluation
    names = (evaluation.model, evaluation.training_rows, evaluation.judged_rows)
    return [
        str(entry.number),
        evaluation.verdict if evaluation.verdict is Verdict.VERIFIED else f"**{evaluation.verdict}**",
        *(markup.prose(audit.named(name) or audit.UNKNOWN) for name in names),
        markup.code_span(position(evaluation.location, cwd)),
    ]


def _section(entry: audit.Entry, cwd: Path) -> Iterator[str]:
    evaluation = entry.evaluation
    yield f"### {entry.number}. {evaluation.verdict.capitalize()}: {markup.prose(audit.headline(evaluation))}"
    yield markup.excerpt(audit.marked(evaluation), cwd)
    if evaluation.provenance:
        yield markup.table(
            ("Where", "Code", "What happens"), (_step(note, entry, cwd) for note in evaluation.provenance)
        )
    remarks = [
        *(f"- **Assumes:** {markup.prose(printable(text))}" for text in evaluation.assumptions),
        *(
            f"- **{code}** at {_place(location, entry, cwd)}: {markup.prose(account)}"
            for location, code, account in entry.leaks
        ),
        *(f"- {_gap_line(gap, entry, cwd)} (as in evaluation {number})" for gap, number in entry.known_gaps),
    ]
    if remarks:
        yield "\n".join(remarks)
    for gap in entry.new_gaps:
        yield from _gap(gap, entry, cwd)


def _step(note: Note, entry: audit.Entry, cwd: Path) -> list[str]:
    code = markup.code_span(excerpts.one_line(note))
    return [_place(note.location, entry, cwd), code, markup.prose(printable(note.message))]


def _gap(gap: Gap, entry: audit.Entry, cwd: Path) -> Iterator[str]:
    yield _gap_line(gap, entry, cwd)
    if gap.excerpt:
        yield markup.excerpt(audit.marked(gap), cwd)
    yield from markup.help_blocks(gap.remedy)


def _gap_line(gap: Gap, entry: audit.Entry, cwd: Path) -> str:
    return f"**Gap** at {_place(gap.location, entry, cwd)}: {markup.prose(printable(gap.message))}"


def _place(location: Location, entry: audit.Entry, cwd: Path) -> str:
    place = entry.place(location, cwd)
    return place if location.path == entry.evaluation.location.path else markup.code_span(place)
