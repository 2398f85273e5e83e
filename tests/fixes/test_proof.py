"""A few generated programs are rewritten and run, and the comparison is shown to notice harm."""

import pytest

from tests.fixes import awkward
from tests.fixes.behaviour import require_unharmed
from tests.fixes.proof import survey


def test_generated_programs_lose_their_leak_and_keep_their_values():
    assert survey(20)["rewritten, and the leak is gone"] >= 12


@pytest.mark.parametrize(
    "harmed",
    [
        "X",
        "Xs.values",
        "Xs[1:]",
        "Xs.set_index(Xs.index + 1)",
        "Xs[::-1].set_index(Xs.index)",
        "Xs.assign(a=0.0)",
    ],
    ids=["units", "type", "shape", "index", "order", "one column"],
)
def test_the_comparison_notices_harm(harmed):
    intact, changed = (awkward.program(f"{awkward.FRAME}result = {value}\n") for value in ("Xs", harmed))
    require_unharmed(intact, intact)
    with pytest.raises(AssertionError):
        require_unharmed(intact, changed)
