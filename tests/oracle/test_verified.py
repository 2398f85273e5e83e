from collections import Counter

from leaklint.queries.graph import Graph
from tests.oracle.hiding import wrongly_cleared


def test_execution_finds_no_leak_in_a_verified_evaluation():
    tally = Counter()
    first = next(wrongly_cleared(90, 0, tally), None)
    assert first is None, str(first)
    assert tally["leaky", "unverified"] and tally["sound", "verified"]


def test_the_oracle_notices_a_graph_whose_slices_are_empty(monkeypatch):
    monkeypatch.setattr(Graph, "doubts_behind", lambda *_: [])
    assert next(wrongly_cleared(200, 0, Counter()), None) is not None
