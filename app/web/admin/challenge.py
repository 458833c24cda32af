"""Creating a challenge, its texts and tracks, the preview, and its papers."""

from typing import Annotated

from fastapi import Form, Response

from app.challenges.catalogue import tracks_of
from app.challenges.models import TrackKind
from app.organising import challenge as setup
from app.organising.oversight import open_tasks
from app.submissions.papers import list_papers
from app.web.access import Access, routes
from app.web.visit import Visiting
from scorer import default_protocol

organiser = routes(Access.ORGANISER, "/admin")


@organiser.get("/new")
def creation_form(visit: Visiting) -> Response:
    return visit.page("admin/new_challenge.html")


@organiser.post("/new")
def create(visit: Visiting, new: Annotated[setup.NewChallenge, Form()]) -> Response:
    challenge = setup.create_challenge(visit.db, visit.actor, new)
    notice = "The challenge is created. Only organisers see it until you publish it."
    return visit.done(notice, f"/admin/c/{challenge.slug}")


@organiser.get("/c/{slug}")
def settings(visit: Visiting) -> Response:
    db, challenge = visit.db, visit.challenge
    return visit.page(
        "admin/challenge.html",
        challenge=challenge,
        tasks=open_tasks(db, visit.actor, challenge),
        protocols={track.kind: track.protocol for track in tracks_of(db, challenge)},
        default_protocol=default_protocol,
    )


@organiser.post("/c/{slug}/texts")
def save_texts(visit: Visiting, texts: Annotated[setup.Texts, Form()]) -> Response:
    setup.edit_texts(visit.db, visit.actor, visit.challenge, texts)
    return visit.done("The texts are saved.")


@organiser.post("/c/{slug}/rules/{kind}")
def save_rules(
    visit: Visiting, kind: TrackKind, rules: Annotated[setup.TrackRules, Form()]
) -> Response:
    setup.set_track(visit.db, visit.actor, visit.challenge, rules.as_protocol(kind))
    return visit.done("The track is saved.")


@organiser.post("/c/{slug}/published")
def set_published(visit: Visiting, published: bool) -> Response:
    setup.set_published(visit.db, visit.actor, visit.challenge, published)
    return visit.done("The challenge is public." if published else "The challenge is hidden.")


@organiser.post("/c/{slug}/preview")
def start_preview(visit: Visiting) -> Response:
    visit.set_cookie("preview", visit.challenge.slug)
    return visit.done(to=f"/c/{visit.challenge.slug}/dashboard")


@organiser.post("/preview/end")
def end_preview(visit: Visiting) -> Response:
    previewed = visit.cookie("preview")
    visit.set_cookie("preview", "")
    return visit.done(to=f"/admin/c/{previewed}" if previewed else "/admin")


@organiser.get("/c/{slug}/papers")
def papers(visit: Visiting, page: int = 1) -> Response:
    rows = list_papers(visit.db, visit.actor, visit.challenge, page)
    return visit.page("admin/papers.html", challenge=visit.challenge, rows=rows)
