"""Creating a challenge, its texts and tracks, the preview, and its papers."""

from typing import Annotated, Literal

from fastapi import Form, Response

from app.catalogue.challenges import tracks_of
from app.challenges import editing
from app.challenges.tracks import TrackRules, set_track
from app.oversight.tasks import open_tasks
from app.papers.papers import list_papers
from app.web.http.access import Access, routes
from app.web.http.context import Context
from scorer import default_protocol

organiser, admin = routes(Access.ORGANISER, "/admin"), routes(Access.ADMIN, "/admin")


@admin.get("/new")
def creation_form(context: Context) -> Response:
    return context.page("admin/new_challenge.html")


@admin.post("/new")
def create(context: Context, new: Annotated[editing.NewChallenge, Form()]) -> Response:
    challenge = editing.create_challenge(context.db, context.actor, new)
    notice = "The challenge is created. Only organisers see it until you publish it."
    return context.done(notice, f"/admin/c/{challenge.slug}")


@organiser.get("/c/{slug}")
def settings(context: Context) -> Response:
    db, challenge = context.db, context.challenge
    return context.page(
        "admin/challenge.html",
        challenge=challenge,
        tasks=open_tasks(db, context.actor, challenge),
        protocols={track.slug: track.protocol for track in tracks_of(db, challenge)},
        default_protocol=default_protocol,
    )


@organiser.post("/c/{slug}/texts")
def save_texts(context: Context, texts: Annotated[editing.Texts, Form()]) -> Response:
    editing.edit_texts(context.db, context.actor, context.challenge, texts)
    return context.done("The texts are saved.")


@organiser.post("/c/{slug}/rules/{kind}")
def save_rules(
    context: Context, kind: Literal["au", "emotion"], rules: Annotated[TrackRules, Form()]
) -> Response:
    set_track(context.db, context.actor, context.challenge, rules.as_protocol(kind))
    return context.done("The track is saved.")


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
