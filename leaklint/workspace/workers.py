"""Sharing the entry points between this process and workers.

Nobody hands out work. Each process takes the next entry that is not yet flagged in shared memory, so none
waits for another, and there is no lock for a dying worker to hold. If two take the same entry at the same
instant, it is merely analysed twice.
"""

import mmap
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import TypeVar

from leaklint import process
from leaklint.workspace import garbage_collection
from leaklint.workspace.children import Children, can_fork
from leaklint.workspace.task import Result, Task, describe

T = TypeVar("T")

DIED = "the worker process died while analysing this file"


class _Queue:
    """Numbered entries, each with a flag that is set when a process takes it.

    Forked workers inherit the flags. Spawned ones find them in the file `flags`.
    """

    def __init__(self, batches: list[list[Path]], flags: Path | None = None) -> None:
        self._batches, self._flags = batches, flags
        self.entries = list(chain.from_iterable(batches))
        self._bounds = list(pairwise(accumulate(map(len, batches), initial=0)))
        if flags is None:
            self.taken = mmap.mmap(-1, len(self.entries))
        else:
            with flags.open("a+b") as file:
                file.truncate(len(self.entries))
                self.taken = mmap.mmap(file.fileno(), 0)

    def __reduce__(self) -> tuple[object, ...]:
        return _Queue, (self._batches, self._flags)

    def take(self) -> Iterator[tuple[int, Path]]:
        """Whole batches while there are any, and then what others have left of theirs."""
        own = (index for start, stop in self._bounds if not self.taken[start] for index in range(start, stop))
        for index in chain(own, range(len(self.entries))):
            if not self.taken[index]:
                self.taken[index] = 1
                yield index, self.entries[index]


def shared(task: Task, batches: list[list[Path]], workers: int) -> Iterator[tuple[Path, Result | str]]:
    """Yield the result of each entry once, as it arrives. Batches are begun in the order given."""
    queue = _Queue(batches)
    pending = dict(enumerate(queue.entries))
    with Children() as children:
        # Where the system refuses processes or files, this process does what is left.
        with suppress(OSError):
            if not (forks := can_fork()):
                queue = _Queue(batches, children.folder() / "taken")
                children.enter_context(queue.taken)
            for _ in range(workers):
                (children.fork if forks else children.spawn)(partial(_work, task, queue))
        for index, result in _results(task, queue, children):
            if index in pending:
                yield pending.pop(index), result
            if not pending:
                break  # without waiting for a worker that is still starting up
    for entry in pending.values():
        yield entry, DIED


def in_own_process(task: Task, entry: Path) -> Result | str:
    with Children() as children:
        try:
            children.spawn(partial(map, task, [entry]))
        except OSError as error:
            return describe(error)
        return next(children.received(wait=True), DIED)


def alongside(ours: Callable[[], None], theirs: Callable[[], T]) -> T | None:
    """Do one thing while a forked process does another, and return its result unless it failed."""
    with Children() as children:
        with suppress(OSError):
            children.fork(lambda: [theirs()])
        ours()
        return next(children.received(wait=True), None)


def _results(task: Task, queue: _Queue, children: Children) -> Iterator[tuple[int, Result | str]]:
    # A host is slower than our own processes, so it takes only what they leave.
    yield from children.received(wait=not process.is_ours())
    for index, entry in queue.take():
        yield index, task(entry)
        yield from children.received(wait=False)
    yield from children.received(wait=True)


def _work(task: Task, queue: _Queue) -> Iterator[tuple[int, Result | str]]:
    with garbage_collection.deferred():
        task.prepare()
        for index, entry in queue.take():
            yield index, task(entry)
