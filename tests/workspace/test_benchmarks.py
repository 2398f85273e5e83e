import os
import sys

import pytest

from benchmarks import large, speed, timing, workloads
from leaklint.sources.reading import read

from .programs import LEAKY, findings, notebook, places


def test_copies_are_distinct_and_keep_their_leaks(write, root, tmp_path):
    write({"a.py": LEAKY, "b.ipynb": notebook(LEAKY)})
    files = workloads.files_in(workloads.multiplied(root, tmp_path / "many", 3))
    assert len({read(path).cells[0].text.rpartition("#")[2] for path in files}) == 3
    assert len(findings(files)) == 6


def test_the_repository_has_a_plain_module_and_a_leaky_helper(write, root, tmp_path):
    write({"a.py": LEAKY})
    repository = workloads.repository(root, tmp_path / "repository", size=50)
    assert len(workloads.files_in(repository)) == 50
    assert (repository / workloads.PLAIN_MODULE).is_file()
    assert findings([repository / workloads.PLAIN_MODULE]) == []
    assert places(findings([repository / workloads.HELPER])) == [("LK101", "scaling.py")]


def test_a_crash_is_not_timed(root):
    with pytest.raises(timing.CommandError, match="ZeroDivisionError"):
        timing.measure({"crash": timing.Command([sys.executable, "-c", "1 / 0"], root)}, 1, os.environ)


def test_targets_are_judged_and_a_missing_peer_is_not_a_pass():
    seconds = {"folder, no cache": 1, "folder, ml-leakproof": 4, "ten times the folder, no cache": 12}
    rows = list(speed.target_table({name: timing.Timing(time, time, 250) for name, time in seconds.items()}))
    verdicts = [row.split("|")[-2].strip() for row in rows[1:]]
    assert verdicts == ["yes", *["not measured"] * 4, "NO", "NO"]


@pytest.mark.parametrize("kind", large.SIZES)
def test_a_grown_program_still_leaks(root, kind):
    assert ("LK101", "scaling.py") in places(findings(workloads.files_in(workloads.grown(kind, 3, root))))


def test_repositories_are_compared_one_by_one_and_in_all(root):
    a, b = root / "a", root / "b"
    seconds = {str(a): 1, f"{a} {large.PEER}": 4, str(b): 3, f"{b} {large.PEER}": 4}
    rows = large.comparison([a, b], {name: timing.Timing(time, time, 50) for name, time in seconds.items()})
    assert [row.split("|")[-2].strip() for row in list(rows)[1:]] == ["0.25", "0.75", "0.50"]
