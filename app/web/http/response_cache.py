"""Remembers whole replies, for the pages that everyone reloads on deadline night."""

import asyncio
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from app.core.site import Site

_MOST = 256


class ResponseCache:
    """A reply holds while the database's revision and the clock's second stay the same.

    The revision is read after each request arrives, so no replica is ever behind. Phases turn on
    whole seconds, so none turns unnoticed.
    """

    def __init__(self, site: Site) -> None:
        self._site = site
        self._moment = (0, 0)
        self._kept: dict[tuple[object, ...], Response] = {}
        self._next_reading: asyncio.Task[int] | None = None

    async def get(
        self, request: Request, build: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        scope, headers = request.scope, request.headers
        if "failure" in scope:
            return await build(request)
        moment = (await self._revision(), int(self._site.clock().timestamp()))
        if moment != self._moment or len(self._kept) > _MOST:
            self._moment, self._kept = moment, {}
        kept = self._kept
        caller = headers.get("cookie"), headers.get("authorization")
        key = (scope["path"], scope["query_string"], *caller)
        if not (response := kept.get(key)):
            response = await build(request)
            if response.status_code == 200 and "set-cookie" not in response.headers:
                kept[key] = response
        return response

    async def _revision(self) -> int:
        """Requests that arrive together share one query, which starts after the last of them."""
        reading = self._next_reading
        if not reading or reading.get_loop() is not asyncio.get_running_loop():
            reading = self._next_reading = asyncio.create_task(self._read())
        return await asyncio.shield(reading)

    async def _read(self) -> int:
        await asyncio.sleep(0)  # lets in the requests that are already waiting
        self._next_reading = None
        # Reading SQLite never waits, and takes less time than handing over to a thread.
        if self._site.engine.dialect.name == "sqlite":
            return self._site.revision()
        return await run_in_threadpool(self._site.revision)
