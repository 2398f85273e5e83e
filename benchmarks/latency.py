"""Time the language server, from an edit to the diagnostics for it.

python -m benchmarks.latency FOLDER... [--files N] [--edits N]

In each folder it opens, one after another, scripts of all sizes that fit a model, and types in them. It
writes to none of them.
"""

import asyncio
import os
import platform
import sys
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import click
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks import workloads
from leaklint.sources.imports import python_in
from leaklint.sources.reading import is_notebook, read

_SECONDS_BETWEEN_EDITS = 0.2
_WATCHES_FILES = types.ClientCapabilities(
    types.WorkspaceClientCapabilities(
        did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
    )
)


class Latencies(NamedTuple):
    """In seconds."""

    openings: list[float]
    edits: list[float]


class Typist:
    def __init__(self) -> None:
        self.client = LanguageClient("latency", "1")
        self._published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()
        self.client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self._published.put_nowait(params)
        )

    def open(self, uri: str, text: str) -> Awaitable[float]:
        start = time.perf_counter()
        item = types.TextDocumentItem(uri, "python", 0, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return self._seconds_until_published(uri, 0, start)

    def change(self, uri: str, version: int, text: str) -> Awaitable[float]:
        start = time.perf_counter()
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(version, uri),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )
        return self._seconds_until_published(uri, version, start)

    def close(self, uri: str) -> None:
        self.client.text_document_did_close(
            types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri))
        )

    async def _seconds_until_published(self, uri: str, version: int, start: float) -> float:
        while True:
            published = await asyncio.wait_for(self._published.get(), 300)
            if (published.uri, published.version) == (uri, version):
                # A check that broke off would look fast.
                if failure := next((d for d in published.diagnostics if "is not checked" in d.message), None):
                    raise click.ClickException(f"{uri}: {failure.message}")
                return time.perf_counter() - start


def scripts_that_fit(folder: Path, count: int) -> list[Path]:
    """Evenly spread, from the shortest to the longest. Unit tests are left out, since leaklint runs none."""
    scripts = (p for p in workloads.files_in(folder) if not is_notebook(p) and not p.name.startswith("test_"))
    code = {path: python_in(read(path)) for path in scripts}
    fitting = sorted((path for path in code if ".fit(" in code[path]), key=lambda path: len(code[path]))
    count = min(count, len(fitting))
    return [fitting[(2 * index + 1) * len(fitting) // (2 * count)] for index in range(count)]


async def measure(folder: Path, scripts: list[Path], edits: int, cache: str) -> Latencies:
    typist, latencies = Typist(), Latencies([], [])
    client, environment = typist.client, {**os.environ, "LEAKLINT_CACHE_DIR": cache}
    await client.start_io(sys.executable, "-m", "leaklint", "--lsp", env=environment)
    try:
        await client.initialize_async(types.InitializeParams(_WATCHES_FILES, root_uri=folder.as_uri()))
        client.initialized(types.InitializedParams())
        for script in scripts:
            uri, text = script.as_uri(), read(script).cells[0].text
            latencies.openings.append(await typist.open(uri, text))
            for version in range(1, edits + 1):
                await asyncio.sleep(_SECONDS_BETWEEN_EDITS)
                latencies.edits.append(await typist.change(uri, version, f"{text}\nedited = {version}\n"))
            typist.close(uri)
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()
    return latencies


@click.command(help=__doc__)
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--files", default=9, show_default=True, type=click.IntRange(1), help="Scripts in each folder.")
@click.option("--edits", default=10, show_default=True, type=click.IntRange(2), help="Edits of each script.")
def main(folders: tuple[Path, ...], files: int, edits: int) -> None:
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    click.echo(f"{machine}; Python {platform.python_version()}; empty cache; milliseconds\n")
    click.echo("| Folder | Edits | Median edit | 90th percentile | Median opening | Slowest opening |")
    click.echo("|---|---|---|---|---|---|")
    for folder in map(Path.resolve, folders):
        if not (scripts := scripts_that_fit(folder, files)):
            raise click.UsageError(f"no script in {folder} fits a model")
        with tempfile.TemporaryDirectory() as cache:
            openings, typed = asyncio.run(measure(folder, scripts, edits, cache))
        seconds = (
            median(typed),
            quantiles(typed, n=10, method="inclusive")[-1],
            median(openings),
            max(openings),
        )
        click.echo(f"| {folder.name} | {len(typed)} | {' | '.join(f'{1000 * s:.0f}' for s in seconds)} |")


if __name__ == "__main__":
    main()
