"""Finds and makes rounds. A round is one track in one phase."""

from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, select
from sqlalchemy.orm import contains_eager

from app.challenges.lookup import is_visible, phases_of, tracks_of
from app.challenges.stored_sets import stored_test_sets
from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.site import Db
from app.models.challenges import MAIN_TEST_SET, Challenge, Phase, Round, Track
from app.models.submissions import Submission

_ROUNDS = (
    select(Round)
    .join(Round.phase)
    .join(Round.track)
    .join(Phase.challenge)
    .options(contains_eager(Round.track), contains_eager(Round.phase, Phase.challenge))
    # A phase with a test set of its own offers only the tracks that have that set.
    .where(Round.test_set_id.is_not(None) | (Phase.test_set == MAIN_TEST_SET))
    .order_by(Phase.opens_at, Phase.id, Track.position, Track.slug)
)
_ROUNDS_BY_SLUG = _ROUNDS.where(Challenge.slug == bindparam("slug"))
_ROUND_BY_ID = _ROUNDS.where(Round.id == bindparam("id"))


def rounds_of(db: Db, actor: Actor, slug: str) -> list[Round]:
    """Lists a challenge's rounds, earliest phase first."""
    rounds = db.scalars(_ROUNDS_BY_SLUG, {"slug": slug})
    return [round_ for round_ in rounds if is_visible(actor, round_.challenge)]


def current_of(rounds: list[Round], now: datetime) -> list[Round]:
    """Picks for each track its latest phase that has opened, or else its first."""
    current: dict[str, Round] = {}
    for round_ in rounds:
        if round_.phase.opens_at <= now or round_.track.slug not in current:
            current[round_.track.slug] = round_
    return sorted(current.values(), key=lambda round_: (round_.track.position, round_.track.slug))


def get_round(
    db: Db, actor: Actor, slug: str, track: str, phase: str | None, now: datetime | None = None
) -> Round:
    """Finds a track's round in the named phase or, without a name, in the one current at `now`."""
    known = rounds_of(db, actor, slug)
    rounds = known if phase else current_of(known, now or db.now)
    for round_ in rounds:
        if round_.track.slug == track and (not phase or round_.phase.slug == phase):
            return round_
    if not known:
        raise NotFound("There is no such challenge, or it has no phase yet.")
    tracks = dict.fromkeys(round_.track.slug for round_ in known)
    if track not in tracks:
        raise NotFound(f"There is no such track. This challenge has {', '.join(tracks)}.")
    phases = [round_.phase.slug for round_ in known if round_.track.slug == track]
    raise NotFound(f"There is no such phase. This track has {', '.join(phases)}.")


def round_by_id(db: Db, round_id: int) -> Round:
    round_ = db.scalar(_ROUND_BY_ID, {"id": round_id})
    if not round_:
        raise NotFound("This phase or track no longer exists.")
    return round_


def has_submissions(db: Db, rounds: ColumnElement[bool]) -> bool:
    """Tells whether any round that meets the condition has a submission or a scored baseline."""
    return bool(db.scalar(select(Submission.id).join(Round).where(rounds).limit(1)))


def update_rounds(db: Db, challenge: Challenge) -> None:
    """Adds missing rounds and links each to its test set.

    Call it after adding or changing a phase, a track or a test set.
    """
    phases = phases_of(db, challenge)
    for track in tracks_of(db, challenge):
        test_sets = {name: each.id for name, each in stored_test_sets(db, track).items()}
        stored = db.scalars(select(Round).filter_by(track_id=track.id))
        rounds = {round_.phase_id: round_ for round_ in stored}
        for phase in phases:
            round_ = rounds.get(phase.id) or Round(phase_id=phase.id, track_id=track.id)
            round_.test_set_id = test_sets.get(phase.test_set)
            db.expire(db.insert(round_))
