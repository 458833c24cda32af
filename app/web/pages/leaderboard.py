"""The leaderboard page."""

from fastapi import Response
from markupsafe import Markup

from app.catalogue.rounds import current_of, rounds_of
from app.challenges.models import Round
from app.core.errors import NotFound
from app.core.paging import page_of_list
from app.leaderboard.axes import interval_axis
from app.leaderboard.board import get_board, may_see_board, public_view
from app.leaderboard.entries import Board, sorted_by
from app.web.http.access import Access, cached, routes
from app.web.http.context import Context
from app.web.rendering import TEMPLATES, round_address
from scorer import PARTITIONS

public = routes(Access.PUBLIC, "/c/{slug}")
_ROWS = 100


@public.get("/tracks/{track}/leaderboard")
@cached
def leaderboard(
    context: Context, partition: str = "overall", by: str = "", page: int = 1
) -> Response:
    db, actor, round_ = context.db, context.actor, context.round
    board = get_board(db, actor, round_) if may_see_board(db, actor, round_) else None
    return context.page(
        "leaderboard/page.html",
        challenge=round_.challenge,
        round=round_,
        rounds=rounds_of(db, actor, round_.challenge.slug),
        is_public=bool(public_view(db, round_)),
        board=board,
        table=_table(board, round_, partition, by, page) if board else "",
    )


@public.get("/leaderboard")
def first_leaderboard(context: Context) -> Response:
    current = current_of(
        rounds_of(context.db, context.actor, context.challenge.slug), context.db.now
    )
    if not current:
        raise NotFound("This challenge has no phase yet, so it has no leaderboard.")
    return context.done(to=round_address(current[0], "leaderboard"))


def _table(board: Board, round_: Round, partition: str, by: str, page: int) -> Markup:
    if partition not in PARTITIONS | board.partitions or (by and by not in board.classes):
        raise NotFound("The leaderboard has no such column.")
    here = round_address(round_, "leaderboard")

    def render() -> Markup:
        rows = page_of_list(sorted_by(board, partition, by), page, _ROWS)
        values = [value for each in rows.items for value in (each.score, *(each.interval or ()))]
        html = TEMPLATES.get_template("leaderboard/table.html").render(
            board=board,
            here=here,
            phase=round_.phase.slug,
            rows=rows,
            partition=partition,
            by=by,
            axis=interval_axis(board.metric.bounds, values),
        )
        return Markup(html)

    return board.rendered.get((here, partition, by, page), render)
