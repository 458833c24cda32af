"""Changes a phase's dates, with what that means for the submissions and teams in it."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import func, select

from app.challenges.catalogue import get_phase, phases_of
from app.challenges.models import Challenge, Phase
from app.challenges.phases import PhaseSettings, save_phase, settings_of
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.formats import readable_time
from app.core.site import Db
from app.submissions.models import Submission
from app.submissions.teams import pool_reopened


def set_phase(
    db: Db,
    actor: Actor,
    challenge: Challenge,
    settings: PhaseSettings,
    slug: str | None,
    saved_next: Collection[str] = (),
) -> None:
    """Takes what `save_phase` takes."""
    with db.writing():
        closed = [phase for phase in phases_of(db, challenge) if phase.has_closed(db.now)]
        deadline = get_phase(db, challenge, slug).closes_at if slug else None
        save_phase(db, actor, challenge, settings, slug, saved_next)
        phase = get_phase(db, challenge, settings.slug)
        last = _last_received(db, phase)
        if last and phase.closes_at and phase.closes_at != deadline and last >= phase.closes_at:
            raise Invalid(
                f"A submission arrived after this time, on {readable_time(last, phase.time_zone)}. "
                "Choose a later deadline, or first disqualify what came too late.",
                "closes_at",
            )
        if not all(each.has_closed(db.now) for each in closed):
            pool_reopened(db, actor, challenge)


def close_now(db: Db, actor: Actor, challenge: Challenge, slug: str) -> None:
    actor.require_organiser()
    with db.writing():
        phase = get_phase(db, challenge, slug)
        if phase.state(db.now) != "open":
            raise Conflict("This phase is not open.")
        latest = max(filter(None, (phase.test_release_at, _last_received(db, phase))))
        # Deadlines are whole seconds, and this one must not fall before a submission.
        deadline = max(db.now, latest + timedelta(seconds=1)).replace(microsecond=0)
        # A deadline would hide a leaderboard that is public by default.
        leaderboard = "public" if phase.has_public_leaderboard else phase.leaderboard
        changes = {"closes_at": deadline, "leaderboard": leaderboard}
        save_phase(db, actor, challenge, settings_of(phase).model_copy(update=changes), slug)


def _last_received(db: Db, phase: Phase) -> datetime | None:
    counting = select(func.max(Submission.received_at)).where(
        Submission.phase_id == phase.id,
        Submission.status != "disqualified",
        ~Submission.is_reference,
    )
    return db.scalar(counting)
