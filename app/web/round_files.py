"""The files of a round, which a browser and the API fetch alike."""

from fastapi import Response

from app.datasets.downloads import Split, download
from app.leaderboard.board import get_board
from app.leaderboard.exports import MEDIA_TYPES, Format, TableName, export
from app.models.challenges import Part
from app.submissions.checking import sample
from app.web.api.routers import ROUND, api_routes, binary
from app.web.http.access import Access, cached, routes
from app.web.http.context import Context
from app.web.http.files import send_bytes, send_file

_PAGES = "/c/{slug}/tracks/{track}"
approved, public = routes(Access.APPROVED, _PAGES), routes(Access.PUBLIC, _PAGES)
approved_api, public_api = api_routes(Access.APPROVED, ROUND), api_routes(Access.PUBLIC, ROUND)


@approved.get("/downloads/{split}")
@approved_api.get("/downloads/{split}", **binary("application/zip", statuses=(200, 206)))
def download_data(context: Context, split: Split) -> Response:
    """The training or test zip. Resume with `Range`; the `ETag` is the file's SHA-256."""
    note = None
    if context.request.method != "HEAD":
        note = "(in part)" if "range" in context.request.headers else ""
    return send_file(context, download(context.db, context.actor, context.round, split, note))


@approved.get("/sample")
@approved_api.get("/sample", **binary("application/zip"))
def download_sample(context: Context) -> Response:
    """A valid submission of arbitrary predictions, to copy the layout from."""
    content = sample(context.db, context.actor, context.round)
    return send_bytes(content, f"sample-{context.round.track.slug}.zip", "application/zip")


@public.get("/exports/{table}.{form}")
@public_api.get("/exports/{table}.{form}", **binary(*MEDIA_TYPES.values()))
@cached
def export_leaderboard(
    context: Context, table: TableName, form: Format, part: Part | None = None
) -> Response:
    """The leaderboard, or its per-class table, as CSV, JSON or LaTeX."""
    round_ = context.round
    board = get_board(context.db, context.actor, round_, part)
    content = export(board, round_, table, form)
    name = f"{round_.challenge.slug}-{round_.phase.slug}-{round_.track.slug}-{table}.{form}"
    return send_bytes(content, name, MEDIA_TYPES[form])
