"""A challenge's extra files and links, for approved participants."""

from fastapi import Response

from app.datasets.extras import download_extra, offered_extras
from app.web.http.access import Access, routes
from app.web.http.context import Context
from app.web.http.files import send_file

approved = routes(Access.APPROVED, "/c/{slug}/extras")


@approved.get("")
def list_extras(context: Context) -> Response:
    extras = offered_extras(context.db, context.actor, context.challenge)
    return context.page("challenge/extras.html", challenge=context.challenge, extras=extras)


@approved.get("/{extra_id}")
def download(context: Context, extra_id: int) -> Response:
    is_recorded = context.request.method != "HEAD"
    found = download_extra(context.db, context.actor, context.challenge, extra_id, is_recorded)
    return send_file(context, found)
