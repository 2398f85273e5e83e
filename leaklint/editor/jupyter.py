"""`%load_ext leaklint`: a warning beneath a cell, as soon as the cells run so far contain a new leak.

`%leaklint` shows the audit of the session.
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from leaklint.config.settings import Configuration, Overrides
from leaklint.errors import UsageError
from leaklint.findings import Finding
from leaklint.gate.checking import Checker, Result
from leaklint.gate.fingerprints import fingerprints
from leaklint.process import trusted_imports
from leaklint.reports import Report, full, render
from leaklint.reports.text import printable
from leaklint.rules import UNREADABLE
from leaklint.sources.reading import from_cells

_EVENT = "post_run_cell"
_MAGIC = "leaklint"


class Watcher:
    """Checks the session's history, which is what the kernel ran, whatever the order on the page."""

    def __init__(self, shell: Any) -> None:
        self._history = shell.history_manager
        self._display = shell.display_pub.publish
        # Only IPython 9 and later remember which of the earlier cells failed.
        self._failed: set[int] = set(getattr(self._history, "exceptions", ()))
        self._told: set[object] = set()

    @trusted_imports
    def after_cell(self, outcome: Any) -> None:
        if outcome is None or not outcome.info.store_history:
            return
        if not outcome.success:
            self._failed.add(len(self._history.input_hist_raw) - 1)
            return
        try:
            self._warn()
        except KeyboardInterrupt:
            pass  # the next cell's check covers this one too
        except Exception as error:
            self._complain([str(error)])

    @trusted_imports
    def audit(self, _arguments: str) -> None:
        """Show each evaluation in the cells run so far, with its verdict."""
        try:
            report = Report.of(self._check()[1], audit=True)
        except UsageError as error:
            _tell(str(error))
        else:
            self._display({"text/plain": render("full", report), "text/markdown": render("markdown", report)})

    def _check(self) -> tuple[Checker, Result]:
        # Entry 0 is a placeholder, so that the others are numbered as their `In [n]` prompts.
        ran = enumerate(self._history.input_hist_raw[1:], 1)
        texts = ["" if number in self._failed else text for number, text in ran]
        path = Path.cwd() / "<session>.ipynb"
        checker = Checker(Configuration(Overrides()), {path: from_cells(texts, path)}, jobs=1)
        result = checker.check([path])
        self._complain(f"internal error: {message}" for _, message in result.errors)
        self._complain(mistake.message for mistake in result.mistakes)
        self._complain(f.message for f in result.findings if f.code == UNREADABLE)
        checker.drop_accepted(result)
        return checker, result

    def _warn(self) -> None:
        checker, result = self._check()
        leaks = [finding for finding in result.findings if finding.code != UNREADABLE]
        if new := self._new(leaks, checker):
            print("\n".join(full.blocks(Report(new, 1, Path.cwd()))), end="", file=sys.stderr)

    def _new(self, leaks: list[Finding], checker: Checker) -> list[Finding]:
        """Neither running a cell again nor scoring a second model makes a leak new."""
        new = []
        for leak, fingerprint in zip(leaks, fingerprints(leaks, checker.source), strict=True):
            identities = {(leak.code, leak.statement), (leak.code, fingerprint)}
            if identities.isdisjoint(self._told):
                new.append(leak)
            self._told |= identities
        return new

    def _complain(self, messages: Iterable[str]) -> None:
        """Say what keeps the check from being complete, once."""
        for message in messages:
            if message not in self._told:
                self._told.add(message)
                _tell(message)


def _tell(message: str) -> None:
    print(printable(f"leaklint: {message}"), file=sys.stderr)


def load_ipython_extension(shell: Any) -> None:
    unload_ipython_extension(shell)
    watcher = Watcher(shell)
    shell.events.register(_EVENT, watcher.after_cell)
    shell.register_magic_function(watcher.audit, "line", _MAGIC)


def unload_ipython_extension(shell: Any) -> None:
    shell.magics_manager.magics["line"].pop(_MAGIC, None)
    for callback in list(shell.events.callbacks[_EVENT]):
        # By module, since `%reload_ext` and `%autoreload` make the class anew.
        if getattr(callback, "__module__", None) == __name__:
            shell.events.unregister(_EVENT, callback)
