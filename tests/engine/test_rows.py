"""The model of rows, asked directly: how do the tables `a` and `b` lie to each other?"""

from pathlib import Path

import pytest

from leaklint.flow.relations import Relation, relate
from leaklint.interpreter.entry import interpret
from leaklint.interpreter.state import Interpreter
from leaklint.libraries.hooks import Hooks
from leaklint.sources.project import Project
from leaklint.sources.reading import from_text
from leaklint.syntax import parse
from leaklint.values.tables import frame_of

SAME, CONTAINS, WITHIN, OVERLAPS, CROSSES, BORDERS, APART, UNKNOWN = Relation
CASES = [
    ("a, b = df, pd.read_csv('./all.csv')", SAME),
    ("a, b = df, pd.read_csv('other.csv')", APART),
    ("a, b = df, df.dropna().reset_index().values", SAME),
    ("a, b = train_test_split(df)", APART),
    ("a, b = df, train_test_split(df)[1]", CONTAINS),
    ("a, b = train_test_split(df)[0], train_test_split(df)[1]", OVERLAPS),
    ("a, b = train_test_split(df, random_state=1)[0], train_test_split(df, random_state=1)[1]", APART),
    ("a, b = train_test_split(df, random_state=1)[0], train_test_split(df, random_state=2)[1]", OVERLAPS),
    ("a, b = df[:cut], df[cut:]", APART),
    ("a, b = df[:-100], df[-100:]", APART),
    ("n = len(df); a, b = df[: int(n * 0.8)], df[int(n * 0.7) :]", OVERLAPS),
    ("n = int(len(df) * 0.8); a, b = df[:n], df[n - 60 :]", BORDERS),
    ("a, b = df[:100], df[:500]", WITHIN),
    ("a, b = df[df.year < 2020], df[df.year >= 2020]", APART),
    ("m = df.a > df.b; a, b = df[m], df[~m]", APART),
    ("a, b = df[df.a > df.b], df[df.c > df.d]", UNKNOWN),
    ("a = df.sample(frac=0.8); b = df.drop(a.index)", APART),
    ("a, b = first_half(df), second_half(df)", UNKNOWN),
    ("b = pd.read_csv('b.csv'); a = pd.concat([df, b])[len(df) :]", SAME),
    ("b = pd.read_csv('b.csv'); df['f'] = 1; b['f'] = 0; c = pd.concat([df, b]); a = c[c.f == 1]", APART),
    ("i, j = next(KFold().split(df)); a, b = df.iloc[i], df.iloc[j]", APART),
    ("a, b = df, np.array([df.values[i : i + 5] for i in range(len(df) - 5)])", SAME),
]


@pytest.mark.parametrize(("code", "expected"), CASES)
def test_relation(code, expected):
    program = parse(from_text(f"df = pd.read_csv('all.csv')\n{code}", Path("/case.py")))
    it = Interpreter(Project(), Hooks(), program.blocks[0])
    interpret(it, program)
    (a,), (b,) = (frame_of(it, it.modules[program.path].find(name)).rows for name in "ab")
    assert relate(a, b) is expected
