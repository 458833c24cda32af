"""Makes a form that is sent twice act once, and gives both the first outcome.

Each page has a random value that its forms send as `_once`. Together with the form's address and
contents, it names a record. The first request reserves that record and stores its response there;
any other waits for the response and repeats it. A refused form leaves no record.

After a double click, a browser shows only the second response. Refusing that one would lose what
the first held, such as the session's cookie, a new API token or the recovery codes.
"""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter
from sqlalchemy.exc import OperationalError

from app.core.errors import Conflict
from app.core.files import sha256_of
from app.web.forms import storage
from app.web.http.context import GUEST_PREFIX, RequestContext
from app.web.http.workers import worker_for

_PATIENCE_SECONDS = 60
_PAUSE_SECONDS = 0.1


@dataclass(frozen=True)
class _Outcome:
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes
    # The sender's session before and after. Nobody else is shown the outcome.
    sessions: tuple[str, str]


_OUTCOMES = TypeAdapter(_Outcome)


async def answer_once(
    context: RequestContext, handle: Callable[[], Awaitable[Response]]
) -> Response:
    """Calls `handle`, unless this very form was sent before."""
    secret = await run_in_threadpool(_secret_of, context)
    while True:
        async with worker_for(context):
            if not secret:
                return await handle()
            if await run_in_threadpool(storage.reserve, context.db, secret):
                return await _answer_and_store(context, secret, handle)
        if response := await _wait_for_outcome(context, secret):
            return response


async def earlier_answer(context: RequestContext) -> Response | None:
    """Returns the outcome of this form if it was sent before. That may have ended its session."""
    secret = await run_in_threadpool(_secret_of, context)
    return await _wait_for_outcome(context, secret) if secret else None


async def _answer_and_store(
    context: RequestContext, secret: str, handle: Callable[[], Awaitable[Response]]
) -> Response:
    session = context.cookie("session")
    try:
        response = await handle()
    except Exception:
        with suppress(OperationalError):
            await run_in_threadpool(storage.release, context.db, secret)
        raise
    sessions = session, context.cookie("session")
    outcome = _Outcome(response.status_code, response.raw_headers, bytes(response.body), sessions)
    # The change is made, so a full disk must not turn its answer into an error.
    with suppress(OperationalError):
        await run_in_threadpool(storage.store, context.db, secret, _OUTCOMES.dump_json(outcome))
    return response


async def _wait_for_outcome(context: RequestContext, secret: str) -> Response | None:
    give_up_at = time.monotonic() + _PATIENCE_SECONDS
    while (content := await run_in_threadpool(storage.load, context.db, secret)) == b"":
        if time.monotonic() > give_up_at:
            raise Conflict(
                "This form was sent twice, and the first has not finished. "
                "Look whether it has taken effect before you send it again."
            )
        await asyncio.sleep(_PAUSE_SECONDS)
    if content is None:
        return None
    outcome = _OUTCOMES.validate_json(content)
    session = context.cookie("session")
    has_logged_out = not outcome.sessions[1] and session.startswith(GUEST_PREFIX)
    if session not in outcome.sessions and not has_logged_out:
        raise Conflict("This form was already sent.")
    response = Response(outcome.body, outcome.status)
    response.raw_headers = outcome.headers
    return response


def _secret_of(context: RequestContext) -> str:
    """Returns the name of this form's record, or nothing for a request that is not a form."""
    if not context.form.get("_once"):
        return ""
    fields = []
    for name, value in context.form.multi_items():
        if isinstance(value, str):
            fields.append((name, value))
        else:
            fields.append((name, f"{value.filename} {sha256_of(value.file)}"))
            value.file.seek(0)
    return hashlib.sha256(ascii([context.address, fields]).encode()).hexdigest()
