"""Which files need interpreting, and which can be skipped unparsed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from leaklint.workspace.summaries import Summaries


class Batch(NamedTuple):
    entries: list[Path]
    work: int
    """An estimate, in characters of code."""


class EntryPoints:
    """A leak needs a training word, in an entry point or in a module that it imports."""

    def __init__(self, given: frozenset[Path], candidates: set[Path], summaries: Summaries) -> None:
        self._summaries = summaries
        self._imports = cache(summaries.imported_by)
        files = _reachable(candidates, self._imports)
        importers = self._importers = defaultdict[Path, list[Path]](list)
        for importer in files:
            for module in self._imports(importer):
                importers[module].append(importer)
        training = _reachable(
            (path for path in files if summaries.summary(path).trains), importers.__getitem__
        )
        training &= candidates
        self.entries = training | (given & _reachable(training, self._imports))
        """Those that may train, and the given modules that they import, whose syntax errors matter."""

    def batches(self, entries: Collection[Path]) -> list[Batch]:
        """Entry points that share modules go together, so that one process parses each module once."""
        batches, waiting = [], set(entries)
        for entry in sorted(entries):
            if entry in waiting:
                related = _reachable([entry], lambda path: (*self._imports(path), *self._importers[path]))
                work = {path: self._work(path) for path in sorted(related & waiting)}
                batches.append(Batch(sorted(work, key=lambda path: -work[path]), sum(work.values())))
                waiting -= related
        return batches

    def _work(self, entry: Path) -> int:
        return sum(self._summaries.summary(path).size for path in _reachable([entry], self._imports))


def _reachable(start: Iterable[Path], successors: Callable[[Path], Iterable[Path]]) -> set[Path]:
    # networkx would do, but a run that is skipped or cached must not pay for importing it.
    pending = list(start)
    seen = set(pending)
    while pending:
        for path in successors(pending.pop()):
            if path not in seen:
                seen.add(path)
                pending.append(path)
    return seen
