"""Puts a label version in force, or sets it aside."""

from collections.abc import Sequence

from sqlalchemy import func, select

import scorer
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.progress import Progress, unreported
from app.core.site import Db
from app.label_fixes.rescoring import rescorable, score_under, test_set_of
from app.labels.versions import LabelFix, stop_waiting, switch_version, waiting_fixes
from app.mail.outbox import queue
from app.models.accounts import User
from app.models.challenges import Challenge, Round, Track
from app.models.datasets import TestSet
from app.models.jobs import JOB_LIFETIME, Job
from app.models.submissions import Attempt
from app.submissions.choices import update_choices


def put_in_force(
    db: Db, actor: Actor, challenge: Challenge, fix: LabelFix, progress: Progress = unreported
) -> str:
    """Switches every leaderboard in one commit, and says what happened.

    Final phases keep the version that they ended with.
    """
    # Each further pass scores what arrived during the one before, so little is left for the lock.
    for _ in range(2):
        score_under(db, actor, challenge, fix, progress)
    with db.writing():
        test_set = test_set_of(db, actor, challenge, fix)
        if fix.number == test_set.label_version:
            return f"Label version {fix.number} is in force already. Nothing was changed."
        score_under(db, actor, challenge, fix)
        track = db.find(Track, test_set.track_id)
        detail = f"{track.slug}, test set {test_set.name}: {test_set.label_version} → {fix.number}"
        record(db, actor, "labels.in_force", detail, challenge_id=challenge.id)
        switch_version(db, test_set, fix.number)
        for round_ in db.scalars(select(Round).filter_by(test_set_id=test_set.id)).all():
            update_choices(db, round_)
        mailed = _tell_participants(db, challenge, track, test_set)
        effect = _effect(db, test_set, mailed)
        return f"Label version {fix.number} of {track.name} is in force. {effect}"


def set_aside(db: Db, actor: Actor, challenge: Challenge, fix: LabelFix) -> None:
    """Ends a version's waiting. It stays on record, and can still be put in force."""
    actor.require_organiser(challenge.id)
    with db.writing():
        if fix not in waiting_fixes(db, challenge):
            raise Conflict("This label version is not waiting.")
        if _is_being_put_in_force(db, fix):
            raise Conflict(
                "This label version is being put in force. Stop that under Data and labels first."
            )
        stop_waiting(db, fix)
        test_set = db.find(TestSet, fix.test_set_id)
        place = f"{db.find(Track, test_set.track_id).slug}, test set {test_set.name}"
        record(db, actor, "labels.set_aside", f"{place}: {fix.number}", challenge_id=challenge.id)


def _is_being_put_in_force(db: Db, fix: LabelFix) -> bool:
    working = select(Job.arguments).filter_by(kind="put_in_force", state="working")
    arguments = db.scalars(working.where(Job.created_at > db.now - JOB_LIFETIME)).all()
    return any(LabelFix(*each["fix"]) == fix for each in arguments)


def rescored_count(db: Db, test_set: TestSet) -> int:
    return db.scalar(select(func.count()).select_from(rescorable(test_set.id).subquery())) or 0


def addresses_to_tell(db: Db, test_set: TestSet) -> Sequence[str]:
    """Lists the addresses of those whose submissions a label fix rescores."""
    participants = select(Attempt.user_id).where(Attempt.submission_id.in_(rescorable(test_set.id)))
    query = select(User.email).where(User.id.in_(participants), User.deleted_at.is_(None))
    return db.scalars(query).all()


def _tell_participants(db: Db, challenge: Challenge, track: Track, test_set: TestSet) -> int:
    """Mails them without the organiser's note, which may well name a label."""
    subject, path = f"{challenge.name}: entries rescored", f"/c/{challenge.slug}/dashboard"
    body = (
        f"The organisers have corrected the test labels for “{track.name}”. Your entries "
        "were scored again, at no cost, so their scores may have changed:"
    )
    addresses = addresses_to_tell(db, test_set)
    for address in addresses:
        queue(db, address, subject, body, path)
    return len(addresses)


def _effect(db: Db, test_set: TestSet, mailed: int) -> str:
    count = rescored_count(db, test_set)
    if not count:
        return "No score changed and nobody is mailed: it has no submissions outside final phases."
    rescored = f"It rescored {scorer.counted(count, 'submission')}"
    participants = scorer.counted(mailed, "participant")
    if not mailed:
        return f"{rescored}. There is nobody to mail."
    if not db.site.settings.smtp_url:
        return f"{rescored}. Mail is off, so tell {participants} yourself."
    return f"{rescored}, and a mail goes to {participants}."
