"""Finds challenges. One that is not published exists for organisers alone."""

from collections.abc import Sequence

from sqlalchemy import select

from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.site import Db
from app.models.challenges import Challenge, Phase, Track


def is_visible(actor: Actor, challenge: Challenge) -> bool:
    return challenge.is_published or actor.organises(challenge.id) or actor.previews(challenge.id)


def list_challenges(db: Db, actor: Actor) -> list[Challenge]:
    challenges = db.scalars(select(Challenge).order_by(Challenge.id))
    return [challenge for challenge in challenges if is_visible(actor, challenge)]


def organised_challenges(db: Db, actor: Actor) -> list[Challenge]:
    return [each for each in list_challenges(db, actor) if actor.organises(each.id)]


def get_challenge(db: Db, actor: Actor, slug: str) -> Challenge:
    challenge = db.scalar(select(Challenge).where(Challenge.slug == slug))
    if not challenge or not is_visible(actor, challenge):
        raise NotFound("There is no such challenge.")
    return challenge


def tracks_of(db: Db, challenge: Challenge) -> Sequence[Track]:
    query = select(Track).where(Track.challenge_id == challenge.id)
    return db.scalars(query.order_by(Track.position, Track.slug)).all()


def get_track(db: Db, challenge: Challenge, slug: str) -> Track:
    for track in tracks_of(db, challenge):
        if track.slug == slug:
            return track
    raise NotFound("This challenge has no such track.")


def phases_of(db: Db, challenge: Challenge) -> Sequence[Phase]:
    query = select(Phase).where(Phase.challenge_id == challenge.id)
    return db.scalars(query.order_by(Phase.opens_at, Phase.id)).all()


def get_phase(db: Db, challenge: Challenge, slug: str) -> Phase:
    for phase in phases_of(db, challenge):
        if phase.slug == slug:
            return phase
    raise NotFound("This challenge has no such phase.")
