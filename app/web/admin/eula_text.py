"""Writing the EULA."""

from typing import Annotated

from fastapi import Form, Response

from app.eula import versions
from app.web.http.access import Access, routes
from app.web.http.context import Context

organiser = routes(Access.ORGANISER, "/admin/c/{slug}")


@organiser.get("/eula")
def eula(context: Context) -> Response:
    known = versions.versions_of(context.db, context.challenge)
    return context.page("admin/eula.html", challenge=context.challenge, versions=known)


@organiser.post("/eula")
def publish_eula(context: Context, new: Annotated[versions.NewVersion, Form()]) -> Response:
    is_new = versions.publish_version(context.db, context.actor, context.challenge, new)
    return context.done("The new version is published." if is_new else "The text is unchanged.")
