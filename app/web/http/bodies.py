"""Reads a request's body up to a limit."""

from dataclasses import dataclass

from fastapi import Request
from starlette.types import Message

from app.core.errors import TooLarge
from app.core.files import DOCUMENT_BYTES
from app.core.formats import readable_size
from app.datasets.manifests import manifest_if_released
from app.web.http.arrival import time_since_arrival
from app.web.http.context import RequestContext

# Room for a part's headers and for the text fields beside a file.
_PER_FILE, _FOR_FIELDS = 512, 64 * 1024


@dataclass(frozen=True)
class BodyLimit:
    size: int
    files: int = 0


FORM_LIMIT = BodyLimit(2**20)


def a_document(_: RequestContext) -> BodyLimit:
    return BodyLimit(DOCUMENT_BYTES, files=1)


def predictions(context: RequestContext) -> BodyLimit:
    """Gives the round's limit to a sender whom the route's rule has let in."""
    limits = manifest_if_released(context.db, context.actor, context.round).limits
    return BodyLimit(limits.upload_bytes, limits.entries)


def a_data_set(context: RequestContext) -> BodyLimit:
    return BodyLimit(context.site.settings.max_data_bytes, files=500)


async def read_body(context: RequestContext, limit: BodyLimit) -> None:
    """Reads and parses the body. Files past a megabyte go to disk as they arrive."""
    original, room = context.request, limit.size + _FOR_FIELDS + limit.files * _PER_FILE
    too_large = TooLarge(
        f"This is over the limit of {readable_size(limit.size)}. Nothing was kept."
    )
    if int(original.headers.get("content-length", 0)) > room:
        raise too_large

    async def receive() -> Message:
        nonlocal room
        message = await original.receive()
        room -= len(message.get("body", b""))
        if room < 0:
            raise too_large
        return message

    request = context.request = Request(original.scope, receive)
    form = await request.form(max_files=limit.files, max_fields=1000)
    if not form and "json" in request.headers.get("content-type", ""):
        await request.body()
    context.received_at = context.site.clock() - time_since_arrival(request.scope)
    context.is_read = True
    if not context.is_api:
        context.form = form
