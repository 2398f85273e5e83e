import pytest

from leaklint import process
from tests.user import distribution, failing_analysis, here  # noqa: F401

process.claim()  # as the command does


@pytest.fixture
def in_a_host(monkeypatch):
    """As in a program that imports the API."""
    monkeypatch.setattr(process, "_is_ours", False)


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    """No test reads or writes the cache of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAKLINT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True, scope="session")
def outside_the_checkout(tmp_path_factory):
    """Text checked without a path joins the current folder's project, and searching the checkout is slow."""
    root = tmp_path_factory.mktemp("empty")
    (root / "pyproject.toml").touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        yield
