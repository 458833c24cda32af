"""Finds the data that a track holds. A track that is not created yet holds none."""

from sqlalchemy import select

from app.challenges.models import Track
from app.core.site import Db
from app.datasets.models import TestSet, TrainingSet


def stored_test_sets(db: Db, track: Track | None) -> list[TestSet]:
    query = select(TestSet).filter_by(track_id=track.id if track else 0).order_by(TestSet.id)
    return list(db.scalars(query))


def stored_training_set(db: Db, track: Track | None) -> TrainingSet | None:
    return db.scalar(select(TrainingSet).filter_by(track_id=track.id if track else 0))
