"""Remembers whole replies, for the pages that everyone reloads on deadline night."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from app.core.site import Site

_MOST = 256


class Replies:
    """A reply holds while the database's revision and the clock's second stay the same.

    The revision is read afresh for every request, so no replica is ever behind. Phases turn on
    whole seconds, so none turns unnoticed.
    """

    def __init__(self, site: Site) -> None:
        self._site = site
        self._moment = (0, 0)
        self._kept: dict[tuple[object, ...], Response] = {}

    async def get(
        self, request: Request, build: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        site, scope, headers = self._site, request.scope, request.headers
        # Reading SQLite never waits, and takes less time than handing over to a thread.
        is_local = site.engine.dialect.name == "sqlite"
        revision = site.revision() if is_local else await run_in_threadpool(site.revision)
        moment = (revision, int(site.clock().timestamp()))
        if moment != self._moment or len(self._kept) > _MOST:
            self._moment, self._kept = moment, {}
        if "failure" in scope:
            return await build(request)
        kept = self._kept
        caller = headers.get("cookie"), headers.get("authorization")
        key = (scope["path"], scope["query_string"], *caller)
        if not (response := kept.get(key)):
            response = await build(request)
            if response.status_code == 200 and "set-cookie" not in response.headers:
                kept[key] = response
        return response
