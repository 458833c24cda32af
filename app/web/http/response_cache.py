"""Shares one reply among all participants, for the pages that everyone reloads on deadline night.

A route that is marked `cached` must answer every user without a role alike, but for the hidden
fields of its forms. Guests share another reply, and organisers always get their own.
"""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from app.accounts.recent import recent_participants
from app.core.actor import Actor
from app.core.cache import MIB
from app.core.site import Site
from app.models.accounts import digest_of
from app.web.http.context import REFUSED_FORM, RequestContext

_MOST_BYTES = 16 * MIB
# Users' text cannot forge this, since a page escapes their quotation marks.
_OWN_FIELD = re.compile(rb'name="(_csrf|_once)" value="\w+"')


@dataclass(frozen=True)
class _SharedReply:
    headers: dict[str, str]
    # The body, with the name of a hidden field between any two pieces.
    pieces: list[bytes]

    def response_for(self, context: RequestContext) -> Response:
        pieces = self.pieces.copy()
        for at in range(1, len(pieces), 2):
            value = context.csrf_token if pieces[at] == b"_csrf" else context.once
            pieces[at] = b'name="%s" value="%s"' % (pieces[at], value.encode())
        return Response(b"".join(pieces), headers=self.headers)


@dataclass
class _Generation:
    """The cached replies for one revision of the database and one second of the clock.

    Phases open and close on whole seconds, so no reply outlives such a change.
    """

    revision: int
    second: int
    participants: dict[tuple[str, str], int] | None = None
    replies: dict[Hashable, _SharedReply] = field(default_factory=dict)
    size: int = 0
    _locks: dict[Hashable, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    def lock(self, key: Hashable) -> asyncio.Lock:
        """Gives the lock that lets one request do the work while the others wait for it."""
        return self._locks[asyncio.get_running_loop(), key]

    def keep(self, key: Hashable, response: Response, is_guest: bool) -> None:
        if response.status_code != 200 or "set-cookie" in response.headers:
            return
        body = bytes(response.body)
        pieces = _OWN_FIELD.split(body) if response.media_type == "text/html" else [body]
        needs_guest_cookie = is_guest and len(pieces) > 1
        if self.size < _MOST_BYTES and not needs_guest_cookie:
            self.replies[key] = _SharedReply(dict(response.headers), pieces)
            self.size += len(body)


class ResponseCache:
    """Reads the revision after each request arrives, so that no replica is ever behind."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._generation = _Generation(0, 0)
        self._next_reading: asyncio.Task[int] | None = None

    async def get(
        self, request: Request, build: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        context, scope = RequestContext(request), request.scope
        if context.cookie("notice") or REFUSED_FORM in request.query_params:
            return await build(request)
        generation, user_id = await self._current_generation(), None
        if credential := context.credential:
            purpose, secret = credential
            user_id = (await self._participants(generation)).get((purpose, digest_of(secret)))
            if user_id is None:
                return await build(request)
        key = (scope["path"], scope["query_string"], user_id is None)
        if key not in generation.replies:
            async with generation.lock(key):
                if key not in generation.replies:
                    response = await build(request)
                    # The user may have been promoted or logged out since this generation began.
                    if _is_without_role(scope["context"].actor, user_id):
                        generation.keep(key, response, is_guest=user_id is None)
                    return response
        context.actor, scope["context"] = Actor(user_id), context  # for the log
        return generation.replies[key].response_for(context)

    async def _participants(self, generation: _Generation) -> dict[tuple[str, str], int]:
        def read() -> dict[tuple[str, str], int]:
            with self._site.session() as db:
                return recent_participants(db)

        async with generation.lock("participants"):
            if generation.participants is None:
                generation.participants = await run_in_threadpool(read)
            return generation.participants

    async def _current_generation(self) -> _Generation:
        revision, second = await self._revision(), int(self._site.clock().timestamp())
        if (revision, second) != (self._generation.revision, self._generation.second):
            self._generation = _Generation(revision, second)
        return self._generation

    async def _revision(self) -> int:
        """Lets requests that arrive together share one query, which starts after the last."""
        reading = self._next_reading
        if not reading or reading.get_loop() is not asyncio.get_running_loop():
            reading = self._next_reading = asyncio.create_task(self._read_revision())
        return await asyncio.shield(reading)

    async def _read_revision(self) -> int:
        await asyncio.sleep(0)  # lets in the requests that are already waiting
        self._next_reading = None
        # Reading SQLite never waits, and takes less time than handing over to a thread.
        if self._site.engine.dialect.name == "sqlite":
            return self._site.revision()
        return await run_in_threadpool(self._site.revision)


def _is_without_role(actor: Actor, user_id: int | None) -> bool:
    return actor.id == user_id and not (actor.organises_any or actor.needs_authenticator)
