import pytest

from leaklint.findings import Location
from leaklint.inspection import holdings
from leaklint.sources.project import Project
from leaklint.sources.reading import from_text
from tests.programs import IMPORTS, LOAD, SPLIT

START = IMPORTS + LOAD + SPLIT  # the split is on line 8
TRAINING, HELD_OUT = (f"the {part} part of `data.csv` (line 8)" for part in ("training", "held-out"))
SCALING = "scaler = StandardScaler().fit(X_train)\nX_test = scaler.transform(X_test)\n"
SCALED = "`scaler` is fitted on `X_train` (line 9)"


def said(code, path):
    """Of the name between `«` and `»`."""
    before, name, after = (START + code).replace("»", "«").split("«")
    line, column = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
    place = Location(path, None, line, column, line, column + len(name))
    found = holdings(from_text(before + name + after, path), Project(), (), name, place)
    return found and [(each.summary, *each.details) for each in found]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("print(«X»)", [("holds all of `data.csv` (line 6)",)]),
        (SCALING + "print(«X_test»)", [(f"holds {HELD_OUT}", SCALED)]),
        (SCALING.replace("X_test =", "«X_test» ="), [(f"holds {HELD_OUT}", SCALED)]),
        (SCALING.replace("(X_test)", "(«X_test»)"), [(f"holds {HELD_OUT}",)]),
        (SCALING.replace("scaler.", "«scaler»."), [(f"is fitted on {TRAINING}",)]),
        (
            SCALING + "«model» = LogisticRegression().fit(scaler.transform(X_train), y_train)",
            [(f"is trained on {TRAINING}", SCALED)],
        ),
        (
            "«X_test»['a'] = X_test['a'].fillna(X['a'].mean())",
            [(f"holds {HELD_OUT}", "`X['a'].mean()` summarises all of `data.csv` (line 9)")],
        ),
        ("print(«X_test»)\nX_test['a'] = X['a'].mean()", [(f"holds {HELD_OUT}",)]),
        ("def f(«part»):\n    pass\nf(X_train); f(X_test)", [(f"holds {TRAINING}",), (f"holds {HELD_OUT}",)]),
        ("for «part» in (X_train, X_test):\n    pass", [(f"holds {TRAINING}",), (f"holds {HELD_OUT}",)]),
        ("a = X_train if input() else X_test\n«a»", [(f"holds {TRAINING}",), (f"holds {HELD_OUT}",)]),
        ("class A:\n    def __init__(self):\n        self.«rows» = X_test\nA()", [(f"holds {HELD_OUT}",)]),
        ("«n» = 3", []),
        ("X = print('«X»', X=1)", None),
    ],
)
def test_what_a_variable_holds(code, expected, tmp_path):
    assert said(code, tmp_path / "train.py") == expected


def test_it_owns_up_to_a_lost_track(tmp_path):
    ((_, lost),) = said("import acme\nX = acme.tidy(X)\nprint(«X».dropna())", tmp_path / "train.py")
    assert lost.startswith("the track is lost on line 10: `acme.tidy(X)` is not understood")
