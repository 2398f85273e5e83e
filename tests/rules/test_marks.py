"""In a long call, the excerpt marks the argument that is at fault."""

from itertools import pairwise

import leaklint

PROGRAM = """\
X_train, X_test, y_train, y_test = train_test_split(X, y)
model = XGBClassifier(early_stopping_rounds=5)
{fit}
print(model.score(X_test, y_test))
"""
SHORT = "model.fit(X_train, y_train, eval_set=[(X_test, y_test)])"
LONG = "model.fit(\n    X_train,\n    y_train,\n    eval_set=[(X_test, y_test)],\n    verbose=False,\n)"


def marked(here, fit):
    here.write("train.py", PROGRAM.format(fit=fit))
    lines = here.run().stdout.splitlines()
    return [above[line.index("^") : line.rindex("^") + 1] for above, line in pairwise(lines) if "^" in line]


def test_a_short_call_is_marked_whole(here):
    assert marked(here, SHORT) == [SHORT]


def test_a_long_call_is_marked_at_its_argument(here):
    assert marked(here, LONG) == ["[(X_test, y_test)]"]
    assert marked(here, LONG) == ["[(X_test, y_test)]"], "from the cache"


def test_the_finding_is_still_located_at_the_whole_call():
    """Baselines know a finding by the code at its location."""
    (finding,) = leaklint.check_source(PROGRAM.format(fit=LONG))
    assert finding.location[2:] == finding.trace[0].location[2:] == (3, 1, 8, 2)
