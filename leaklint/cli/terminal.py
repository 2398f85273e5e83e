"""Standard output and standard error."""

import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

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
    try:
        click.echo(text, nl=False)
    except BrokenPipeError:
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def tell(message: str) -> None:
    """Write one line to standard error, naming files from the working directory."""
    click.echo(printable(message.replace(f" {Path.cwd()}{os.sep}", " ")), err=True)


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
