"""The organisers' downloads: of predictions, papers and participants, and of the public site."""

import io
import zipfile
from collections.abc import Iterator

from fastapi import Response
from fastapi.responses import StreamingResponse

from app.archive.contents import Scope
from app.archive.streaming import download_everything
from app.web.http.access import Access, routes
from app.web.http.context import Context
from app.web.http.files import send_bytes
from app.web.static_site import static_files

organiser = routes(Access.ORGANISER, "/admin/c/{slug}")


@organiser.get("/archive")
def download(context: Context, predictions: Scope = "ranked") -> Response:
    challenge = context.challenge
    headers = {"Content-Disposition": f'attachment; filename="{challenge.slug}-{predictions}.zip"'}
    pieces: Iterator[bytes] = iter(())
    if context.request.method != "HEAD":
        pieces = download_everything(context.db, context.actor, challenge, predictions)
    return StreamingResponse(pieces, headers=headers, media_type="application/zip")


@organiser.get("/site")
def download_site(context: Context) -> Response:
    challenge, zipped = context.challenge, io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in static_files(context.site, challenge).items():
            archive.writestr(f"{challenge.slug}-site/{name}", content)
    return send_bytes(zipped.getvalue(), f"{challenge.slug}-site.zip", "application/zip")
