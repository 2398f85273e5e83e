from itertools import islice

from tests.oracle import fuzz


def test_mutated_fixtures_cause_no_internal_error():
    for text in islice(fuzz.mutants(seed=0), 300):
        assert fuzz.crash(text) is None, fuzz.minimised(text)


def test_an_internal_error_is_noticed_and_cut_down(monkeypatch):
    def check_nothing(*_):
        raise ZeroDivisionError

    monkeypatch.setattr("leaklint.rules.lk101_fit_before_split.check", check_nothing)
    needed = "from sklearn.svm import SVC\nSVC().fit(X, y)"
    text = f"width = 3\n{needed}\nprint(width)"
    assert "ZeroDivisionError" in fuzz.crash(text)
    assert "width" not in fuzz.minimised(text)
