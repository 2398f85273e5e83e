"""What a hover says, in Markdown: of a variable, of an evaluation, and of a finding."""

import keyword
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from leaklint.editor.places import Cursor
from leaklint.editor.session import View
from leaklint.findings import Evaluation, Finding, Holding, Location
from leaklint.reports import audit, excerpts, markup
from leaklint.reports.explanations import as_markdown, explanation
from leaklint.reports.text import counted, printable
from leaklint.rules import rules

_MOST_HOLDINGS = 4


def name_at(cursor: Cursor) -> tuple[str, Location] | None:
    """The word under the cursor, if it could be a variable."""
    _, piece, line, column = cursor
    text = piece.lines[piece.line_now(line - 1) or 0]
    for word in re.finditer(r"\w+", text):
        if word.start() < column <= word.end() and word[0].isidentifier() and not keyword.iskeyword(word[0]):
            start, end = word.start() + 1, word.end() + 1
            return word[0], Location(cursor.document.path, piece.number, line, start, line, end)
    return None


def page(cursor: Cursor, view: View, entry: Path, holdings: list[Holding]) -> str:
    """`entry` is the program in which the variable has those `holdings`."""
    # A variable's own account already tells most of an evaluation's.
    told = _verdict if holdings else _audit
    sections = [
        "\n\n".join(_variable(holdings, None if entry == cursor.document.path else entry)),
        *(told(each) for each in view.result.evaluations if cursor.is_within(each.location)),
        *(_manual(each) for each in view.result.findings if cursor.is_within(each.location)),
    ]
    return "\n\n---\n\n".join(filter(None, dict.fromkeys(sections)))


def _manual(finding: Finding) -> str:
    manual = as_markdown(explanation(rules()[finding.code]), demoted_by=2)
    return "\n\n".join([*markup.help_blocks(finding.suggestion), manual])


def _variable(holdings: list[Holding], caller: Path | None) -> Iterator[str]:
    if caller:
        yield f"When {markup.code_span(printable(caller.name))} runs:"
    for index, holding in enumerate(holdings[:_MOST_HOLDINGS]):
        subject = "In another call, pass or branch it" if index else markup.code_span(printable(holding.name))
        yield f"{subject} {_prose(holding.summary)}.{_bullets(holding.details)}"
    if left_out := len(holdings[_MOST_HOLDINGS:]):
        yield f"And {counted(left_out, 'more case')}."


def _verdict(evaluation: Evaluation) -> str:
    return f"**{evaluation.verdict.capitalize()}:** {markup.prose(audit.headline(evaluation))}"


def _audit(evaluation: Evaluation) -> str:
    entry = audit.Entry(1, evaluation, [], [], [])

    def placed(location: Location, words: str) -> str:
        return f"{entry.place(location, evaluation.location.path.parent)}: {words}"

    details = [
        *(placed(n.location, f"`{excerpts.one_line(n)}`: {n.message}") for n in evaluation.provenance),
        *(f"assumes: {text}" for text in evaluation.assumptions),
        *(placed(at, f"{code} {rules()[code].name}") for code, at in evaluation.leaks),
        *(placed(gap.location, gap.message) for gap in evaluation.gaps),
    ]
    remedy = markup.help_blocks(evaluation.gaps[0].remedy) if evaluation.gaps else ()
    return "\n\n".join([_verdict(evaluation) + _bullets(details), *remedy])


def _bullets(lines: Iterable[str]) -> str:
    return "".join(f"\n- {_prose(line)}" for line in dict.fromkeys(lines))


def _prose(text: str) -> str:
    return markup.prose(printable(text))
