"""Checks that no evaluation is called verified when execution finds a leak in it.

    python -m tests.oracle.hiding --programs 5000

Two programs in three hide some of their work in a package that runs, but that leaklint cannot read.
"""

import random
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import leaklint
from tests.oracle.comparison import distinct_recipes
from tests.oracle.dressings import definitions_and_calls, generate, module_of
from tests.oracle.program import Program, Site
from tests.oracle.truth import trial
from tests.oracle.writing import Writer

HIDDEN = "vendor.py"
_LIBRARY_IMPORT = re.compile(r"(?m)^from (?:sklearn|imblearn|scipy|category_encoders)\S* import .*$")


def as_written(recipe, _):
    return generate(recipe)


def with_a_hidden_stage(recipe, chance):
    """One block of the program becomes a function of the hidden package."""
    blocks = Writer(recipe).blocks
    definitions, calls = definitions_and_calls(blocks, "vendor.")
    at = chance.randrange(len(blocks))
    entry = "\n".join(calls[n] if n == at else block.text for n, block in enumerate(blocks))
    return Program({"train.py": module_of("import vendor", entry), HIDDEN: module_of(definitions[at])})


def with_a_hidden_library(recipe, chance):
    """The names of one import come from the hidden package, so that no table knows them."""
    text = module_of("\n".join(block.text for block in Writer(recipe).blocks))
    statement = chance.choice(_LIBRARY_IMPORT.findall(text))
    entry = text.replace(statement, f"from vendor import {statement.partition(' import ')[2]}")
    return Program({"train.py": entry, HIDDEN: statement})


def verdicts_of(program):
    """The verdicts that are given at each statement."""
    with TemporaryDirectory() as folder:
        Program({name: text for name, text in program.files.items() if name != HIDDEN}).write(Path(folder))
        evaluations = leaklint.audit(folder, cache=False).evaluations
    verdicts = {}
    for evaluation in evaluations:
        place = evaluation.location
        verdicts.setdefault(Site(place.path.name, place.cell, place.line), set()).add(evaluation.verdict)
    return verdicts


def wrongly_cleared(count, seed, tally):
    """Each program whose leak is in a verified evaluation, or in sight and given no verdict."""
    chance = random.Random(seed)
    for recipe in distinct_recipes(count, seed):
        program = chance.choice([as_written, with_a_hidden_stage, with_a_hidden_library])(recipe, chance)
        spoilt, verdicts = trial(program, 0).spoilt, verdicts_of(program)
        worst = min((verdict for given in verdicts.values() for verdict in given), default="silent")
        tally["leaky" if spoilt else "sound", str(worst)] += 1
        is_in_sight = any(site.file != HIDDEN for site in spoilt)
        is_cleared = (spoilt and worst == "verified") or (is_in_sight and worst == "silent")
        if is_cleared or any(verdicts.get(site) == {"verified"} for site in spoilt):
            yield program


@click.command()
@click.option("--programs", default=500, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(programs, seed):
    tally, wrong = Counter(), 0
    for program in wrongly_cleared(programs, seed, tally):
        wrong += 1
        click.echo(f"=== wrongly cleared\n{program}\n")
    click.echo(f"{wrong} of {tally.total()} wrongly cleared: {dict(sorted(tally.items()))}")
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
