"""Keeps the table of original file names for a data set that was prepared in the browser."""

import csv
import io
from collections.abc import Collection

from sqlalchemy import select

from app.audit.log import record
from app.challenges.lookup import get_track
from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.formats import csv_table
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


def withdraw_names(db: Db, track_id: int, videos: Collection[str]) -> None:
    """Drops the rows of ids that no longer mean the same clip, and a table that has none left."""
    table = db.scalar(select(NameTable).filter_by(track_id=track_id)) if videos else None
    if not table:
        return
    header, *rows = csv.reader(io.StringIO(table.content.decode("utf-8-sig"), newline=""))
    if kept := [row for row in rows if row[0] not in videos]:
        table.content = csv_table(header, kept)
    else:
        db.delete(table)
        db.flush()


def tracks_with_name_table(db: Db, challenge: Challenge) -> set[str]:
    query = select(Track.slug).join(NameTable).where(Track.challenge_id == challenge.id)
    return set(db.scalars(query))


def read_name_table(db: Db, actor: Actor, challenge: Challenge, slug: str) -> bytes:
    """Hands the table out and records that, since old names often tell the labels."""
    actor.require_organiser(challenge.id)
    with db.writing():
        if not (table := _table_of(db, get_track(db, challenge, slug))):
            raise NotFound("The data of this track was not prepared here.")
        record(db, actor, "data.downloaded", f"{slug}, names", challenge_id=challenge.id)
        return table.content


def _table_of(db: Db, track: Track) -> NameTable | None:
    return db.scalar(select(NameTable).filter_by(track_id=track.id))
