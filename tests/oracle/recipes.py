"""A recipe names the parts of a program. Hypothesis draws them, and `simpler` takes them away again."""

from dataclasses import dataclass, fields, replace
from itertools import count

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from tests.oracle import splits, steps
from tests.oracle.splits import Split
from tests.oracle.steps import CLASSES, PRICES, Step

DRESSINGS = ["script", "functions", "class", "modules", "notebook"]
NAMINGS = ["usual", "neutral", "whole called train", "swapped"]


@dataclass(frozen=True)
class Recipe:
    """Each default is the plainest choice. A choice that does not suit the others is passed over."""

    target: str
    steps: tuple[Step, ...] = ()
    split: Split = splits.RANDOM
    before: int = 0
    """How many steps come before the split."""
    piped: int = 0
    """How many of the last steps go in a pipeline with the model."""
    learns_from_all: int | None = None
    """Which step after the split learns from both parts."""
    at_once: bool = False
    splits_frame: bool = False
    reader: str = "read_csv"
    picks_features: str = "by list"
    model: int = 0
    tuned: bool = False
    model_sees: str = "train"
    scoring: str = "method"
    extra: str = ""
    dead_code: str = ""
    naming: str = NAMINGS[0]
    dressing: str = DRESSINGS[0]

    def simpler(self):
        for index in range(len(self.steps)):
            fewer = self.steps[:index] + self.steps[index + 1 :]
            yield replace(self, steps=fewer, before=self.before - (index < self.before))
        for name, default in _DEFAULTS.items():
            if getattr(self, name) != default:
                yield replace(self, **{name: default})

    def includes(self, other):
        chosen = [name for name, default in _DEFAULTS.items() if getattr(other, name) != default]
        return set(other.steps) <= set(self.steps) and all(
            getattr(self, n) == getattr(other, n) for n in chosen
        )


_DEFAULTS = {field.name: field.default for field in fields(Recipe) if field.name not in {"target", "steps"}}


def _rarely(usual, others, odds):
    return st.sampled_from([usual] * (odds * len(others)) + list(others))


@st.composite
def recipes(draw):
    target = draw(st.sampled_from([CLASSES, PRICES]))

    def one_of(parts):
        return draw(st.sampled_from([part for part in parts if part.target in {"", target}]))

    def some(parts, *counts):
        return list(dict.fromkeys(one_of(parts) for _ in range(draw(st.sampled_from(counts)))))

    on_frame = (
        some(steps.FILLS, 0, 0, 1) + some(steps.COLUMN_STEPS, 0, 0, 1, 2) + some(steps.ENCODINGS, 0, 0, 1)
    )
    on_matrix = some(steps.MATRIX_STEPS, 0, 1, 1, 2) + some(steps.SELECTIONS, 0, 0, 1)
    if target == CLASSES:
        resampling = some(steps.UPSAMPLINGS + steps.SAMPLERS * 2, 0, 1)
        on_frame += [step for step in resampling if step.on_frame]
        on_matrix += [step for step in resampling if not step.on_frame]
    chosen = (*on_frame, *on_matrix)

    holdouts = splits.HOLDOUTS * 2 + splits.FRAME_SPLITS + splits.OVERLAPPING
    family = draw(st.sampled_from([holdouts, splits.FOLD_LOOPS, holdouts, splits.LIBRARY_FOLDS]))
    if any(step.resamples for step in chosen):
        family = [split for split in family if split.at_random]
    position = st.integers(0, len(chosen))
    return Recipe(
        target=target,
        steps=chosen,
        split=one_of(family),
        before=draw(st.sampled_from([0, len(chosen)]) | position),
        piped=draw(position),
        learns_from_all=draw(_rarely(None, [0, 1, 2], 2)),
        at_once=draw(st.booleans()),
        splits_frame=draw(st.booleans()),
        reader=draw(st.sampled_from(["read_csv", "read_parquet", "read_excel"])),
        picks_features=draw(st.sampled_from(["by list", "by dropping", "as arrays"])),
        model=draw(st.integers(0, 2)),
        tuned=draw(_rarely(False, [True], 9)),
        model_sees=draw(_rarely("train", ["all", "test"], 15)),
        scoring=draw(st.sampled_from(["method", "metric", "stored predictions"])),
        extra=draw(
            _rarely("", ["training score", "final refit", "inner folds", "validation part", "rival"], 2)
        ),
        dead_code=draw(_rarely("", steps.DEAD_CODE, 2)),
        naming=draw(st.sampled_from(NAMINGS)),
        dressing=draw(st.sampled_from(DRESSINGS)),
    )


def drawn(start):
    """An endless stream of recipes, the same for the same `start`."""
    for batch in count():
        yield from _batch(f"{start}/{batch}")


def _batch(name):
    batch = []

    @seed(name)
    @settings(
        max_examples=200,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(recipes())
    def keep(recipe):
        batch.append(recipe)

    keep()
    return batch
