"""The server and the command give the same findings and verdicts on every fixture."""

import json
import shutil
from collections import Counter

import pytest

from leaklint.sources.discovery import discover
from leaklint.sources.reading import is_notebook, read
from tests.editor.client import full_featured, started, utf16_length
from tests.user import CHECKOUT, UserFolder


def open_unsaved(editor, source):
    """The address of each cell. The file is emptied, so that only the editor's text can give its findings."""
    texts = {cell.number: cell.text for cell in source.cells}
    source.path.write_bytes(b"")
    if not is_notebook(source.path):
        return {None: editor.open(source.path, texts[None])}
    cells = (texts.get(number) for number in range(1, max(texts, default=0) + 1))
    return dict(enumerate(editor.open_notebook(source.path, *cells), 1))


@pytest.fixture
async def editor(tmp_path):
    """Its files stay open to the end, which spares checking them again as they close."""
    async with started(tmp_path, full_featured()) as editor:
        yield editor


async def test_on_every_fixture(editor, monkeypatch):
    shutil.copytree(CHECKOUT / "fixtures", editor.root / "fixtures")
    editor.write("pyproject.toml", '[tool.leaklint]\nselect = ["LK"]')
    monkeypatch.chdir(editor.root)
    # No editor can send the text of a file that is not text, or the cells of broken JSON.
    sources = [read(path) for path in discover([editor.root], lambda _: False)]
    for source in (each for each in sources if each.problems):
        source.path.unlink()
    report = json.loads(UserFolder(editor.root).run("--format", "json", "--no-cache").stdout)
    uris = {each.path: open_unsaved(editor, each) for each in sources if not each.problems}
    assert len(uris) > 0.95 * len(sources) > 300

    def place(item):
        uri = uris[editor.root / item["path"]][item["cell"]]
        line = editor.texts[uri].split("\n")[item["line"] - 1]
        return uri, item["line"] - 1, utf16_length(line[: item["column"] - 1])

    def start(uri, span):
        return uri, span.start.line, span.start.character

    def published():
        return Counter(
            (*start(uri, mark.range), mark.code, mark.message, len(mark.related_information or ()))
            for uri, marks in editor.client.diagnostics.items()
            for mark in marks
            if mark.code
        )

    findings = Counter((*place(f), f["code"], f["message"], len(f["trace"])) for f in report["findings"])
    assert findings.total() > 300
    await editor.until(lambda: (published() - findings, findings - published()), ({}, {}))
    verdicts = {(*place(each), each["verdict"]) for each in report["evaluations"]}
    shown = {
        (*start(uri, lens.range), lens.command.title.partition(":")[0].split()[0])
        for uri in editor.texts
        for lens in await editor.lenses(uri)
    }
    assert shown == verdicts
