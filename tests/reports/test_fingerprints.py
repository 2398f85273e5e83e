from pathlib import Path

import pytest

from leaklint.reports.fingerprints import fingerprints

from .samples import finding, note

ROOT = Path("/project")
FIT = "scaler.fit(df[['#a', 'b']])"


def fit(marked=FIT, before="", path=ROOT / "a.py", cell=None, **fields):
    return finding(note(path, before + marked, marked, cell=cell), **fields)


@pytest.mark.parametrize(
    "same",
    [
        fit(before="import os\n\nif x:\n    y = "),
        fit(cell=7),
        fit(message="held out on line 99"),
        fit('scaler.fit(  # it\'s the scaler\n    df[["#a", "b"]],\n)'),
    ],
)
def test_moving_or_reformatting_keeps_the_fingerprint(same):
    assert fingerprints([same], ROOT) == fingerprints([fit()], ROOT)


@pytest.mark.parametrize(
    "other", [fit(FIT.replace("'b'", "'c'")), fit(code="LK102"), fit(path=ROOT / "b.py")]
)
def test_other_code_rules_or_files_differ(other):
    assert fingerprints([other], ROOT) != fingerprints([fit()], ROOT)


def test_the_place_of_the_checkout_does_not_count():
    assert fingerprints([fit(path=ROOT / "copy/a.py")], ROOT / "copy") == fingerprints([fit()], ROOT)


def test_a_copy_adds_a_fingerprint_and_keeps_the_old_one():
    first, second = fingerprints([fit(), fit(before="\n")], ROOT)
    assert [first] == fingerprints([fit()], ROOT)
    assert second != first


def test_unreadable_code_is_known_by_its_line():
    broken = [fit("=", before, trace=()) for before in ("x +", "y +")]
    assert fingerprints(broken[:1], ROOT) != fingerprints(broken[1:], ROOT)
