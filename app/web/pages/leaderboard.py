"""The leaderboard page."""

from fastapi import Response

from app.challenges.rounds import current_of, rounds_of
from app.core.errors import NotFound
from app.core.paging import page_of_list
from app.leaderboard.axes import interval_axis
from app.leaderboard.board import get_board, may_see_board, parts_for
from app.leaderboard.entries import sorted_by
from app.models.challenges import Part
from app.web.http.access import Access, cached, routes
from app.web.http.context import Context
from app.web.rendering import round_address
from scorer import PARTITIONS

public = routes(Access.PUBLIC, "/c/{slug}")
_ROWS = 100


@public.get("/tracks/{track}/leaderboard")
@cached
def leaderboard(
    context: Context,
    partition: str = "overall",
    by: str = "",
    page: int = 1,
    part: Part | None = None,
) -> Response:
    db, actor, round_ = context.db, context.actor, context.round
    board = get_board(db, actor, round_, part) if may_see_board(db, actor, round_) else None
    if board and (partition not in PARTITIONS | board.partitions or by not in ("", *board.classes)):
        raise NotFound("The leaderboard has no such column.")
    rows = page_of_list(sorted_by(board, partition, by) if board else [], page, _ROWS)
    plotted = [
        value
        for each in rows.items
        for value in (each.score, *(each.interval or ()))
        if value is not None
    ]
    return context.page(
        "leaderboard/page.html",
        challenge=round_.challenge,
        round=round_,
        rounds=rounds_of(db, actor, round_.challenge.slug),
        board=board,
        rows=rows,
        partition=partition,
        by=by,
        parts=parts_for(db, actor, round_),
        part_query={"part": part} if part else {},
        axis=interval_axis(round_.track.rules.ranked_by.bounds, plotted),
    )


@public.get("/leaderboard")
def first_leaderboard(context: Context) -> Response:
    current = current_of(
        rounds_of(context.db, context.actor, context.challenge.slug), context.db.now
    )
    if not current:
        raise NotFound("This challenge has no phase yet, so it has no leaderboard.")
    return context.done(to=round_address(current[0], "leaderboard"))
