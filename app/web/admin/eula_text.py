"""Writing the EULA."""

from typing import Annotated

from fastapi import Form, Response

from app.eula import versions
from app.web.access import Access, routes
from app.web.visit import Visiting

organiser = routes(Access.ORGANISER, "/admin/c/{slug}")


@organiser.get("/eula")
def eula(visit: Visiting) -> Response:
    known = versions.versions_of(visit.db, visit.challenge)
    return visit.page("admin/eula.html", challenge=visit.challenge, versions=known)


@organiser.post("/eula")
def publish_eula(visit: Visiting, new: Annotated[versions.NewVersion, Form()]) -> Response:
    is_new = versions.publish_version(visit.db, visit.actor, visit.challenge, new)
    return visit.done("The new version is published." if is_new else "The text is unchanged.")
