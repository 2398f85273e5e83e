"""Times whole processes, taking turns so that a busy moment slows them all alike."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
_WARM_UPS = 2
"""The first compiles the bytecode and fills the cache. The second builds leaklint's index of imports."""


class Command(NamedTuple):
    arguments: Sequence[str | Path]
    folder: Path
    before: Callable[[], object] | None = None
    """Runs, untimed, before each run."""
    exits: tuple[int, ...] = (0, 1)


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the largest single process, workers included."""


class CommandError(Exception):
    pass


def search_path(peers: str | None) -> str:
    """This environment's commands come first, then the peers'."""
    places = [sysconfig.get_path("scripts"), *filter(None, [peers and os.path.realpath(peers)])]
    return os.pathsep.join([*places, *os.get_exec_path()])


def environment_for(scratch: Path, path: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return inherited | {
        "PATH": path,
        "LEAKLINT_CACHE_DIR": str(scratch / "cache"),
        "PRE_COMMIT_HOME": str(scratch / "pre-commit"),
        # Every tool gets compiled bytecode, even one that is installed read-only.
        "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
    }


def measure(
    commands: Mapping[str, Command], runs: int, environment: Mapping[str, str], warm_ups: int = _WARM_UPS
) -> dict[str, Timing]:
    """The median times, and the highest peak of memory, of each command."""
    samples: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(warm_ups + runs):
        for name, command in commands.items():
            samples[name].append(_run(command, environment))
    return {name: _typical(timings[warm_ups:]) for name, timings in samples.items()}


def _typical(timings: list[Timing]) -> Timing:
    seconds, cpu_seconds, megabytes = zip(*timings, strict=True)
    return Timing(median(seconds), median(cpu_seconds), max(megabytes))


def _run(command: Command, environment: Mapping[str, str]) -> Timing:
    if command.before:
        command.before()
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command.arguments,
            cwd=command.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = errors.read().decode(errors="replace")
    # A run that broke off early would look fast.
    if process.returncode not in command.exits or "Traceback (most recent call last)" in said:
        line = " ".join(map(str, command.arguments))
        raise CommandError(f"`{line}` failed with exit code {process.returncode}:\n{said[-1000:]}")
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _BYTES_PER_RSS_UNIT / 1e6)
