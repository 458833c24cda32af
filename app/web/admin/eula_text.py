"""Writing the EULA."""

from typing import Annotated

from fastapi import Form, Response

from app.eula import versions
from app.web.http.access import Access, routes
from app.web.http.context import Context, RequestContext

organiser = routes(Access.ORGANISER, "/admin/c/{slug}")


@organiser.get("/eula")
def eula(context: Context) -> Response:
    known = versions.versions_of(context.db, context.challenge)
    return context.page(
        "admin/eula.html", challenge=context.challenge, versions=known, stored=_stored(context)
    )


@organiser.post("/eula")
def publish_eula(context: Context, new: Annotated[versions.NewVersion, Form()]) -> Response:
    with context.editing(lambda: _stored(context)):
        is_new = versions.publish_version(context.db, context.actor, context.challenge, new)
    return context.done("The new version is published." if is_new else "The text is unchanged.")


def _stored(context: RequestContext) -> dict[str, object]:
    current = versions.get_version(context.db, context.challenge)
    return {"text": current.text, "version": current.number}
