"""From the analyses of entry points to one list of what they found."""

from collections.abc import Callable, Iterator, Set
from pathlib import Path
from typing import NamedTuple

from leaklint.findings import UNREADABLE, Evaluation, Finding, merge, merge_evaluations
from leaklint.workspace.task import Result

Item = Finding | Evaluation


class Outcome(NamedTuple):
    findings: list[Finding]
    evaluations: list[Evaluation]
    errors: list[tuple[Path, str]]
    """Internal errors, each with the file whose findings it cost."""


class Analyses(NamedTuple):
    """By entry point."""

    results: dict[Path, Result]
    errors: dict[Path, str]

    def called(self) -> set[str]:
        return set[str]().union(*(result.analysis.called for result in self.results.values()))

    def items(self) -> Iterator[tuple[Path, Item]]:
        """Each finding and evaluation with its entry point, but for those that a real caller disproves."""
        called = self.called()
        for entry, (analysis, _) in self.results.items():
            found: tuple[Item, ...] = (*analysis.findings, *analysis.evaluations)
            yield from ((entry, item) for item in found if item.assumes_uncalled not in called)

    def outcome(self, counts: Callable[[Path, Item], bool]) -> Outcome:
        # Before merging: of two entry points that reach one leak, only one may count.
        kept = [
            analysis._replace(
                findings=tuple(each for each in analysis.findings if counts(entry, each)),
                evaluations=tuple(each for each in analysis.evaluations if counts(entry, each)),
            )
            for entry, (analysis, _) in sorted(self.results.items())
        ]
        return Outcome(merge(kept), merge_evaluations(kept), sorted(self.errors.items()))


def touches(entry: Path, item: Item, files: Set[Path]) -> bool:
    """A leak touches the files of its trace. An unreadable module and a verdict touch the entry point too."""
    concerns_entry = isinstance(item, Evaluation) or item.code == UNREADABLE
    return not files.isdisjoint(item.paths) or (concerns_entry and entry in files)
