"""Keeps the table of first names for a data set that was prepared in the browser."""

from sqlalchemy import select

from app.audit.log import record
from app.challenges.lookup import get_track
from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.site import Db
from app.models.challenges import Challenge, Track
from app.models.datasets import NameTable


def keep_name_table(db: Db, actor: Actor, challenge: Challenge, slug: str, content: bytes) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        track = get_track(db, challenge, slug)
        table = _table_of(db, track) or NameTable(track_id=track.id)
        table.content = content
        db.add(table)


def tracks_with_name_table(db: Db, challenge: Challenge) -> set[str]:
    query = select(Track.slug).join(NameTable).where(Track.challenge_id == challenge.id)
    return set(db.scalars(query))


def read_name_table(db: Db, actor: Actor, challenge: Challenge, slug: str) -> bytes:
    """Hands the table out and records that, since it holds the test labels."""
    actor.require_organiser(challenge.id)
    with db.writing():
        if not (table := _table_of(db, get_track(db, challenge, slug))):
            raise NotFound("This track was not prepared here.")
        record(db, actor, "data.downloaded", f"{slug}, names", challenge_id=challenge.id)
        return table.content


def _table_of(db: Db, track: Track) -> NameTable | None:
    return db.scalar(select(NameTable).filter_by(track_id=track.id))
