"""Finds the data that a track holds. A track that is not created yet holds none."""

from sqlalchemy import select

from app.core.site import Db
from app.models.challenges import MAIN_TEST_SET, Challenge, Track
from app.models.datasets import OpenSplit, TestSet, TrainingSet


def stored_test_sets(db: Db, track: Track | None) -> dict[str, TestSet]:
    """Finds a track's test sets by name, the oldest first."""
    query = select(TestSet).filter_by(track_id=track.id if track else 0).order_by(TestSet.id)
    return {each.name: each for each in db.scalars(query)}


def stored_training_sets(db: Db, track: Track | None) -> dict[OpenSplit, TrainingSet]:
    """Finds a track's training and validation sets, in that order."""
    query = select(TrainingSet).filter_by(track_id=track.id if track else 0)
    return {each.split: each for each in db.scalars(query.order_by(TrainingSet.split))}


def has_data(db: Db, track: Track | None) -> bool:
    return bool(stored_test_sets(db, track) or stored_training_sets(db, track))


def test_set_names(db: Db, challenge: Challenge) -> list[str]:
    """Lists the test sets that a phase can use: the main one, then the others that are loaded."""
    loaded = select(TestSet.name).join(Track).where(Track.challenge_id == challenge.id)
    return list(dict.fromkeys([MAIN_TEST_SET, *db.scalars(loaded.order_by(TestSet.name))]))
