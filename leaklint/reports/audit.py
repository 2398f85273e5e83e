"""What an audit says, whatever its format."""

from collections.abc import Iterator
from typing import NamedTuple

from leaklint.findings import Evaluation, Gap, Location, Note
from leaklint.reports import Report
from leaklint.reports.text import printable
from leaklint.rules import rules

NOTHING_EVALUATED = "No evaluation was found: no model here is seen to be judged on any rows."
UNKNOWN = "not identified"


class Leak(NamedTuple):
    location: Location
    code: str
    account: str
    """The finding's message, and why the run does not report it, if it does not."""


class Entry(NamedTuple):
    number: int
    evaluation: Evaluation
    leaks: list[Leak]
    new_gaps: list[Gap]
    known_gaps: list[tuple[Gap, int]]
    """The gaps that an earlier entry sets out, each with the number of that entry."""


def entries(report: Report) -> Iterator[Entry]:
    accounts = _accounts(report)
    first_shown: dict[Gap, int] = {}
    for number, evaluation in enumerate(report.evaluations, 1):
        leaks = [
            Leak(location, code, accounts.get((code, location)) or _unreported(code))
            for code, location in evaluation.leaks
        ]
        shown = [(gap, first_shown.setdefault(gap, number)) for gap in evaluation.gaps]
        new = [gap for gap, under in shown if under == number]
        yield Entry(number, evaluation, leaks, new, [(gap, under) for gap, under in shown if under != number])


def headline(evaluation: Evaluation) -> str:
    """Return "`model`, trained on `X_train` and judged on `X_test`", owning up to what is not known."""
    model = named(evaluation.model) or "a model"
    training, judged = named(evaluation.training_rows), named(evaluation.judged_rows)
    if not training and not judged:
        return f"{model}, whose training and judged rows were {UNKNOWN}"
    unknown = f"rows that were {UNKNOWN}"
    return f"{model}, trained on {training or unknown} and judged on {judged or unknown}"


def named(name: str) -> str:
    """Quote the author's code. A description, such as "the folds of `X`", has its own quotes."""
    return printable(f"`{name}`" if name and "`" not in name else name)


def marked(subject: Evaluation | Gap) -> tuple[Note]:
    """Return the one span of an excerpt that shows `subject`."""
    label = "the track is lost here" if isinstance(subject, Gap) else ""
    return (Note(subject.location, label, subject.excerpt),)


def _accounts(report: Report) -> dict[tuple[str, Location], str]:
    remarks = [
        *((finding, "") for finding in report.findings),
        *((finding, " (accepted in the baseline)") for finding in report.accepted),
        *((each.finding, f" (suppressed: {each.reason or 'no reason given'})") for each in report.suppressed),
    ]
    return {(found.code, found.location): printable(found.message + remark) for found, remark in remarks}


def _unreported(code: str) -> str:
    return f"{rules()[code].name} (not reported under these settings)"
