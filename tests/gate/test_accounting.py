"""What a run says of the findings that it hides, and of the comments and records that hide none."""

import json

import pytest

from tests.programs import (
    CALLER,
    CLEAN,
    HELPER,
    IMPORTS,
    LOAD,
    RESAMPLED,
    SCALE,
    SCALED,
    SCORE,
    SPLIT,
    experiment,
    notebook,
    program,
)

IGNORE = "# leaklint: ignore[LK101]"
REQUIRE_REASON = "require-suppression-reason = true"


def reasons(here):
    results = json.loads(here.run("--format", "sarif").stdout)["runs"][0]["results"]
    return [each.get("justification") for result in results for each in result["suppressions"]]


def test_suppressed_findings_are_counted_unless_their_rule_is_off(here):
    here.write("a.py", program(f"{SCALE}  {IGNORE}"))
    assert here.run().stdout.startswith("Checked 1 file: no findings, 1 suppressed.")
    here.configure('per-file-ignores = {"a.py" = ["LK101"]}')
    assert here.run().stdout.startswith("Checked 1 file: no findings.")


@pytest.mark.parametrize(
    "comment",
    [
        f"{IGNORE} fixed range, see #12",
        f"{IGNORE}: fixed range, see #12  # type: ignore[misc]",
        f"{IGNORE}  # fixed range, see #12",
        "# noqa: E501, LK101 -- fixed range, see #12",
        "# fixed range, see #12  # noqa: LK101",
        f"{IGNORE} fixed range, see #12\n# leaklint: ignore-file[LK101] a lecture",
    ],
)
def test_a_reason(here, comment):
    here.configure(REQUIRE_REASON)
    here.write("a.py", program(f"{SCALE}  {comment}"))
    assert (here.found(), reasons(here)) == ([], ["fixed range, see #12"])


@pytest.mark.parametrize(
    "comment", [IGNORE, f"{IGNORE} ...", f"{IGNORE}  # noqa", "# noqa: LK101,E501  # fmt: skip"]
)
def test_no_reason(here, comment):
    here.write("a.py", program(f"{SCALE}  {comment}\npass  # noqa: E501"))
    assert (here.found(), reasons(here)) == ([], [None])
    here.configure(REQUIRE_REASON)
    assert here.found() == ["a.py LK101"]
    (warning,) = here.run().stderr.splitlines()
    assert warning.startswith("warning: a.py:8:40: this suppression silences nothing until a reason")


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.py", program(f"{IGNORE}\n{SCALE}"), "line 9"),
        ("a.py", program(f"{IGNORE}\n# the range is fixed\n\n{SCALE}").replace("\n", "\r\n"), "line 11"),
        ("a.py", program(f"if len(X):  {IGNORE}\n    {SCALE}"), "line 9"),
        ("a.ipynb", notebook(IMPORTS + LOAD, SCALE, f"{SPLIT[:-1]}  {IGNORE}", SCORE), "line 1 of cell 2"),
    ],
    ids=["above", "in a block of comments", "on the header", "at the split"],
)
def test_a_misplaced_suppression(here, name, text, place):
    here.write(name, text)
    for flags in ([], ["--unused-suppressions"]):
        (warning,) = here.run(*flags).stderr.splitlines()
        assert warning.endswith(f"the suppression of LK101 is misplaced; move it to the end of {place}")
    assert here.run("--fail-on", "never", "--unused-suppressions").exit_code == 1


@pytest.mark.parametrize(
    "step", [f"{IGNORE}\npass\n{SCALE}", f"# noqa: LK201\n{SCALE}", f"{IGNORE}\n{SCALE}  {IGNORE}"]
)
def test_a_suppression_that_is_meant_for_no_live_finding_is_unneeded(here, step):
    here.write("a.py", program(step))
    (warning,) = here.run("--unused-suppressions").stderr.splitlines()
    assert warning.endswith("is no longer needed")


@pytest.fixture
def stale(here):
    """Records three leaks in a baseline, and returns a function that gives a run's warnings about it."""
    here.write("a.py", SCALED + experiment(SCALE))
    here.write("old/b.py", RESAMPLED)
    here.write("old/c.py", CLEAN)
    here.run("--write-baseline", "known.json")
    here.configure('baseline = "known.json"')

    def warnings(*flags, stdin=None):
        return [line for line in here.run(*flags, stdin=stdin).stderr.splitlines() if "record" in line]

    return warnings


def test_records_of_mended_leaks_and_deleted_files_are_pointed_out(here, stale):
    assert stale() == []
    here.write("a.py", SCALED)
    (here.root / "old/b.py").unlink()
    assert stale() == [
        "warning: known.json has 2 records with no finding any more (LK101 in a.py, LK201 in old/b.py); "
        "renew it with --write-baseline"
    ]
    assert here.run().exit_code == 0
    assert "(LK101 in a.py)" in stale("a.py")[0]
    assert "(LK201 in old/b.py)" in stale("old")[0]
    here.run("--write-baseline", "known.json")
    assert stale() == []


def test_records_that_the_run_could_not_have_matched_are_left_alone(here, stale):
    assert stale("old") == stale("--select", "LK201") == stale("--exclude", "old") == []
    assert stale("--stdin-filename", "a.py", stdin=CLEAN) == []
    here.git("init")
    here.commit()
    here.write("elsewhere.py", CLEAN)
    assert stale("a.py", "old", "--since", "HEAD") == []
    here.write("a.py", SCALED + "def (")
    assert stale() == []


def test_a_record_in_a_helper_is_left_alone_while_its_caller_is_unreadable(here, stale):
    here.write("helper.py", HELPER)
    here.write("train.py", CALLER)
    here.run("--write-baseline", "known.json")
    assert stale("helper.py") == []
    here.write("train.py", CALLER + "def (")
    assert stale() == []
