"""When to check: the open files at once, what depends on them in a pause, and nothing that is stale."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import ParamSpec, Protocol, TypeVar

from leaklint.editor.session import Changes, Session, View
from leaklint.errors import UsageError
from leaklint.workspace import Progress
from leaklint.workspace.task import Task, describe

P = ParamSpec("P")
T = TypeVar("T")

_LONGEST_PAUSE = 1.0
_HALF_TYPED_SECONDS = 1.5
"""How long a new syntax error goes unmarked."""


class Audience(Protocol):
    def show(self, view: View, *, half_typed_too: bool) -> None: ...

    def log_failure(self, error: Exception) -> None: ...


class _SupersededError(Exception):
    pass


class Scheduler:
    """The session works on a thread of its own, so that the editor is heard meanwhile."""

    def __init__(self, session: Session, audience: Audience) -> None:
        self.session, self._audience = session, audience
        self._thread = ThreadPoolExecutor(1)
        self._changes = Changes()
        self._has_news, self._is_current = asyncio.Event(), asyncio.Event()
        self._is_current.set()
        self._view = View()
        self._requests = 0
        self._pause = 0.0
        self._is_stopping = False

    def changes(self) -> Changes:
        """Where to note what has just happened. A check follows."""
        self._has_news.set()
        self._is_current.clear()
        return self._changes

    async def view(self) -> View:
        """Of the text as it is now."""
        while not self._is_current.is_set():
            await self._is_current.wait()
        return self._view

    async def ask(self, question: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
        """Run something on the session's thread. A survey makes way for it."""
        self._requests += 1
        try:
            return await self._work(question, *arguments, **keywords)
        finally:
            self._requests -= 1

    async def run(self) -> None:
        await self._work(Task.prepare)
        while True:
            await self._has_news.wait()
            try:
                await self._catch_up()
            except Exception as error:
                self._fail(error)

    def stop(self) -> None:
        self._is_stopping = True
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _catch_up(self) -> None:
        needs_glance = needs_survey = await self._absorb()
        if not needs_glance:
            self._settle()
        while needs_survey:
            with suppress(_SupersededError):
                if needs_glance:
                    self._show(await self._work(self.session.glance, self._unless(self._has_edits)))
                    needs_glance = False
                # A survey that took long waits for a longer pause, since an edit cannot interrupt a file.
                if not await self._has_news_within(self._pause):
                    await self._survey()
                    needs_survey = False
            if self._has_news.is_set() and await self._absorb():
                needs_glance = needs_survey = True
            elif not needs_glance:
                self._settle()
        if self._view.half_typed:
            await self._mark_half_typed()

    async def _absorb(self) -> bool:
        self._has_news.clear()
        changes, self._changes = self._changes, Changes()
        return await self._work(self.session.update, changes)

    async def _survey(self) -> None:
        start = time.monotonic()
        try:
            must_yield = self._unless(lambda: self._has_edits() or self._requests > 0)
            self._show(await self._work(self.session.survey, must_yield))
        finally:
            self._pause = min(time.monotonic() - start, _LONGEST_PAUSE)

    async def _mark_half_typed(self) -> None:
        if not await self._has_news_within(_HALF_TYPED_SECONDS):
            self._audience.show(self._view, half_typed_too=True)

    def _show(self, view: View) -> None:
        if self._has_edits():
            raise _SupersededError
        self._view = view
        self._audience.show(view, half_typed_too=False)
        self._settle()

    def _settle(self) -> None:
        if not self._has_news.is_set():
            self._is_current.set()

    def _fail(self, error: Exception) -> None:
        """No marks must not pass for no leaks. The next change starts from nothing."""
        self._audience.log_failure(error)
        self._changes.is_anything_possible = True
        obstacle = str(error) if isinstance(error, UsageError) else f"internal error: {describe(error)}"
        documents = dict(self.session.documents)
        with suppress(_SupersededError):
            self._show(View(documents, obstacles=dict.fromkeys(documents, obstacle)))

    def _has_edits(self) -> bool:
        return bool(self._changes.documents)

    def _unless(self, is_superseded: Callable[[], bool]) -> Progress:
        def progress(done: int, total: int) -> None:
            if self._is_stopping or (done < total and is_superseded()):
                raise _SupersededError

        return progress

    async def _has_news_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_news.wait(), seconds)
        return self._has_news.is_set()

    async def _work(self, function: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
        return await asyncio.wrap_future(self._thread.submit(function, *arguments, **keywords))
