"""The organisers' download of predictions, papers and participants."""

from collections.abc import Iterator

from fastapi import Response
from fastapi.responses import StreamingResponse

from app.archive.contents import Scope
from app.archive.streaming import download_everything
from app.web.http.access import Access, routes
from app.web.http.context import Context

organiser = routes(Access.ORGANISER, "/admin/c/{slug}")


@organiser.get("/archive")
def download(context: Context, predictions: Scope = "ranked") -> Response:
    challenge = context.challenge
    headers = {"Content-Disposition": f'attachment; filename="{challenge.slug}-{predictions}.zip"'}
    pieces: Iterator[bytes] = iter(())
    if context.request.method != "HEAD":
        pieces = download_everything(context.db, context.actor, challenge, predictions)
    return StreamingResponse(pieces, headers=headers, media_type="application/zip")
