"""Keeps a round for each of a challenge's tracks in each of its phases."""

from sqlalchemy import select

from app.catalogue.challenges import phases_of, tracks_of
from app.challenges.models import Challenge, Round
from app.core.site import Db
from app.datasets.stored import stored_test_sets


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
