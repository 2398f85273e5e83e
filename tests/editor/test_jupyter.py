"""The extension, in a real kernel that really runs the cells."""

import pytest
from jupyter_client.manager import start_new_kernel

from tests.programs import SCALE, SCORE, SPLIT

IMPORTS = """\
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, StandardScaler
"""
LOAD = "X, y = make_classification(random_state=0)\n"
OTHER_LEAK = f"{LOAD}X = MinMaxScaler().fit_transform(X)\n{SPLIT}{SCORE}"


@pytest.fixture
def run_cell(here, monkeypatch):
    """Runs a cell, and returns what it wrote to standard error or displayed as Markdown."""
    monkeypatch.setenv("IPYTHONDIR", str(here.root.parent / "ipython"))
    manager, client = start_new_kernel(kernel_name="python3", cwd=str(here.root))

    def run(code, status="ok"):
        messages = []
        reply = client.execute_interactive(
            code, output_hook=messages.append, stop_on_error=False, timeout=120
        )
        assert reply["content"]["status"] == status, reply["content"]
        contents = [message["content"] for message in messages]
        shown = [each.get("data", {}).get("text/markdown", "") for each in contents]
        return "".join([*(each["text"] for each in contents if each.get("name") == "stderr"), *shown])

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_session(here, run_cell):
    assert run_cell("class (", "error") == ""
    assert run_cell(IMPORTS) == run_cell("%load_ext leaklint") == run_cell("%reload_ext leaklint") == ""
    assert run_cell("def (", "error") == run_cell(LOAD) == run_cell(f"%time {SCALE}") == run_cell(SPLIT) == ""

    warning = run_cell(SCORE)
    assert warning.count("warning[LK101]") == 1
    assert "cell 7:1:" in warning
    assert "Checked" not in warning

    assert "| 1 | **leaking** | `LogisticRegression()` | `X_train` | `X_test` |" in run_cell("%leaklint")

    # The same leak is not new, however often its cells are run.
    for cell in (SCORE, LOAD, f"%time {SCALE}", SPLIT, SCORE):
        assert run_cell(cell) == ""
    assert run_cell(f"1 / 0\n{OTHER_LEAK}", "error") == run_cell("pass") == ""
    assert run_cell(OTHER_LEAK.replace("(X)\n", "(X)  # noqa: LK101\n").replace("r()", "r(clip=True)")) == ""

    # A wrong setting is told once, fails no cell, and loses no warning.
    here.configure("selct = []")
    assert "did you mean `select`" in run_cell(OTHER_LEAK)
    assert "did you mean `select`" in run_cell("%leaklint")
    assert run_cell("40 + 2") == ""
    here.configure("")
    assert "MinMaxScaler" in run_cell("assert _ == 42 and 'leaklint' not in dir()")

    assert run_cell("%unload_ext leaklint") == run_cell(OTHER_LEAK.replace("r()", "r((0, 2))")) == ""
    assert "not found" in run_cell("%leaklint", "error")
