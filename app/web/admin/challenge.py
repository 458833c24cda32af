"""Creating and removing a challenge, its texts, the preview, and its papers."""

from typing import Annotated

from fastapi import Form, Response

import scorer
from app.challenges.lookup import list_challenges, tracks_of
from app.core.errors import Invalid
from app.core.text import OptionalLine
from app.dashboard.organisers import open_tasks
from app.organising import editing
from app.organising.copying import Copy, copy_challenge
from app.organising.removing import remove_challenge
from app.papers.papers import list_papers
from app.web.http.access import Access, routes
from app.web.http.context import Context

organiser, admin = routes(Access.ORGANISER, "/admin"), routes(Access.ADMIN, "/admin")
_CREATED = "The challenge is created. Only organisers see it until you publish it."


@admin.get("/new")
def creation_form(context: Context) -> Response:
    return context.page(
        "admin/new_challenge.html",
        presets=scorer.presets(),
        earlier=list_challenges(context.db, context.actor),
    )


@admin.post("/new")
def create(context: Context, new: Annotated[editing.NewChallenge, Form()]) -> Response:
    challenge = editing.create_challenge(context.db, context.actor, new)
    return context.done(_CREATED, f"/admin/c/{challenge.slug}")


@admin.get("/c/{slug}/copy")
def copy_form(context: Context) -> Response:
    return context.page("admin/copy_challenge.html", challenge=context.challenge)


@admin.post("/c/{slug}/copy")
def copy(context: Context, names: Annotated[Copy, Form()]) -> Response:
    challenge = copy_challenge(context.db, context.actor, context.challenge, names)
    return context.done(f"{_CREATED} Check its dates and texts.", f"/admin/c/{challenge.slug}")


@organiser.get("/c/{slug}")
def settings(context: Context) -> Response:
    db, challenge = context.db, context.challenge
    return context.page(
        "admin/challenge.html",
        challenge=challenge,
        tasks=open_tasks(db, context.actor, challenge),
        tracks=tracks_of(db, challenge),
    )


@organiser.get("/c/{slug}/texts")
def texts_form(context: Context) -> Response:
    values = editing.texts_of(context.challenge)
    return context.page("admin/texts.html", challenge=context.challenge, values=values)


@organiser.post("/c/{slug}/texts")
def save_texts(context: Context, texts: Annotated[editing.Texts, Form()]) -> Response:
    challenge = context.challenge
    editing.edit_texts(context.db, context.actor, challenge, texts)
    return context.done("The texts are saved.", f"/admin/c/{challenge.slug}")


@admin.get("/c/{slug}/remove")
def removal_form(context: Context) -> Response:
    return context.page("admin/remove_challenge.html", challenge=context.challenge)


@admin.post("/c/{slug}/remove")
def remove(context: Context, short_name: Annotated[OptionalLine, Form()] = "") -> Response:
    if short_name != context.challenge.slug:
        raise Invalid(f"To remove this challenge, type {context.challenge.slug}.", "short_name")
    remove_challenge(context.db, context.actor, context.challenge)
    return context.done("The challenge is removed.", "/admin")


@organiser.post("/c/{slug}/published")
def set_published(context: Context, published: bool) -> Response:
    editing.set_published(context.db, context.actor, context.challenge, published)
    return context.done("The challenge is public." if published else "The challenge is hidden.")


@organiser.post("/c/{slug}/preview")
def start_preview(context: Context) -> Response:
    context.set_cookie("preview", str(context.challenge.id))
    return context.done(to=f"/c/{context.challenge.slug}/dashboard")


@organiser.get("/c/{slug}/papers")
def papers(context: Context, page: int = 1) -> Response:
    rows = list_papers(context.db, context.actor, context.challenge, page)
    return context.page("admin/papers.html", challenge=context.challenge, rows=rows)
