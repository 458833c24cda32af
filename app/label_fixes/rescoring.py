"""Puts a label version in force."""

from collections.abc import Iterator, Sequence

from sqlalchemy import exists, select

import scorer
from app.accounts.models import User
from app.audit.log import record
from app.challenges.models import Challenge, Phase, Round, Track
from app.core.actor import Actor
from app.core.errors import Conflict, NotFound
from app.core.site import Db
from app.datasets.manifests import manifest_of
from app.datasets.models import TestSet
from app.labels.models import Evaluation
from app.labels.scoring import evaluator, version_manifest
from app.labels.versions import switch_version
from app.mail.outbox import queue
from app.submissions.models import Attempt, Submission

_BATCH = 50


def score_under(db: Db, actor: Actor, challenge: Challenge, test_set_id: int, number: int) -> None:
    """Gives every submission a score under this version, which nobody sees until it is in force.

    It works in batches outside the write lock, so uploads carry on meanwhile.
    """
    actor.require_organiser(challenge.id)
    test_set = db.find(TestSet, test_set_id)
    if db.find(Track, test_set.track_id).challenge_id != challenge.id:
        raise NotFound
    manifest = manifest_of(db, test_set)
    if version_manifest(db, test_set_id, number).digest != manifest.digest:
        raise Conflict("This label version is for other videos than the test set has now.")
    evaluate = evaluator(db, test_set_id, number)
    for batch in _in_batches(_unscored(db, test_set_id, number)):
        stored = select(Submission.id, Submission.predictions).where(Submission.id.in_(batch))
        scored = {
            submission_id: evaluate(scorer.Predictions.from_bytes(manifest, predictions))
            for submission_id, predictions in db.execute(stored).all()
        }
        with db.writing(keeps_caches=True):
            for submission_id in _unscored(db, test_set_id, number, among=batch):
                scored[submission_id].submission_id = submission_id
                db.add(scored[submission_id])


def put_in_force(db: Db, actor: Actor, challenge: Challenge, test_set_id: int, number: int) -> None:
    """Every board switches in one commit. Final phases keep the version they ended with."""
    score_under(db, actor, challenge, test_set_id, number)
    with db.writing():
        score_under(db, actor, challenge, test_set_id, number)  # whatever arrived meanwhile
        test_set = db.find(TestSet, test_set_id)
        track = db.find(Track, test_set.track_id)
        detail = f"{track.slug}, test set {test_set.name}: {test_set.label_version} → {number}"
        if number != test_set.label_version:
            _tell_entrants(db, challenge, track, test_set_id)
        switch_version(db, test_set, number)
        record(db, actor, "labels.in_force", detail, challenge_id=track.challenge_id)


def _tell_entrants(db: Db, challenge: Challenge, track: Track, test_set_id: int) -> None:
    """Without the organiser's note, which may well name a label."""
    rescored = (
        select(Attempt.user_id)
        .join(Submission)
        .join(Round, Round.id == Submission.round_id)
        .join(Round.phase)
        .where(Submission.test_set_id == test_set_id, Phase.finalised_at.is_(None))
    )
    entrants = select(User.email).where(User.id.in_(rescored), User.deleted_at.is_(None))
    body = (
        f"The organisers have corrected the test labels for {track.name.lower()}. Your entries "
        "were scored again, at no cost, so their scores may have changed:"
    )
    for address in db.scalars(entrants).all():
        subject, path = f"{challenge.name}: entries rescored", f"/c/{challenge.slug}/dashboard"
        queue(db, address, subject, body, path)


def _unscored(
    db: Db, test_set_id: int, number: int, among: Sequence[int] | None = None
) -> Sequence[int]:
    is_scored = exists().where(
        Evaluation.submission_id == Submission.id, Evaluation.label_version == number
    )
    query = (
        select(Submission.id)
        .join(Round, Round.id == Submission.round_id)
        .join(Round.phase)
        .where(Submission.test_set_id == test_set_id, Phase.finalised_at.is_(None), ~is_scored)
    )
    return db.scalars(query if among is None else query.where(Submission.id.in_(among))).all()


def _in_batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))
