"""The leaderboard page."""

from fastapi import Response
from markupsafe import Markup

from app.catalogue.rounds import current_of, rounds_of
from app.challenges.models import Round
from app.core.errors import NotFound
from app.core.paging import page_of_list
from app.leaderboard.board import get_board, may_see_board
from app.leaderboard.standings import Board, sorted_by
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
    board, table = None, Markup()
    if may_see_board(actor, round_):
        shown = board = get_board(db, actor, round_)
        if partition not in PARTITIONS or (by and by not in board.classes):
            raise NotFound("The leaderboard has no such column.")
        table = board.rendered.get(
            ("page", partition, by, page), lambda: _table(shown, round_, partition, by, page)
        )
    rounds = rounds_of(db, actor, round_.challenge.slug)
    return context.page(
        "leaderboard/page.html",
        challenge=round_.challenge,
        round=round_,
        rounds=rounds,
        board=board,
        table=table,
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
    standings = sorted_by(board, partition, by)
    rows = page_of_list(standings, page, _ROWS)
    bounds = [bound for each in rows.items for bound in each.interval or [each.score]] or [0, 1]
    html = TEMPLATES.get_template("leaderboard/table.html").render(
        board=board,
        round=round_,
        rows=rows,
        partition=partition,
        by=by,
        partitions=next((each.partitions for each in standings if each.partitions), {}),
        axis=(max(min(bounds) - 0.01, 0), min(max(bounds) + 0.01, 1)),
    )
    return Markup(html)
