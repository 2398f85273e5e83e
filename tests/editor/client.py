"""An editor, as far as the tests need one. It talks to a real `leaklint --lsp` through pytest-lsp."""

import asyncio
import re
import sys
from contextlib import asynccontextmanager
from itertools import count

import pytest_lsp
from lsprotocol import types

_PATIENCE = 300
_VERSIONS = count(1)
SERVER = (sys.executable, "-m", "leaklint", "--lsp")


def full_featured():
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    capabilities.notebook_document = types.NotebookDocumentClientCapabilities(
        types.NotebookDocumentSyncClientCapabilities()
    )
    return capabilities


@asynccontextmanager
async def started(root, capabilities, command=SERVER):
    client = pytest_lsp.make_test_lsp_client()
    editor = Editor(client, root)
    client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: editor.registered.append(params))
    client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: None)
    record = client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS]

    def hear(params):
        editor.heard.append(params)
        record(params)

    client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = hear
    await client.start_io(*command)
    try:
        answer = await client.initialize_session(types.InitializeParams(capabilities, root_uri=root.as_uri()))
        editor.offered = answer.capabilities
        yield editor
    finally:
        await client.shutdown_session()
        await client.stop()


def utf16_length(text):
    return len(text.encode("utf-16-le")) // 2


def offset(text, position):
    starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
    rest = text[starts[position.line] :].encode("utf-16-le")
    return starts[position.line] + len(rest[: 2 * position.character].decode("utf-16-le"))


def position(text, index):
    lines = re.split(r"\r\n?|\n", text[:index])
    return types.Position(len(lines) - 1, utf16_length(lines[-1]))


class Editor:
    def __init__(self, client, root):
        self.client, self.root = client, root
        self.texts, self.notebooks = {}, {}
        self.heard, self.registered = [], []

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path.as_uri()

    def announce(self, name, kind=types.FileChangeType.Changed):
        event = types.FileEvent((self.root / name).as_uri(), kind)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    def open(self, name, text):
        uri = name if ":" in str(name) else (self.root / name).as_uri()
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(self._item(uri, text)))
        return uri

    def open_notebook(self, name, *texts):
        """A text of None is a Markdown cell. Returns the cells' addresses."""
        notebook = (self.root / name).as_uri()
        cells, items = self._cells(notebook, texts)
        self.notebooks[notebook] = [item.uri for item in items]
        document = types.NotebookDocument(notebook, "jupyter-notebook", 1, cells)
        self.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(document, items))
        return list(self.notebooks[notebook])

    def splice_cells(self, name, start, deleted, *texts):
        notebook = (self.root / name).as_uri()
        cells, items = self._cells(notebook, texts)
        gone = [
            types.TextDocumentIdentifier(uri) for uri in self.notebooks[notebook][start : start + deleted]
        ]
        self.notebooks[notebook][start : start + deleted] = [item.uri for item in items]
        splice = types.NotebookCellArrayChange(start, deleted, cells)
        self._change_notebook(
            notebook, structure=types.NotebookDocumentCellChangeStructure(splice, items, gone)
        )
        return [item.uri for item in items]

    def replace(self, uri, old, new):
        text = self.texts[uri]
        start = text.index(old)
        span = types.Range(position(text, start), position(text, start + len(old)))
        self.apply(types.WorkspaceEdit({uri: [types.TextEdit(span, new)]}))

    def apply(self, edit):
        for uri, edits in edit.changes.items():
            changes = []
            for each in sorted(edits, key=lambda each: each.range.start, reverse=True):
                text = self.texts[uri]
                start, end = offset(text, each.range.start), offset(text, each.range.end)
                self.texts[uri] = text[:start] + each.new_text + text[end:]
                changes.append(types.TextDocumentContentChangePartial(each.range, each.new_text))
            document = types.VersionedTextDocumentIdentifier(next(_VERSIONS), uri)
            if notebook := next((name for name, cells in self.notebooks.items() if uri in cells), None):
                content = types.NotebookDocumentCellContentChanges(document, changes)
                self._change_notebook(notebook, text_content=[content])
            else:
                self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    def save(self, uri):
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri)))

    def close(self, uri):
        del self.texts[uri]
        self.client.text_document_did_close(
            types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri))
        )

    def close_all(self):
        for notebook, cells in self.notebooks.items():
            closing = types.DidCloseNotebookDocumentParams(
                types.NotebookDocumentIdentifier(notebook), list(map(types.TextDocumentIdentifier, cells))
            )
            self.client.notebook_document_did_close(closing)
        for uri in [uri for uri in self.texts if not uri.startswith("vscode-notebook-cell:")]:
            self.close(uri)
        self.texts, self.notebooks = {}, {}

    def marks(self, uri):
        return list(self.client.diagnostics.get(uri, ()))

    def marked_text(self, uri, span):
        return self.texts[uri][offset(self.texts[uri], span.start) : offset(self.texts[uri], span.end)]

    async def codes(self, uri):
        """Once the server has caught up with the edits, which it does before it answers a request."""
        await self.lenses(uri)
        return [mark.code for mark in self.marks(uri)]

    async def until(self, read, expected):
        """For what comes in a pause, such as findings through files that are not open."""
        deadline = asyncio.get_running_loop().time() + _PATIENCE
        while read() != expected and asyncio.get_running_loop().time() < deadline:
            await asyncio.sleep(0.02)
        assert (last := read()) == expected, last

    async def until_codes(self, uri, expected):
        await self.until(lambda: [mark.code for mark in self.marks(uri)], expected)

    async def lenses(self, uri):
        asked = types.CodeLensParams(types.TextDocumentIdentifier(uri))
        return await self.client.text_document_code_lens_async(asked)

    async def hover(self, uri, at):
        """Over the start of the first place where this text is."""
        place = position(self.texts[uri], self.texts[uri].index(at))
        answer = await self.client.text_document_hover_async(
            types.HoverParams(types.TextDocumentIdentifier(uri), place)
        )
        return answer.contents.value if answer else ""

    async def actions(self, uri, at):
        place = position(self.texts[uri], self.texts[uri].index(at))
        asked = types.CodeActionParams(
            types.TextDocumentIdentifier(uri), types.Range(place, place), types.CodeActionContext([])
        )
        return {
            action.title.split()[0]: action
            for action in await self.client.text_document_code_action_async(asked)
        }

    async def resolved(self, action):
        assert self.offered.code_action_provider.resolve_provider
        return await self.client.code_action_resolve_async(action)

    def _item(self, uri, text, language="python"):
        self.texts[uri] = text
        return types.TextDocumentItem(uri, language, next(_VERSIONS), text)

    def _cells(self, notebook, texts):
        cells, items = [], []
        for text in texts:
            uri = f"{notebook.replace('file://', 'vscode-notebook-cell:')}#{next(_VERSIONS)}"
            is_code = text is not None
            cells.append(types.NotebookCell(types.NotebookCellKind["Code" if is_code else "Markup"], uri))
            items.append(self._item(uri, text, "python") if is_code else self._item(uri, "Notes", "markdown"))
        return cells, items

    def _change_notebook(self, notebook, **changes):
        self.client.notebook_document_did_change(
            types.DidChangeNotebookDocumentParams(
                types.VersionedNotebookDocumentIdentifier(next(_VERSIONS), notebook),
                types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**changes)),
            )
        )
