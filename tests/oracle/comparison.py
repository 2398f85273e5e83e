"""Sets leaklint's findings beside the truth, and cuts each disagreement down to a small program."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import leaklint
from tests.oracle.program import Site
from tests.oracle.recipes import Recipe, drawn
from tests.oracle.splits import RANDOM
from tests.oracle.staging import STAGES, generate
from tests.oracle.truth import CODES, TRIALS, Leak, trial


class Disagreement(NamedTuple):
    kind: str
    """`missed`, `false alarm` or `crash`."""
    code: str
    detail: str


def reported(program):
    with TemporaryDirectory() as folder:
        program.write(Path(folder))
        findings = leaklint.check(folder, select=[*CODES, "LK001", "LK403"], cache=False)
    # LK403 is what LK202 is called when the model that saw the test rows is a search.
    return {
        Leak(
            f.code.replace("LK403", "LK202"), Site(f.statement.path.name, f.statement.cell, f.statement.line)
        )
        for f in findings
    }


def compare(program):
    """The truth about a program, and where leaklint departs from it."""
    truth = trial(program, 0)
    try:
        claimed = reported(program)
    except leaklint.AnalysisError as error:
        return truth, [Disagreement("crash", "", error.errors[0][1])]
    # A finding is a false alarm only once no trial bears it out.
    for seed in range(1, TRIALS):
        if claimed <= truth.leaks | truth.debatable:
            break
        truth |= trial(program, seed)
    wrong = {"missed": truth.leaks - claimed, "false alarm": claimed - truth.leaks - truth.debatable}
    return truth, [
        Disagreement(kind, code, f"{site}: {program.line(site)}")
        for kind, leaks in wrong.items()
        for code, site in sorted(leaks, key=str)
    ]


class Case(NamedTuple):
    recipe: Recipe
    disagreement: Disagreement

    def explains(self, other):
        if self.recipe.split != RANDOM:
            # It takes this very split to go wrong, so the steps around it are not to blame.
            same_kind = self.disagreement.kind == other.disagreement.kind
            return same_kind and other.recipe.includes(replace(self.recipe, steps=(), before=0))
        return self.disagreement[:2] == other.disagreement[:2] and other.recipe.includes(self.recipe)

    def minimised(self):
        for recipe in self.recipe.simpler():
            program = generate(recipe)
            if program == generate(self.recipe):
                return Case(recipe, self.disagreement).minimised()
            for disagreement in compare(program)[1]:
                if disagreement[:2] == self.disagreement[:2]:
                    return Case(recipe, disagreement).minimised()
        return self

    def __str__(self):
        return f"=== {' '.join(filter(None, self.disagreement))}\n{generate(self.recipe)}\n"


def distinct_recipes(count, seed, staged=False):
    """Recipes that make `count` different programs."""
    seen = set()

    def is_new(recipe):
        before = len(seen)
        seen.add(str(generate(recipe)))
        return len(seen) > before

    recipes = (replace(recipe, dressing=STAGES) if staged else recipe for recipe in drawn(seed))
    return islice(filter(is_new, recipes), count)


@dataclass
class Survey:
    programs: int = 0
    disagreeing: int = 0
    leaks: Counter = field(default_factory=Counter)
    """How many programs really hold a leak of each code, or are `sound`."""
    cases: list[Case] = field(default_factory=list)

    def run(self, recipes):
        """Check each recipe's program, yielding every disagreement that no earlier one explains."""
        for recipe in recipes:
            program = generate(recipe)
            try:
                truth, disagreements = compare(program)
            except Exception as error:
                error.add_note(f"while checking:\n{program}")
                raise
            self.programs += 1
            self.disagreeing += bool(disagreements)
            self.leaks.update(truth.codes or ["sound"])
            for disagreement in disagreements:
                case = Case(recipe, disagreement)
                if not self._knows(case) and not self._knows(case := case.minimised()):
                    self.cases.append(case)
                    yield case

    def _knows(self, case):
        return any(known.explains(case) for known in self.cases)

    def __str__(self):
        leaks = ", ".join(f"{code} {count}" for code, count in sorted(self.leaks.items()))
        return f"{self.programs} programs ({leaks}): {self.disagreeing} disagree, in {len(self.cases)} ways"
