"""Removes a track's data."""

from app.audit.log import record
from app.catalogue.challenges import get_track
from app.catalogue.rounds import has_submissions
from app.challenges.models import Challenge, Round
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.files import erase
from app.core.site import Db
from app.datasets.models import TestSet, TrainingSet
from app.datasets.stored import stored_test_sets, stored_training_set


def remove_data(db: Db, actor: Actor, challenge: Challenge, slug: str) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        track = get_track(db, challenge, slug)
        if has_submissions(db, Round.track_id == track.id):
            raise Conflict("This track has submissions or scored baselines, so its data stays.")
        training = stored_training_set(db, track)
        sets: list[TestSet | TrainingSet | None] = [*stored_test_sets(db, track), training]
        for stored in filter(None, sets):
            archive_id = stored.archive_id
            db.delete(stored)
            erase(db, archive_id)
        record(db, actor, "data.removed", slug, challenge_id=challenge.id)
