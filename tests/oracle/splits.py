"""The ways in which generated programs hold rows out.

In the templates, `{t}` is the table that is split, `{y}` its targets and `{frame}` the frame it came from.
"""

from dataclasses import dataclass

from tests.oracle.steps import CLASSES


@dataclass(frozen=True)
class Split:
    setup: str = ""
    """Statements that come first. The last is a loop's header if the split has folds."""
    train: str = ""
    test: str = ""
    """`train` and `test` select rows by position, or by mask if `by_mask`."""
    by_mask: bool = False
    options: str = ""
    """Those of `train_test_split`, which then does the splitting."""
    cv: str = ""
    """The arguments with which a library call does the splitting."""
    target: str = ""
    at_random: bool = False
    """Nothing but chance decides, so the copies of a row land on both sides."""

    @property
    def loops(self):
        return self.setup.endswith(":")


def _loop(folds, setup="", **traits):
    return Split(f"{setup}for kept, held in {folds}:", "kept", "held", **traits)


RANDOM = Split(options="test_size=0.3, random_state=0", at_random=True)
TWO_FILES = Split(train=":boundary", test="boundary:")
_CUT = "cut = int(len({t}) * 0.7)"

HOLDOUTS = [
    RANDOM,
    Split(options="stratify={y}, random_state=1", target=CLASSES, at_random=True),
    Split(options="test_size=0.25, shuffle=False"),
    Split(_CUT, ":cut", "cut:"),
    Split("", ":-12", "-12:"),
    Split(
        f"order = np.random.default_rng(0).permutation(len({{t}}))\n{_CUT}",
        "order[:cut]",
        "order[cut:]",
        at_random=True,
    ),
    Split(
        "chosen = np.random.RandomState(1).rand(len({t})) < 0.7", "chosen", "~chosen", True, at_random=True
    ),
    Split("", '{frame}["site"] == "north"', '{frame}["site"] != "north"', True),
    Split("kept, held = next(ShuffleSplit(test_size=0.3, random_state=0).split({t}))", "kept", "held"),
    Split(
        'kept, held = next(GroupShuffleSplit(random_state=0).split({t}, groups={frame}["clinic"]))',
        "kept",
        "held",
    ),
    Split(
        "kept = pd.Series(range(len({t}))).sample(frac=0.7, random_state=0).index\n"
        "held = pd.RangeIndex(len({t})).difference(kept)",
        "kept",
        "held",
        at_random=True,
    ),
    TWO_FILES,
]

OVERLAPPING = [
    Split("", ":36", "24:"),
    Split(
        "kept, _ = train_test_split(np.arange(len({t})), random_state=0)\n"
        "_, held = train_test_split(np.arange(len({t})), random_state=1)",
        "kept",
        "held",
    ),
]

SAMPLED = Split("{train} = {t}.sample(frac=0.7, random_state=0)\n{test} = {t}.drop({train}.index)")
SAMPLED_TWICE = Split(
    "{train} = {t}.sample(frac=0.7, random_state=0)\n{test} = {t}.sample(frac=0.3, random_state=1)"
)
FRAME_SPLITS = [SAMPLED, SAMPLED_TWICE]
"""These cut a whole frame, so they come before features and target are taken apart."""

FOLD_LOOPS = [
    _loop("KFold(3, shuffle=True, random_state=0).split({t})", at_random=True),
    _loop("splitter.split({t}, {y})", "splitter = StratifiedKFold(3)\n", target=CLASSES),
    _loop('GroupKFold(2).split({t}, groups={frame}["clinic"])'),
    _loop("TimeSeriesSplit(2, test_size=10).split({t})"),
    _loop("ShuffleSplit(2, test_size=0.3, random_state=0).split({t})", at_random=True),
    _loop("own_folds(len({t}), 3)", at_random=True),
    Split("for number, (kept, held) in enumerate(KFold(3).split({t})):", "kept", "held"),
    Split("for fold in range(3):", '{frame}["fold"] != fold', '{frame}["fold"] == fold', True),
]

LIBRARY_FOLDS = [
    Split(cv="cv=3", at_random=True),
    Split(cv="cv=KFold(2, shuffle=True, random_state=0)", at_random=True),
    Split(cv="cv=StratifiedKFold(2, shuffle=True, random_state=0)", target=CLASSES, at_random=True),
    Split(cv="cv=RepeatedKFold(n_splits=2, n_repeats=2, random_state=0)", at_random=True),
    Split(cv="cv=TimeSeriesSplit(2, test_size=10)"),
    Split(cv="cv=LeaveOneOut()", at_random=True),
    Split(cv='cv=GroupKFold(2), groups={frame}["clinic"]'),
    Split(cv='cv=LeaveOneGroupOut(), groups={frame}["fold"]'),
]

OWN_FOLDS = """\
def own_folds(count, parts):
    order = np.random.default_rng(0).permutation(count)
    for held in np.array_split(order, parts):
        yield np.setdiff1d(order, held), held"""
