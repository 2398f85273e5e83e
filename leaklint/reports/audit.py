"""What an audit says, whatever its format."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from leaklint.findings import Evaluation, Finding, Gap, Location, Note
from leaklint.reports import Report
from leaklint.reports.text import position, printable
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

    def place(self, location: Location, cwd: Path) -> str:
        """Name a file only if it is not the evaluation's own."""
        if location.path != self.evaluation.location.path:
            return position(location, cwd)
        return ("" if location.cell is None else f"cell {location.cell}, ") + f"line {location.line}"


def entries(report: Report) -> Iterator[Entry]:
    known = _known_findings(report)
    first_shown: dict[Gap, int] = {}
    for number, evaluation in enumerate(report.evaluations, 1):
        leaks = list(dict.fromkeys(_leak(code, at, known[at.path, at.cell]) for code, at in evaluation.leaks))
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


def _known_findings(report: Report) -> dict[tuple[Path, int | None], list[tuple[Finding, str]]]:
    """For each file or cell its findings, each with a remark on why it is hidden."""
    known = defaultdict(list)
    for finding, remark in (
        *((finding, "") for finding in report.findings),
        *((finding, " (accepted in the baseline)") for finding in report.accepted),
        *((each.finding, f" (suppressed: {each.reason or 'no reason given'})") for each in report.suppressed),
    ):
        known[finding.location.path, finding.location.cell].append((finding, remark))
    return known


def _leak(code: str, location: Location, nearby: list[tuple[Finding, str]]) -> Leak:
    """One finding stands for all the leaks of its rule in a statement, and for those it supersedes."""
    for finding, remark in nearby:
        _, _, line, column, end_line, end_column = finding.statement
        is_within = (line, column) <= (location.line, location.column) <= (end_line, end_column)
        if is_within and (code == finding.code or code in rules()[finding.code].supersedes):
            return Leak(finding.location, finding.code, printable(finding.message + remark))
    return Leak(location, code, f"{rules()[code].name} (not reported under these settings)")
