"""The leaderboard."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query, Response
from pydantic import TypeAdapter

from app.leaderboard.board import get_board
from app.leaderboard.entries import Entry
from app.models.challenges import Part
from app.web.api.routers import ROUND, api_routes
from app.web.http.access import Access, cached
from app.web.http.context import Context

public = api_routes(Access.PUBLIC, ROUND)
_CLASS_SCORES = {"__all__": {"partitions": {"__all__": {"classes"}}}}


@dataclass
class Leaderboard:
    phase: str
    part: Part
    is_final: bool
    label_version: int
    signature: str
    metric: str
    higher_is_better: bool
    resampling: str
    total: int
    entries: list[Entry]
    references: list[Entry]


_JSON = TypeAdapter(Leaderboard)


@public.get("/leaderboard", response_model=Leaderboard)
@cached
def leaderboard(
    context: Context,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=5000)] = 5000,
    classes: Annotated[bool, Query(description="Add each entry's scores by class.")] = False,
    part: Part | None = None,
) -> Response:
    """Ranked entries, best first, then unranked ones. It needs no token once public.

    Scores have four decimals and intervals two, but ranks rest on the unrounded scores.
    With a private part, you get the public part's leaderboard until the close, and then the
    private part's. Give `part` to choose for yourself.
    """
    phase = context.round.phase
    board = get_board(context.db, context.actor, context.round, part)
    entries = board.entries
    reply = Leaderboard(
        phase=phase.slug,
        part=board.part,
        is_final=bool(phase.finalised_at),
        label_version=board.label_version,
        signature=board.signature,
        metric=board.metric.title,
        higher_is_better=board.metric.higher_is_better,
        resampling=board.resampling,
        total=len(entries),
        entries=entries[offset : offset + limit],
        references=board.references,
    )
    left_out = None if classes else dict.fromkeys(("entries", "references"), _CLASS_SCORES)
    return Response(_JSON.dump_json(reply, exclude=left_out), media_type="application/json")
