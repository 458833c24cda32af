"""Keeps track of the participants' requests that this process has not answered yet.

Making a ranking final waits for them: see `app.challenges.catching_up`.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from datetime import datetime, timedelta

from fastapi.concurrency import run_in_threadpool

from app.challenges import catching_up
from app.core.site import Site, log_failure
from app.web.http.context import RequestContext

# The rest of a body may have arrived and lie unread for this long. The bound keeps an upload that
# never ends from holding up a ranking.
_UNREAD = timedelta(seconds=30)
_PAUSE_SECONDS = 1
_TURNS, _TURN_SECONDS = 50, 0.002


class Backlog:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._key = secrets.token_hex(16)
        self._requests: set[RequestContext] = set()

    @contextmanager
    def holding(self, context: RequestContext) -> Iterator[None]:
        self._requests.add(context)
        try:
            yield
        finally:
            self._requests.remove(context)

    @asynccontextmanager
    async def reporting(self) -> AsyncIterator[None]:
        """Makes this process known before it serves, and answers when it is asked."""
        await self._in_database(catching_up.answer, self._site.clock())
        stop = asyncio.Event()
        answering = asyncio.create_task(self._answer_until(stop))
        yield
        stop.set()
        await answering
        await self._in_database(catching_up.sign_off)

    async def _answer_until(self, stop: asyncio.Event) -> None:
        stopping = asyncio.create_task(stop.wait())
        while not stop.is_set():
            if await self._in_database(catching_up.is_answer_due):
                await self._in_database(catching_up.answer, await self._caught_up_to())
            await asyncio.wait([stopping], timeout=_PAUSE_SECONDS)

    async def _caught_up_to(self) -> datetime:
        """Gives the instant before which every request that has arrived is answered."""
        now = self._site.clock()
        # A busy event loop needs some turns to accept and read what lies in its sockets.
        for _ in range(_TURNS):
            await asyncio.sleep(_TURN_SECONDS)
        arrivals = [
            each.received_at if each.is_read else max(each.received_at, now - _UNREAD)
            for each in self._requests
        ]
        return min([now, *arrivals])

    async def _in_database(self, step: Callable[..., bool | None], *arguments: object) -> bool:
        def run() -> bool:
            with self._site.session() as db:
                return bool(step(db, self._key, *arguments))

        try:
            return await run_in_threadpool(run)
        except Exception as error:  # the database or disk may be back by the next round
            log_failure("background work failed", error)
            return False
