"""The table of all entrants across all tracks, as a page and as files."""

from fastapi import Response

from app.challenges.rounds import rounds_of
from app.core.paging import page_of_list
from app.leaderboard.all_tracks import all_tracks, export_all_tracks, rounds_in
from app.leaderboard.board import may_see_board
from app.leaderboard.exports import MEDIA_TYPES, Format
from app.web.api.routers import CHALLENGE, api_routes, binary
from app.web.http.access import Access, cached, routes
from app.web.http.context import Context
from app.web.http.files import send_bytes

public, public_api = routes(Access.PUBLIC, "/c/{slug}"), api_routes(Access.PUBLIC, CHALLENGE)
_ROWS = 100


@public.get("/all-tracks")
@cached
def show(context: Context, phase: str | None = None, page: int = 1) -> Response:
    db, actor, challenge = context.db, context.actor, context.challenge
    rounds = rounds_in(db, actor, challenge, phase)
    table = all_tracks(db, actor, rounds) if may_see_board(db, actor, rounds[0]) else None
    return context.page(
        "leaderboard/all_tracks.html",
        challenge=challenge,
        phase=rounds[0].phase,
        phases=list(dict.fromkeys(each.phase for each in rounds_of(db, actor, challenge.slug))),
        rounds=rounds,
        rows=page_of_list(table.rows, page, _ROWS) if table else None,
        note=table.note if table else "",
    )


@public.get("/exports/all-tracks.{form}")
@public_api.get("/exports/all-tracks.{form}", **binary(*MEDIA_TYPES.values()))
@cached
def export_all(context: Context, form: Format, phase: str | None = None) -> Response:
    """Every entrant's rank and score in each track of a phase, as CSV, JSON or LaTeX."""
    db, actor, challenge = context.db, context.actor, context.challenge
    rounds = rounds_in(db, actor, challenge, phase)
    content = export_all_tracks(all_tracks(db, actor, rounds), form)
    name = f"{challenge.slug}-{rounds[0].phase.slug}-all-tracks.{form}"
    return send_bytes(content, name, MEDIA_TYPES[form])
