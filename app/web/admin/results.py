"""A round's results for the organisers' paper, and its baselines."""

from typing import Annotated

from fastapi import Form, Response

from app.core.formats import csv_table
from app.core.text import Line
from app.leaderboard import references
from app.leaderboard.analysis import hardest, public_gaps, video_scores
from app.leaderboard.axes import bar_axis
from app.leaderboard.board import get_board
from app.leaderboard.completeness import completeness_of
from app.web.http import bodies
from app.web.http.access import Access, accepts, heavy_if, routes
from app.web.http.context import Context
from app.web.http.fields import Files, uploads_of
from app.web.http.files import send_bytes
from app.web.http.large_uploads import is_large_upload

organiser = routes(Access.ORGANISER, "/admin/c/{slug}/tracks/{track}")
Name = Annotated[Line, Form()]


@organiser.get("/results")
def results(context: Context) -> Response:
    db, actor, round_ = context.db, context.actor, context.round
    board, found = get_board(db, actor, round_, round_.parts[-1]), hardest(db, actor, round_)
    means = [each.mean for each in found.classes + found.videos]
    return context.page(
        "admin/results.html",
        challenge=round_.challenge,
        round=round_,
        board=board,
        hardest=found,
        completeness=completeness_of(db, round_, board),
        gaps=public_gaps(db, actor, round_),
        axis=bar_axis(board.metric.bounds, means),
        scored=references.scored_references(db, actor, round_),
        quoted=references.quoted_scores(db, actor, round_),
    )


@organiser.get("/submissions/{submission_id}/videos")
def scores_by_video(context: Context, submission_id: int) -> Response:
    scores = video_scores(context.db, context.actor, context.round, submission_id)
    table = csv_table(("video", "score"), scores.items())
    return send_bytes(table, f"submission-{submission_id}-videos.csv", "text/csv")


@organiser.post("/references")
@accepts(bodies.predictions)
@heavy_if(is_large_upload)
def add_scored(context: Context, name: Name, file: Files) -> Response:
    references.add_scored(context.db, context.actor, context.round, name, uploads_of(file))
    return context.done("The baseline is scored and on the leaderboard.")


@organiser.post("/references/{reference_id}/remove")
def remove_scored(context: Context, reference_id: int) -> Response:
    references.remove_scored(context.db, context.actor, context.round, reference_id)
    return context.done("The baseline is removed.")


@organiser.post("/quoted")
def add_quoted(context: Context, name: Name, score: Annotated[float, Form()]) -> Response:
    references.add_quoted(context.db, context.actor, context.round, name, score)
    return context.done("The quoted score is on the leaderboard.")


@organiser.post("/quoted/{quoted_id}/remove")
def remove_quoted(context: Context, quoted_id: int) -> Response:
    references.remove_quoted(context.db, context.actor, context.round, quoted_id)
    return context.done("The quoted score is removed.")
