"""Time leaklint on a folder, beside whichever peers are installed.

python -m benchmarks.speed FOLDER [--peers BIN] [--extras]
"""

import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks import timing, workloads
from benchmarks.timing import Command, CommandError, Timing, measure
from leaklint.reports import FORMATS

PEERS = {
    "ml-leakproof": ["check"],
    "lookahead-lint": [],
    "leaklens": ["--scan"],
    "mlguard-lint": [],
}
MEGABYTES_ALLOWED = 200


class Target(NamedTuple):
    run: str
    against: str
    most: float
    """The highest ratio of the two times that meets the target."""


TARGETS = (
    Target("folder, no cache", "folder, ml-leakproof", 0.5),
    Target("folder, cached", "folder, lookahead-lint", 0.5),
    Target("notebook, no cache", "notebook, ml-leakproof", 1),
    Target("commit with no ML code", "python importing click", 3),
    Target("changed helper, cached", "notebook, no cache", 1.5),
    Target("ten times the folder, no cache", "folder, no cache", 11),
)


@click.command(help="Time leaklint on a copy of FOLDER, beside whichever peers are installed.")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--peers", type=click.Path(exists=True, file_okay=False), help="Where the peers' commands are.")
@click.option(
    "--runs", type=click.IntRange(1), default=5, show_default=True, help="Timed runs of each command."
)
@click.option("--repository-size", type=click.IntRange(1), default=2000, show_default=True)
@click.option("--extras", is_flag=True, help="Also time the hook, the API, --fix, --since and every format.")
def main(folder: Path, peers: str | None, runs: int, repository_size: int, extras: bool) -> None:
    if not (files := workloads.files_in(folder)):
        raise click.UsageError(f"{folder} holds no scripts or notebooks")
    search_path = timing.search_path(peers)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        corpus = workloads.copy(folder, scratch / "single" / "folder")
        repository = workloads.repository(folder, scratch / "repository", repository_size)
        commands = _main_commands(corpus, repository, scratch) | _peer_commands(corpus, search_path)
        if extras:
            commands |= _extra_commands(corpus, repository, scratch, search_path)
        try:
            timings = measure(commands, runs, timing.environment_for(scratch, search_path))
        except CommandError as error:
            raise click.ClickException(str(error)) from None
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    click.echo(f"{len(files)} files; {machine}; Python {platform.python_version()}; median of {runs}\n")
    click.echo("\n".join([*_timing_table(timings), "", *target_table(timings)]))


def _after_editing(repository: Path, name: str, *arguments: str) -> Command:
    return Command(arguments, repository, partial(workloads.edit, repository / name))


def _main_commands(corpus: Path, repository: Path, scratch: Path) -> dict[str, Command]:
    def commit(name: str) -> Command:
        return _after_editing(repository, name, "leaklint", "--force-exclude", name)

    tenfold = workloads.multiplied(corpus, scratch / "tenfold", 10)
    commands = {
        "folder, no cache": Command(["leaklint", "--no-cache", "."], corpus),
        "folder, cached": Command(["leaklint", "."], corpus),
        "ten times the folder, no cache": Command(["leaklint", "--no-cache", "."], tenfold),
        "python importing click": Command([sys.executable, "-c", "import click"], scratch, exits=(0,)),
        "commit with no ML code": commit(workloads.PLAIN_MODULE)._replace(exits=(0,)),
        "changed helper, cached": commit(workloads.HELPER)._replace(exits=(1,)),
    }
    if notebook := workloads.typical_notebook(corpus):
        commands["notebook, no cache"] = Command(["leaklint", "--no-cache", notebook], corpus)
    return commands


def _peer_commands(corpus: Path, search_path: str) -> dict[str, Command]:
    subjects = {"folder": corpus, "notebook": workloads.typical_notebook(corpus)}
    return {
        # Some peers exit with 2 when they meet a file that they cannot parse, after checking the rest.
        f"{subject}, {peer}": Command([peer, *options, path], corpus, exits=(0, 1, 2))
        for subject, path in subjects.items()
        for peer, options in PEERS.items()
        if path and shutil.which(peer, path=search_path)
    }


def _extra_commands(corpus: Path, repository: Path, scratch: Path, search_path: str) -> dict[str, Command]:
    to_fix = scratch / "fixing" / "folder"
    api = "import leaklint; leaklint.check(['.'])"
    helper = workloads.HELPER
    commands = {
        **{
            f"--format {name}, cached": Command(["leaklint", "--format", name, "."], corpus)
            for name in FORMATS
        },
        "API, cached": Command([sys.executable, "-c", api], corpus, exits=(0,)),
        "--fix, no cache": Command(
            ["leaklint", "--no-cache", "--fix", "."], to_fix, partial(workloads.copy, corpus, to_fix)
        ),
        "--since, changed helper": _after_editing(repository, helper, "leaklint", "--since", "HEAD"),
    }
    if shutil.which("pre-commit", path=search_path):
        hook = _after_editing(repository, helper, "pre-commit", "run", "--files", helper)
        commands["pre-commit, changed helper"] = hook
    return commands


def _timing_table(timings: Mapping[str, Timing]) -> Iterator[str]:
    yield "| Run | Seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|"
    for name, each in timings.items():
        yield f"| {name} | {each.seconds:.3f} | {each.cpu_seconds:.3f} | {each.megabytes:.0f} |"


def target_table(timings: Mapping[str, Timing]) -> Iterator[str]:
    def row(run: str, against: str, value: float, most: float, unit: str) -> str:
        return (
            f"| {run} | {against} | {value:.2f}{unit} | {most:g}{unit} | {'yes' if value <= most else 'NO'} |"
        )

    yield "| Run | Against | Measured | At most | Met |\n|---|---|--:|--:|---|"
    for run, against, most in TARGETS:
        if run in timings and against in timings:
            yield row(run, against, timings[run].seconds / timings[against].seconds, most, "x")
        else:
            yield f"| {run} | {against} | | {most:g}x | not measured |"
    largest = TARGETS[-1].run
    yield row(largest, "memory of one process", timings[largest].megabytes, MEGABYTES_ALLOWED, " MB")


if __name__ == "__main__":
    main()
