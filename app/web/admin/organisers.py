"""Who runs a challenge."""

from typing import Annotated

from fastapi import Form, Response

from app.core.text import Email
from app.roles import organisers
from app.web.http.access import Access, routes
from app.web.http.context import Context

_PLACE = "/admin/c/{slug}/organisers"
organiser, admin = routes(Access.ORGANISER, _PLACE), routes(Access.ADMIN, _PLACE)


@organiser.get("")
def list_organisers(context: Context) -> Response:
    people = organisers.list_organisers(context.db, context.actor, context.challenge)
    return context.page("admin/organisers.html", challenge=context.challenge, people=people)


@admin.post("")
def add(context: Context, email: Annotated[Email, Form()]) -> Response:
    organisers.add_organiser(context.db, context.actor, context.challenge, email)
    return context.done(f"{email} is now an organiser, and has to log in again.")


@admin.post("/{user_id}/remove")
def remove(context: Context, user_id: int) -> Response:
    organisers.remove_organiser(context.db, context.actor, context.challenge, user_id)
    return context.done("The organiser is removed.")
