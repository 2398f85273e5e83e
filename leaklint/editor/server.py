"""`leaklint --lsp`: the Language Server Protocol, over standard input and output."""

import asyncio
import io
import logging
import os
import traceback
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote, urlparse

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from leaklint import __version__
from leaklint.config.settings import Overrides
from leaklint.editor import diagnostics, requests
from leaklint.editor.documents import Document, Piece
from leaklint.editor.places import Places
from leaklint.editor.scheduler import Scheduler
from leaklint.editor.session import Session, View
from leaklint.gate.checking import absolute
from leaklint.sources.discovery import CODE_SUFFIXES
from leaklint.sources.files import SETTINGS_SUFFIXES
from leaklint.sources.reading import is_notebook

# Every cell is asked for, since leaklint counts Markdown cells too.
_NOTEBOOKS = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithNotebook("jupyter-notebook")], save=True
)
_INPUTS = ",".join(suffix[1:] for suffix in (*CODE_SUFFIXES, *SETTINGS_SUFFIXES, ".gitignore"))
_WATCHERS = [
    types.FileSystemWatcher(f"**/*.{{{_INPUTS}}}"),
    types.FileSystemWatcher("**/*", types.WatchKind.Delete),  # a folder goes without a word of its files
]


class Server(LanguageServer):
    def __init__(self, flags: Overrides, *, unused_too: bool) -> None:
        super().__init__("leaklint", __version__, notebook_document_sync=_NOTEBOOKS)
        self.scheduler = Scheduler(Session(flags), self)
        self.checking: asyncio.Task[None] | None = None
        self.is_told_of_files = False
        self._unused_too = unused_too
        self._published: dict[str, tuple[int | None, list[types.Diagnostic]] | None] = {}
        self._shown = View()

    def places(self, view: View) -> Places:
        return Places(view, self.workspace.position_codec)

    def show(self, view: View, *, half_typed_too: bool) -> None:
        earlier, self._shown = self._shown, view
        found = diagnostics.by_uri(
            self.places(view), unused_too=self._unused_too, half_typed_too=half_typed_too
        )
        self._publish(found, {p.uri: p.version for each in view.documents.values() for p in each.pieces})
        for path, message in set(view.result.errors).difference(earlier.result.errors):
            self._log(f"internal error in {path}: {message}")
        workspace = self.client_capabilities.workspace
        can_refresh = workspace and workspace.code_lens and workspace.code_lens.refresh_support
        if can_refresh and view.result.evaluations != earlier.result.evaluations:
            self.workspace_code_lens_refresh(None)

    def log_failure(self, error: Exception) -> None:
        self._log("".join(traceback.format_exception(error)))

    def report_server_error(self, error: Exception, source: object) -> None:
        self.log_failure(error)

    def path_of(self, uri: str, suffix: str = ".py") -> Path:
        """An untitled document is checked as if it were saved at the top of the workspace."""
        if (name := to_fs_path(uri)) is None:
            return Path(
                self.workspace.root_path or Path.cwd(), f"<{Path(unquote(urlparse(uri).path)).stem}>{suffix}"
            )
        # jupyterlab-lsp addresses a notebook by a copy in a folder of its own.
        copies = os.environ.get("JP_LSP_VIRTUAL_DIR") or ".virtual_documents"
        return absolute(name.replace(f"{os.sep}{copies}{os.sep}", os.sep, 1))

    def text_changed(self, uri: str) -> Document | None:
        """None if it is not code."""
        text, path = self.workspace.get_text_document(uri), self.path_of(uri)
        is_json = is_notebook(path) and text.source.lstrip().startswith("{") and '"nbformat"' in text.source
        if path.suffix in SETTINGS_SUFFIXES or is_json or urlparse(uri).scheme == "vscode-notebook-cell":
            return None
        return self._changed(Document(path, (Piece(uri, text.version, None, text.source),)))

    def notebook_changed(self, uri: str) -> Document:
        notebook, path = self.workspace.get_notebook_document(notebook_uri=uri), self.path_of(uri, ".ipynb")
        pieces = []
        for number, cell in enumerate(notebook.cells if notebook else (), 1):
            text = self.workspace.get_text_document(cell.document)
            if cell.kind == types.NotebookCellKind.Code and text.language_id == "python":
                pieces.append(Piece(cell.document, text.version, number, text.source))
        return self._changed(Document(path, tuple(pieces)))

    def opened(self, document: Document | None) -> None:
        if document:
            self.scheduler.changes().opened.add(document.path)
            self.scheduler.changes().is_anything_possible |= not self.is_told_of_files
            # The editor may have forgotten its marks, and counts versions from the start again.
            self._published |= {piece.uri: None for piece in document.pieces}

    def saved(self, path: Path) -> None:
        self.scheduler.changes().on_disk.add(path)
        self.scheduler.changes().is_anything_possible |= not self.is_told_of_files

    def _changed(self, document: Document) -> Document:
        self.scheduler.changes().documents[document.path] = document
        return document

    def _publish(
        self, found: Mapping[str, list[types.Diagnostic]], versions: Mapping[str, int | None]
    ) -> None:
        """Once for each version of a text, and again only if its marks differ."""
        now = {uri: (versions.get(uri), found.get(uri, [])) for uri in (*versions, *found)}
        # First, since the editor may spell the address of a file that it has just opened in its own way.
        for uri in self._published.keys() - now.keys():
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        for uri, (version, marks) in now.items():
            if self._published.get(uri) != (version, marks):
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, marks, version))
        self._published = {**now}

    def _log(self, message: str) -> None:
        self.window_log_message(types.LogMessageParams(types.MessageType.Error, message))


