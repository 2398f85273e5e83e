"""Time leaklint on large repositories, beside ml-leakproof.

python -m benchmarks.large REPOSITORY... [--peers BIN] [--edit FILE]... [--growth]
"""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import click

from benchmarks import timing, workloads
from benchmarks.timing import Command, CommandError, Timing, measure

PEER = "ml-leakproof"
SIZES = {"lines": 1000, "filters": 100, "experiments": 50, "modules": 100}
"""The smaller of the two programs of each kind."""
_OURS = ["leaklint", "--no-cache", "."]
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


@click.command(help="Time an uncached run on a copy of each REPOSITORY, and ml-leakproof's.")
@click.argument("repositories", nargs=-1, type=_FOLDER)
@click.option("--peers", type=click.Path(exists=True, file_okay=False), help="Where the peer's command is.")
@click.option("--runs", type=click.IntRange(1), default=1, show_default=True, help="Timed runs of each.")
@click.option(
    "--edit", "edited", multiple=True, type=_FILE, help="Time the hook after a change to this file."
)
@click.option("--growth", is_flag=True, help="Time generated programs, and ones ten times their size.")
def main(
    repositories: Sequence[Path], peers: str | None, runs: int, edited: Sequence[Path], growth: bool
) -> None:
    path = timing.search_path(peers)
    if repositories and not shutil.which(PEER, path=path):
        raise click.UsageError(f"{PEER} is not installed; name its folder with --peers")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        timed = partial(measure, runs=runs, environment=timing.environment_for(scratch, path))
        # Each in a folder of its own, where it is not taken for one project with its neighbours.
        copies = {
            each: shutil.copytree(each, scratch / str(at) / each.name, symlinks=True)
            for at, each in enumerate(repositories)
        }
        try:
            if repositories:
                timed(
                    _side_by_side([workloads.grown("lines", 1, scratch / "first")]), warm_ups=0
                )  # compiles both
                click.echo(
                    "\n".join(
                        comparison(
                            list(copies.values()), timed(_side_by_side(list(copies.values())), warm_ups=0)
                        )
                    )
                )
            others = _hooks(edited, repositories, scratch) | (_grown(scratch) if growth else {})
            if others:
                click.echo("\n".join(_table(timed(others))))
        except CommandError as error:
            raise click.ClickException(str(error)) from None


def _side_by_side(repositories: Sequence[Path]) -> dict[str, Command]:
    commands = {}
    for repository in repositories:
        commands[str(repository)] = Command(_OURS, repository)
        # It exits with 2 when it meets a file that it cannot parse, after checking the rest.
        commands[f"{repository} {PEER}"] = Command([PEER, "check", "."], repository, exits=(0, 1, 2))
    return commands


def _hooks(edited: Sequence[Path], repositories: Sequence[Path], scratch: Path) -> dict[str, Command]:
    commands = {}
    for file in edited:
        if not (repository := next(filter(file.is_relative_to, repositories), None)):
            raise click.UsageError(f"{file} is in none of the repositories")
        if not (copy := scratch / "edited" / repository.name).exists():
            workloads.committed(shutil.copytree(repository, copy, ignore=shutil.ignore_patterns(".git")))
        name = file.relative_to(repository)
        hook: list[str | Path] = ["leaklint", "--pre-commit", "--force-exclude", name]
        commands[f"hook, cached, {name}"] = Command(hook, copy, partial(workloads.edit, copy / name))
    return commands


def _grown(scratch: Path) -> dict[str, Command]:
    return {
        f"{size} {kind}": Command(_OURS, workloads.grown(kind, size, scratch / f"{kind}_{size}"), exits=(1,))
        for kind, smaller in SIZES.items()
        for size in (smaller, 10 * smaller)
    }


def comparison(repositories: Sequence[Path], timings: Mapping[str, Timing]) -> Iterator[str]:
    yield f"| Repository | Seconds | CPU seconds | Peak MB | {PEER} | Ratio |\n|---|--:|--:|--:|--:|--:|"
    rows = [(each.name, timings[str(each)], timings[f"{each} {PEER}"].seconds) for each in repositories]
    seconds, cpu_seconds, megabytes = zip(*(ours for _, ours, _ in rows), strict=True)
    total = "All", Timing(sum(seconds), sum(cpu_seconds), max(megabytes)), sum(peer for *_, peer in rows)
    for name, ours, peer in (*rows, total):
        yield f"{_row(name, ours)} {peer:.2f} | {ours.seconds / peer:.2f} |"


def _table(timings: Mapping[str, Timing]) -> Iterator[str]:
    yield "\n| Run | Seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|"
    yield from (_row(name, each) for name, each in timings.items())


def _row(name: str, each: Timing) -> str:
    return f"| {name} | {each.seconds:.2f} | {each.cpu_seconds:.2f} | {each.megabytes:.0f} |"


if __name__ == "__main__":
    main()
