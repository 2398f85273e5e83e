"""The laws of `join`, on values that real programs make."""

from functools import cache
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from leaklint.flow import limits
from leaklint.interpreter.entry import interpret
from leaklint.interpreter.state import Interpreter
from leaklint.libraries.hooks import Hooks
from leaklint.sources.project import Project
from leaklint.sources.reading import from_text
from leaklint.syntax import parse
from leaklint.values.base import Const
from leaklint.values.dictionaries import Dict
from leaklint.values.heap import Branch, Heap, HeapCell
from leaklint.values.joining import TooMany, join, join_all
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table
from leaklint.values.unknown import Unknown

PROGRAM = """
df = pd.read_csv("a.csv")
train, test = train_test_split(df)
scaled = df.fillna(df.mean())
made = [
    None, True, 1, 2, "a", "b", unexplained, hidden(scaled), hidden(df.max()),
    df, scaled, df[df.a > 1], df[df.b > 2], df.drop(columns="a"), df.assign(c=df.a - df.a.mean()),
    df.sample(frac=1), train, test, train.fillna(train.mean()), test[test.a > 1], pd.read_csv("b.csv"),
    pd.DataFrame(), df.mean(), df.std(),
    [], ["a"], ["b"], ["a", "b"], [scaled], (train, test), (test, train), (df, df, df),
    {}, {"x": train}, {"x": test, "y": 1},
    SVC(), Ridge(), StandardScaler().fit(df), lambda: 1, np.log,
]
"""


@cache
def made():
    program = parse(from_text(PROGRAM, Path("/case.py")))
    it = Interpreter(Project(), Hooks(), program.blocks[0])
    interpret(it, program)
    return it.modules[program.path].find("made").parts


values = st.deferred(lambda: st.sampled_from(made()))
lawfully = settings(max_examples=400, deadline=None, derandomize=True)


def meaning(value):
    """All that a value says, without the identities of the objects that say it."""
    if value.options:
        return frozenset(meaning(option.value) for option in value.options)
    if isinstance(value, Table):
        frame = value.frame
        rows = frozenset(
            (part.origin, frozenset(cut.split.optional or cut for cut in part.cuts)) for part in frame.rows
        )
        return "table", rows, frame.extent, frame.shuffled, frame.columns.taints, frame.columns.dropped
    if isinstance(value, Seq):  # once it is not exact, its items are told apart no further
        return ("exact", *map(meaning, value.parts)) if value.items.is_exact else ("some", value.taints)
    if isinstance(value, Dict):
        return "dict", frozenset((key, meaning(item)) for key, (_, item) in value.entries.items())
    return ("unknown", value.taints) if isinstance(value, Unknown) else value.join_key


@lawfully
@given(values, values)
def test_join_is_commutative(a, b):
    assert meaning(join(a, b)) == meaning(join(b, a))


@lawfully
@given(values, values, values)
def test_join_is_associative(a, b, c):
    assert meaning(join(join(a, b), c)) == meaning(join(a, join(b, c)))


@lawfully
@given(values, values)
def test_join_is_an_upper_bound(a, b):
    both = join(a, b)
    assert meaning(join(both, a)) == meaning(join(both, b)) == meaning(both)
    assert both.taints >= a.taints | b.taints
    assert both.truth is None or both.truth == a.truth == b.truth


def test_too_many_options_keep_their_taints_and_leave_a_gap():
    scaled = made()[10]
    joined = join_all([scaled, *(Seq.of(*[Const(0)] * n) for n in range(limits.OPTIONS))])
    assert isinstance(joined, TooMany)
    assert (joined.taints, joined.gap.reason) == (scaled.taints, "limit")
    assert isinstance(join(joined, Const(1)), TooMany)


def test_a_branch_is_undone_and_then_joined():
    heap, cell = Heap(), HeapCell({"before"}, lambda a, b, _: a | b)
    with heap.speculate() as changes:
        heap.set(cell, {"inside"})
        young = HeapCell({"new"}, lambda a, b, _: a | b)
        heap.set(young, {"newer"})
    assert cell.value == {"before"}
    heap.join([Branch(changes), Branch({})])
    assert (cell.value, young.value) == ({"before", "inside"}, {"newer"})
