import pytest

from tests.editor.client import full_featured, started


@pytest.fixture(scope="module")
async def running(tmp_path_factory):
    async with started(tmp_path_factory.mktemp("workspace"), full_featured()) as editor:
        yield editor


@pytest.fixture
async def editor(running, tmp_path):
    """One server for a module's tests, each in a project of its own."""
    running.root = tmp_path
    (tmp_path / "setup.py").touch()
    running.heard.clear()
    running.client.log_messages.clear()
    yield running
    running.close_all()
    await running.lenses("untitled:nothing")
    assert [entry.message for entry in running.client.log_messages] == []
