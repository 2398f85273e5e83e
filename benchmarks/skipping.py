"""Show what a run that skips no file or function finds beyond an ordinary one.

python -m benchmarks.skipping FOLDER...
"""

import sys
from pathlib import Path

import click

from benchmarks.workloads import files_in
from leaklint import process, rules
from leaklint.findings import Finding
from leaklint.workspace import Workspace
from leaklint.workspace.options import Options
from leaklint.workspace.outcome import Item


@click.command(help="Compare the findings and verdicts of each FOLDER with and without skipping.")
@click.argument("folders", nargs=-1, type=click.Path(exists=True, resolve_path=True, path_type=Path))
def main(folders: list[Path]) -> None:
    process.claim()
    options, differences = Options(frozenset(rules.rules()) - {rules.UNVERIFIED}), 0
    for folder in folders:
        outcomes = (Workspace(lambda _: options).check(files_in(folder), skip=skip) for skip in (True, False))
        usual, thorough = (set(map(_line, (*each.findings, *each.evaluations))) for each in outcomes)
        differing = [*(f"+ {line}" for line in thorough - usual), *(f"- {line}" for line in usual - thorough)]
        click.echo("\n".join([f"{folder.name}: {len(usual & thorough)} alike", *sorted(differing)]))
        differences += len(differing)
    sys.exit(bool(differences))


def _line(item: Item) -> str:
    place = item.location
    said = (
        item.code
        if isinstance(item, Finding)
        else " ".join([item.verdict, *(g.reason for g in item.gaps[:1])])
    )
    return f"{place.path}:{place.cell or ''}:{place.line} {said}"


if __name__ == "__main__":
    main()
