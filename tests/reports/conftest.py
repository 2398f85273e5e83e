import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from leaklint import rules
from leaklint.findings import Severity

from . import samples


@pytest.fixture
def report(tmp_path):
    return samples.typical(tmp_path)


@pytest.fixture
def snapshot():
    """Compare text with a file in `snapshots/`. `UPDATE_SNAPSHOTS=1` rewrites the file instead."""

    def compare(name, text):
        path = Path(__file__).with_name("snapshots") / name
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8")

    return compare


@pytest.fixture
def short_manuals(monkeypatch):
    """Keep snapshots from changing whenever a rule's manual is reworded."""
    manual = "A summary.\n\n## Why it matters\nThe reason,\nwrapped.\n\n## Leaky\n    fit(X)\n"
    rule = SimpleNamespace(name="a-rule", summary="A summary.", manual=manual, severity=Severity.WARNING)
    monkeypatch.setattr(rules, "rules", lambda: dict.fromkeys(["LK001", "LK101", "LK201"], rule))
