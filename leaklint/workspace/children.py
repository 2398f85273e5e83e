"""Child processes that send back what a function yields.

`multiprocessing` will not do. Its spawned children import from the working directory, and run the host's
main script again: both are the code that is being checked.
"""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from leaklint import process

Job = Callable[[], Iterable[object]]

_ENDED = object()


def can_fork() -> bool:
    """Where it is safe, and a host has not chosen otherwise."""
    multiprocessing = sys.modules.get("multiprocessing")
    chosen = multiprocessing and multiprocessing.get_start_method(allow_none=True)
    return sys.platform == "linux" and threading.active_count() == 1 and chosen in (None, "fork")


class Children(ExitStack):
    """Leaving the block ends them all. Starting one raises `OSError` if the system refuses."""

    def __init__(self) -> None:
        super().__init__()
        self._streams: list[IO[bytes]] = []
        self._arrivals: SimpleQueue[Any] = SimpleQueue()
        self._readers: list[threading.Thread] = []
        self._running = 0
        self.callback(self._close)

    def fork(self, job: Job) -> None:
        reading, writing = os.pipe()
        self._streams.append(os.fdopen(reading, "rb"))
        with os.fdopen(writing, "wb") as output:
            if child := os.fork():
                self.callback(_end, child)
                return
            try:
                for (
                    stream
                ) in self._streams:  # so that sending fails, and does not block, once the parent is gone
                    stream.close()
                _serve(job, output)
            finally:
                os._exit(0)

    def spawn(self, job: Job) -> None:
        import subprocess
        import tempfile

        if not sys.executable or getattr(sys, "frozen", False):
            raise OSError("there is no Python to start")
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([*process.trusted_path(), process.HOME])}
        with tempfile.TemporaryFile() as pickled:
            pickle.dump(job, pickled)
            pickled.seek(0)
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=pickled,
                stdout=subprocess.PIPE,
                env=environment,
                start_new_session=True,  # out of the reach of Ctrl-C while it starts up
            )
        assert child.stdout
        self._streams.append(child.stdout)
        self.callback(child.wait)
        self.callback(child.kill)

    def folder(self) -> Path:
        """For files that the children share. Ask before starting any, so that it outlasts them."""
        import tempfile

        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="leaklint-")))

    def received(self, *, wait: bool) -> Iterator[Any]:
        """What has arrived, or with `wait` all until each child has ended. Start no child after this."""
        for stream in self._streams[len(self._readers) :]:
            self._readers.append(reader := threading.Thread(target=self._read, args=[stream], daemon=True))
            self._running += 1
            reader.start()
        while self._running and (wait or not self._arrivals.empty()):
            if (arrival := self._arrivals.get()) is _ENDED:
                self._running -= 1
            else:
                yield arrival

    def _read(self, stream: IO[bytes]) -> None:
        try:
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._arrivals.put(pickle.load(stream))
        finally:
            self._arrivals.put(_ENDED)

    def _close(self) -> None:
        for reader in self._readers:
            reader.join()
        for stream in self._streams:
            stream.close()


def _end(child: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _serve(job: Job, output: IO[bytes]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends us
    process.claim()
    with suppress(BrokenPipeError):
        for each in job():
            pickle.dump(each, output)
            output.flush()


if __name__ == "__main__":
    _serve(pickle.load(sys.stdin.buffer), sys.stdout.buffer)
    os._exit(0)