def serve(flags: Overrides, *, unused_too: bool) -> None:
    # pygls also ends a line at a form feed or U+2028, and would then make each edit in the wrong place.
    TextDocument.lines = property(lambda text: io.StringIO(text.source, newline="").readlines())  # type: ignore[assignment,method-assign]
    logging.basicConfig(level=logging.ERROR)
    server = Server(flags, unused_too=unused_too)
    _listen(server)
    requests.register(server, server.scheduler, server.places)
    try:
        server.start_io()
    finally:
        server.scheduler.stop()


def _listen(server: Server) -> None:
    scheduler = server.scheduler

    @server.feature(types.INITIALIZE)
    def initialize(_: types.InitializeParams) -> None:
        # JupyterLab's pages share one server, and each initializes it.
        server.checking = server.checking or asyncio.create_task(scheduler.run())

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        workspace = server.client_capabilities.workspace
        if (
            workspace
            and workspace.did_change_watched_files
            and workspace.did_change_watched_files.dynamic_registration
        ):
            server.is_told_of_files = True
            options = types.DidChangeWatchedFilesRegistrationOptions(_WATCHERS)
            watching = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(types.RegistrationParams([watching]))

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def open_text(params: types.DidOpenTextDocumentParams) -> None:
        server.opened(server.text_changed(params.text_document.uri))

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def change_text(params: types.DidChangeTextDocumentParams) -> None:
        server.text_changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def save_text(params: types.DidSaveTextDocumentParams) -> None:
        server.saved(server.path_of(params.text_document.uri))

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def close_text(params: types.DidCloseTextDocumentParams) -> None:
        scheduler.changes().documents[server.path_of(params.text_document.uri)] = None

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_OPEN)
    def open_notebook(params: types.DidOpenNotebookDocumentParams) -> None:
        server.opened(server.notebook_changed(params.notebook_document.uri))

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
    def change_notebook(params: types.DidChangeNotebookDocumentParams) -> None:
        server.notebook_changed(params.notebook_document.uri)

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_SAVE)
    def save_notebook(params: types.DidSaveNotebookDocumentParams) -> None:
        server.saved(server.path_of(params.notebook_document.uri, ".ipynb"))

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_CLOSE)
    def close_notebook(params: types.DidCloseNotebookDocumentParams) -> None:
        scheduler.changes().documents[server.path_of(params.notebook_document.uri, ".ipynb")] = None

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def change_files(params: types.DidChangeWatchedFilesParams) -> None:
        for event in params.changes:
            scheduler.changes().on_disk.add(path := server.path_of(event.uri))
            if event.type == types.FileChangeType.Created:
                scheduler.changes().created.add(path)
