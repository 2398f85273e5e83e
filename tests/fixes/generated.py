"""Fixes generated programs and runs them. At length: `python -m tests.fixes.generated PROGRAMS [SEED]`."""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from leaklint.cli.options import command
from tests.oracle.comparison import distinct_recipes, reported
from tests.oracle.dressings import generate
from tests.oracle.truth import truth


def fixed(program):
    """The program after --fix, and how many of its promised fixes were dropped."""
    with TemporaryDirectory() as name:
        program.write(Path(name))
        result = CliRunner().invoke(command, [name, "--fix", "--no-cache", "--jobs", "1"])
        assert result.exit_code in (0, 1), f"{result.stderr}\n{program}"
        return program.reread(Path(name)), result.stderr.count("was not fixed")


def survey(count, seed):
    """Whatever leaks in a fixed program must still be reported, and have leaked before."""
    tally = Counter()
    # A step in one function and a split in another get no fix, so each recipe is also tried as a flat script.
    recipes = (
        each
        for recipe in distinct_recipes(count, seed)
        for each in (recipe, replace(recipe, dressing="script"))
    )
    for program in map(generate, dict.fromkeys(recipes)):
        tally["programs"] += 1
        mended, dropped = fixed(program)
        tally["dropped"] += dropped
        if mended == program:
            continue
        story = f"{program}\n=== became\n{mended}"
        try:
            leaks = truth(mended, trials=2).leaks
        except Exception as error:
            error.add_note(story)
            raise
        left = reported(mended)
        assert leaks <= left, f"{leaks - left} in\n{story}"
        assert len(left) <= len(reported(program)), story
        assert fixed(mended)[0] == mended, story
        tally.update(fixed=1, sound=not leaks)
    return tally


if __name__ == "__main__":
    print(dict(survey(int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0)))
