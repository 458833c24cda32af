"""A round's results for the organisers' paper, and its reference rows."""

from typing import Annotated

from fastapi import Form, Response

from app.core.text import Line
from app.leaderboard import references
from app.leaderboard.analysis import hardest
from app.leaderboard.board import get_board
from app.web import bodies
from app.web.access import Access, accepts, routes
from app.web.fields import Files, uploads_of
from app.web.visit import Visiting

organiser = routes(Access.ORGANISER, "/admin/c/{slug}/tracks/{track}")
Name = Annotated[Line, Form()]


@organiser.get("/results")
def results(visit: Visiting) -> Response:
    db, actor, round_ = visit.db, visit.actor, visit.round
    classes, videos = hardest(db, actor, round_)
    return visit.page(
        "admin/results.html",
        challenge=round_.challenge,
        round=round_,
        board=get_board(db, actor, round_),
        classes=classes,
        videos=videos,
        scored=references.scored_references(db, actor, round_),
        quoted=references.quoted_scores(db, actor, round_),
    )


@organiser.post("/references")
@accepts(bodies.predictions)
def add_scored(visit: Visiting, name: Name, file: Files) -> Response:
    references.add_scored(visit.db, visit.actor, visit.round, name, uploads_of(file))
    return visit.done("The reference is scored and on the leaderboard.")


@organiser.post("/references/{reference_id}/remove")
def remove_scored(visit: Visiting, reference_id: int) -> Response:
    references.remove_scored(visit.db, visit.actor, visit.round, reference_id)
    return visit.done("The reference is removed.")


@organiser.post("/quoted")
def add_quoted(visit: Visiting, name: Name, score: Annotated[float, Form(ge=0, le=1)]) -> Response:
    references.add_quoted(visit.db, visit.actor, visit.round, name, score)
    return visit.done("The quoted score is on the leaderboard.")


@organiser.post("/quoted/{quoted_id}/remove")
def remove_quoted(visit: Visiting, quoted_id: int) -> Response:
    references.remove_quoted(visit.db, visit.actor, visit.round, quoted_id)
    return visit.done("The quoted score is removed.")
