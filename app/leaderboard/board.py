"""Who may see a leaderboard, and how much of it. It is ranked again after any change."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import bindparam

from app.core.actor import Actor
from app.core.cache import Cache
from app.core.errors import Forbidden, NotFound, NotSignedIn
from app.core.site import Db
from app.labels.feedback import Detail, most_detail
from app.leaderboard.entries import Board, View
from app.leaderboard.evaluations import Evaluations
from app.leaderboard.ranking import Known, build_board
from app.models.challenges import Part, Phase, Round
from app.models.submissions import Attempt, Submission
from app.submissions.owners import OWNERS

_PUBLIC_VIEWS: dict[Detail, View] = {"score": "score", "everything": "classes"}
# Estimates, since measuring a board would take longer than ranking it.
_BYTES_PER_ROW, _BYTES_PER_SCORE = 2000, 100
# The team, if any, of each submission that a user is behind, latest first.
_OWN_TEAMS = (
    OWNERS.with_only_columns(Submission.team_id)
    .where(Attempt.user_id == bindparam("user"), Attempt.round_id == bindparam("round"))
    .order_by(Submission.id.desc())
)


class OwnRank(NamedTuple):
    rank: int
    of: int
    # The name of the team that holds the rank, if a team does.
    team: str | None
    part: Part


class _Cached(NamedTuple):
    board: Board
    known: Known


def view_for(db: Db, actor: Actor, round_: Round) -> View | None:
    """Gives how much of the board the actor sees. It never shows more than the feedback allows."""
    if actor.organises(round_.challenge.id):
        return "organiser"
    phase = round_.phase
    if _kept_back(phase, db.now):
        return None
    return _PUBLIC_VIEWS[most_detail(phase, phase.has_closed(db.now))]


def why_hidden(phase: Phase, now: datetime) -> str:
    """Says why a visitor cannot see a phase's leaderboards, or nothing if they are public.

    It depends on the phase alone, so one entrant's extension hides them from nobody.
    """
    is_published = phase.challenge.is_published
    return _kept_back(phase, now) or ("" if is_published else "the challenge is not published")


def _kept_back(phase: Phase, now: datetime) -> str:
    if not phase.has_public_leaderboard:
        return "it is not published"
    if most_detail(phase, phase.has_closed(now)) == "nothing":
        return "the phase shows no scores before its deadline"
    return ""


def may_see_board(db: Db, actor: Actor, round_: Round) -> bool:
    return view_for(db, actor, round_) is not None


def parts_for(db: Db, actor: Actor, round_: Round) -> tuple[Part, ...]:
    """Lists the parts whose boards the actor can ask for."""
    return round_.parts if actor.organises(round_.challenge.id) else round_.visible_parts(db.now)


def get_board(db: Db, actor: Actor, round_: Round, part: Part | None = None) -> Board:
    """Gives one part's board: by default the one that ranks, or the public one until the close."""
    if not (view := view_for(db, actor, round_)):
        refusal = Forbidden if actor.id else NotSignedIn
        raise refusal("This leaderboard is hidden until the organisers publish it.")
    if part and part not in round_.parts:
        raise NotFound(f"This leaderboard has no {part} part.")
    if part and part not in parts_for(db, actor, round_):
        raise Forbidden("The private part's leaderboard is shown when this phase has closed.")
    return _cached_board(db, round_, view, part or round_.visible_parts(db.now)[-1])


def own_rank(db: Db, actor: Actor, round_: Round) -> OwnRank | None:
    """Finds the actor's rank in this round, alone or in a team, if they may see the board."""
    if not (view := view_for(db, actor, round_)):
        return None
    part = round_.visible_parts(db.now)[-1]
    entries = _cached_board(db, round_, view, part).by_entrant
    for team_id in db.scalars(_OWN_TEAMS, {"user": actor.user_id, "round": round_.id}).all():
        entry = entries.get(("team", team_id) if team_id else ("user", actor.id))
        if entry and entry.rank:
            return OwnRank(entry.rank, len(entries), entry.name if team_id else None, part)
    return None


def _cached_board(db: Db, round_: Round, view: View, part: Part) -> Board:
    phase, number = round_.phase, round_.label_version
    # The round was read before the revision, so whatever the board takes from it is in the key.
    digest = round_.loaded_set.manifest_digest if round_.loaded_set else None
    key = (round_.id, view, part, number, digest, phase.ranking, phase.finalised_at)

    def build() -> _Cached:
        stale = _BOARDS.peek(db.site, key)
        known = stale.known if stale else Known(Evaluations(view))
        return _Cached(build_board(db, round_, number, view, part, known), known)

    if db.is_writing:  # what a transaction shows may yet be rolled back
        return build_board(db, round_, number, view, part)
    return _BOARDS.get(db.site, key, build, db.revision()).board


def _size_of(cached: _Cached) -> int:
    board, known = cached
    scores = len(known.evaluations.scores) * len(board.partitions) * len(board.classes)
    return sum(map(len, known.rows.values())) * _BYTES_PER_ROW + scores * _BYTES_PER_SCORE


_BOARDS = Cache(_size_of)
