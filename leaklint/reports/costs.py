"""What each kind of leak cost in an experiment. `benchmarks/leak_cost.py` measures the figures."""

import json
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

FIGURES = Path(__file__).with_name("costs.json")
_PAGE_WIDTH = 100


class Cost(NamedTuple):
    """Each score is a mean balanced accuracy, and each margin two standard errors."""

    rules: list[str]
    leak: str
    reported: float
    reported_margin: float
    honest: float
    honest_margin: float
    data_sets: int
    rows: int

    @property
    def scores(self) -> tuple[str, str]:
        return (
            f"{self.reported:.2f} ± {self.reported_margin:.2f}",
            f"{self.honest:.2f} ± {self.honest_margin:.2f}",
        )


def measured() -> list[Cost]:
    return [Cost(**record) for record in json.loads(FIGURES.read_bytes())]


def section(code: str) -> str:
    """Return what to add to a rule's manual: nothing, if no experiment covers the rule."""
    return "".join(f"\n## What it cost\n{_account(cost)}\n" for cost in measured() if code in cost.rules)


def table(costs: Iterable[Cost]) -> str:
    rows = (f"| {', '.join(cost.rules)} | {cost.leak} | {' | '.join(cost.scores)} |\n" for cost in costs)
    return "| Rules | Leak | Reported | Honest |\n|---|---|---|---|\n" + "".join(rows)


def _account(cost: Cost) -> str:
    reported, honest = cost.scores
    is_inflated = cost.reported - cost.reported_margin > cost.honest + cost.honest_margin
    lesson = "The whole gain is the leak's." if is_inflated else "This leak made no score out of noise."
    method = (
        "The labels have nothing to do with the features, so the true balanced accuracy is 0.50. "
        f"{lesson} On real data the cost depends on the data and the model. Each figure is the mean "
        f"of {cost.data_sets} data sets of {cost.rows} rows, ± two standard errors."
    )
    scores = f"    with the leak  {reported}\n    without it     {honest}"
    return f"{cost.leak}:\n\n{scores}\n\n{textwrap.fill(method, _PAGE_WIDTH)}"
