"""Removes a split, a track or a challenge, unless submissions rest on it."""

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy import Table as SqlTable

from app.audit.log import record
from app.challenges.lookup import get_track
from app.challenges.rounds import has_submissions
from app.challenges.stored_sets import stored_test_sets, stored_training_sets
from app.core.actor import Actor
from app.core.errors import Conflict, NotFound
from app.core.files import erase
from app.core.site import Db
from app.core.tables import Table
from app.datasets.name_tables import withdraw_names
from app.datasets.served_people import people_held
from app.datasets.subject_tables import keep_subject_table, subject_table
from app.models.audit import AuditEvent
from app.models.challenges import Challenge, Round, Track
from app.models.datasets import (
    SPLIT_TITLES,
    NameTable,
    OpenSplit,
    TestSet,
    TrainingSet,
)


def remove_test_set(db: Db, actor: Actor, challenge: Challenge, slug: str, name: str) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        test_set = stored_test_sets(db, get_track(db, challenge, slug)).get(name)
        if not test_set:
            raise NotFound("This track has no such test set.")
        _require_unused(db, Round.test_set_id == test_set.id, "This test set")
        withdraw_names(db, test_set.track_id, test_set.videos)
        _delete(db, TestSet, TestSet.id == test_set.id)
        record(db, actor, "data.removed", f"{slug}, test set {name}", challenge_id=challenge.id)


def remove_open_split(
    db: Db, actor: Actor, challenge: Challenge, slug: str, split: OpenSplit
) -> None:
    """Removes the training or the validation set. No score rests on either."""
    actor.require_organiser(challenge.id)
    with db.writing():
        track = get_track(db, challenge, slug)
        if not (stored := stored_training_sets(db, track).get(split)):
            raise NotFound(f"This track has no {SPLIT_TITLES[split]}.")
        keep_subject_table(db, track, subject_table(db, track), people_held(db, track))
        withdraw_names(db, stored.track_id, stored.videos)
        _delete(db, TrainingSet, TrainingSet.id == stored.id)
        record(db, actor, "data.removed", f"{slug}, {split}", challenge_id=challenge.id)


def remove_data(db: Db, actor: Actor, challenge: Challenge, slug: str) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        track = get_track(db, challenge, slug)
        _require_unused(db, Round.track_id == track.id, "This track")
        keep_subject_table(db, track, None, people_held(db, track))
        for table in (TestSet, TrainingSet, NameTable):
            _delete(db, table, table.track_id == track.id)
        record(db, actor, "data.removed", slug, challenge_id=challenge.id)


def remove_track(db: Db, actor: Actor, challenge: Challenge, slug: str) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        track = get_track(db, challenge, slug)
        _require_unused(db, Round.track_id == track.id, "This track")
        _delete(db, Track, Track.id == track.id)
        record(db, actor, "track.removed", slug, challenge_id=challenge.id)


def remove_challenge(db: Db, actor: Actor, challenge: Challenge) -> None:
    """Erases it with its signed EULAs, teams and papers. Its audit rows stay, under its name."""
    actor.require_admin()
    with db.writing():
        slug, tracks = challenge.slug, select(Track.id).filter_by(challenge_id=challenge.id)
        _require_unused(db, Round.track_id.in_(tracks), "This challenge")
        events = update(AuditEvent).filter_by(challenge_id=challenge.id)
        db.execute(events.values(challenge_id=None, detail=f"[{slug}] " + AuditEvent.detail))
        _delete(db, Challenge, Challenge.id == challenge.id)
        record(db, actor, "challenge.removed", slug)


def _require_unused(db: Db, rounds: ColumnElement[bool], subject: str) -> None:
    if has_submissions(db, rounds):
        raise Conflict(f"{subject} has submissions or scored baselines, so it stays on record.")


def _delete(db: Db, model: type[Table], which: ColumnElement[bool]) -> None:
    for file_id in _delete_rows(db, Table.metadata.tables[model.__tablename__], which):
        erase(db, file_id)


def _delete_rows(db: Db, table: SqlTable, which: ColumnElement[bool]) -> set[int]:
    """Deletes rows with all that belongs to them, and returns the ids of the files they held.

    It follows the foreign keys, so that a table added later is not forgotten.
    """
    files: set[int] = set()
    ids = select(table.c.id).where(which)
    for other in reversed(Table.metadata.sorted_tables):
        for key in other.foreign_keys:
            if key.references(table) and key.ondelete != "SET NULL":
                files |= _delete_rows(db, other, key.parent.in_(ids))
    for key in table.foreign_keys:
        if key.column.table.name == "files":
            files |= set(db.scalars(select(key.parent).where(which, key.parent.is_not(None))))
    db.execute(delete(table).where(which))
    return files
