"""Standard output and standard error."""

import io
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from leaklint.reports.text import printable

QUIET_SECONDS = 0.5
_BAR_WIDTH = 30


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def show(text: str) -> None:
    """Write to standard output. A reader that leaves early, as `head` does, changes no verdict."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Whatever the locale: the machine formats are UTF-8 by definition.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    _write(text, sys.stdout)


def show_patch(patch: bytes) -> None:
    """As bytes, since a patch applies only in the file's own encoding and line ends. A terminal gets text."""
    if sys.stdout.isatty():
        lines = re.split(r"\r?\n", patch.decode(errors="backslashreplace"))
        show("\n".join("\t".join(map(printable, line.split("\t"))) for line in lines))
    else:
        _write(patch, sys.stdout)


def tell(message: str) -> None:
    """Write one line to standard error, naming files from the working directory."""
    _write(printable(message.replace(f" {Path.cwd()}{os.sep}", " ")) + "\n", sys.stderr)


def _write(data: str | bytes, stream: TextIO) -> None:
    try:
        click.echo(data, nl=False, err=stream is sys.stderr)
    except BrokenPipeError:
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """A callback that draws a bar on a terminal once the run has proved long. The bar is wiped afterwards."""
    due = time.monotonic() + QUIET_SECONDS
    drawn = ""

    def draw(done: int, total: int) -> None:
        nonlocal drawn
        if total and time.monotonic() >= due:
            bar = f"Checking [{'#' * (_BAR_WIDTH * done // total):-<{_BAR_WIDTH}}] {done}/{total}"
            drawn = bar.ljust(len(drawn))
            click.echo(f"\r{drawn}", nl=False, err=True)

    try:
        yield draw if sys.stderr.isatty() else None
    finally:
        if drawn:
            click.echo(f"\r{' ' * len(drawn)}\r", nl=False, err=True)
