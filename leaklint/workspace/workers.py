"""Sharing the entry points between this process and workers.

Nobody hands out work. Each process takes the next entry that is not yet flagged in shared memory, so none
waits for another, and there is no lock for a dying worker to hold. If two take the same entry at the same
instant, it is merely analysed twice.
"""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Iterator, MutableSequence
from contextlib import ExitStack, suppress
from itertools import accumulate, chain, pairwise
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, TypeVar, cast

from leaklint.workspace import garbage_collection
from leaklint.workspace.task import Result, Task

T = TypeVar("T")

DIED = "the worker process died while analysing this file"


def start_method() -> str:
    """The host program's choice, else `fork` where that is safe."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    return multiprocessing.get_start_method(allow_none=True) or ("fork" if can_fork else "spawn")


def can_have_children() -> bool:
    return not multiprocessing.current_process().daemon


class _Queue:
    """Numbered entries, each with a flag that is set when a process takes it."""

    def __init__(self, batches: list[list[Path]]) -> None:
        self.entries = list(chain.from_iterable(batches))
        self.taken: MutableSequence[int] = bytearray(len(self.entries))
        self._bounds = list(pairwise(accumulate(map(len, batches), initial=0)))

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
    with ExitStack() as cleanup:
        for index, result in _results(task, queue, _start(task, queue, workers, cleanup)):
            if index in pending:
                yield pending.pop(index), result
            if not pending:
                break  # without waiting for a worker that is still starting up
    for entry in pending.values():
        yield entry, DIED


def alongside(ours: Callable[[], None], theirs: Callable[[], T]) -> T | None:
    """Do one thing while a forked process does another, and return its result unless it failed."""

    def send(connection: Connection) -> None:
        with suppress(BaseException):
            receiving.close()
            connection.send(theirs())

    with ExitStack() as cleanup, suppress(OSError, EOFError):
        context = multiprocessing.get_context("fork")
        receiving, sending = context.Pipe(duplex=False)
        cleanup.enter_context(receiving)
        with sending:
            _run(context.Process(target=send, args=(sending,), daemon=True), cleanup)
        ours()
        return cast("T", receiving.recv())
    return None


def _run(process: BaseProcess, cleanup: ExitStack) -> None:
    process.start()
    cleanup.callback(process.join)
    cleanup.callback(process.kill)


def _start(task: Task, queue: _Queue, workers: int, cleanup: ExitStack) -> list[Connection]:
    connections: list[Connection] = []
    if not can_have_children():
        return connections
    context: Any = multiprocessing.get_context(start_method())
    # Where the system refuses processes or shared memory, this process does what is left.
    with suppress(OSError):
        queue.taken = context.RawArray("b", len(queue.entries))
        for _ in range(workers):
            ours, theirs = context.Pipe()
            cleanup.enter_context(ours)
            with theirs:
                job = (task, queue, theirs, [*connections, ours])
                _run(context.Process(target=_work, args=job, daemon=True), cleanup)
            connections.append(ours)
    return connections


def _results(task: Task, queue: _Queue, connections: list[Connection]) -> Iterator[tuple[int, Result | str]]:
    for index, entry in queue.take():
        yield index, task(entry)
        yield from _received(connections, timeout=0)
    yield from _received(connections, timeout=None)


def _received(connections: list[Connection], timeout: float | None) -> Iterator[tuple[int, Result | str]]:
    while connections and (ready := wait(connections, timeout)):
        for connection in cast("list[Connection]", ready):
            try:
                yield connection.recv()
            except (EOFError, OSError):
                connections.remove(connection)


def _work(task: Task, queue: _Queue, connection: Connection, parents_ends: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends us
    for end in parents_ends:  # so that sending fails, and does not block, once the parent is gone
        end.close()

    def work() -> None:
        for index, entry in queue.take():
            connection.send((index, task(entry)))

    with garbage_collection.deferred(), suppress(ConnectionError):
        task.prepare()
        from leaklint.syntax import with_deep_stack

        with_deep_stack(work)  # one thread for all the files is faster than one for each
