"""Gives one user or team a further attempt, also after the deadline, and takes it back."""

from collections.abc import Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from sqlalchemy import func, select

from app.audit.log import record
from app.challenges.lookup import phases_of
from app.challenges.rounds import round_by_id
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.formats import readable_time
from app.core.site import Db
from app.labels.feedback import most_detail
from app.mail.outbox import queue
from app.models.accounts import User
from app.models.challenges import Challenge, Phase, Round
from app.models.submissions import Grant
from app.submissions.ledger import entrant_of
from app.submissions.standing import Standing, standing_of

_LAST_YEAR = 2199


def grant_attempt(
    db: Db, actor: Actor, round_: Round, user_id: int, reason: str, ends_at: datetime | None = None
) -> None:
    """Grants one attempt. With `ends_at`, a time in the phase's zone, it outlasts the deadline."""
    actor.require_organiser(round_.challenge.id)
    round_id = round_.id
    with db.writing():
        user, round_ = db.find(User, user_id), round_by_id(db, round_id)
        phase = round_.phase
        if phase.finalised_at or user.deleted_at:
            raise Conflict("This phase is final, or the account has been deleted.")
        ends_at = _checked_end(db, phase, ends_at)
        db.insert(Grant(user_id=user.id, round_id=round_.id, ends_at=ends_at))
        standing = standing_of(db, user.as_actor, round_)
        if standing.entrant.organisers:
            raise Conflict(
                "They could not use it, since they or a teammate organise this challenge."
            )
        if refusal := standing.size_refusal:
            raise Conflict(f"Their team could not use it. {refusal}")
        if warnings := _warnings(db, standing, ends_at):
            actor.require_confirmed(" ".join(warnings))
        until = f", until {readable_time(ends_at, phase.time_zone)}" if ends_at else ""
        detail = f"{round_.label}{until}: {reason}"
        record(
            db, actor, "attempt.granted", detail, user_id=user.id, challenge_id=phase.challenge_id
        )
        body = f"You have one more attempt in {round_.track.name}, {phase.name}{until}: {reason}"
        if standing.unranked:
            body += "\n\nWhat you submit with it is scored, and listed without a rank."
        _tell(db, standing, "one more attempt", body)


def take_back(db: Db, actor: Actor, challenge: Challenge, user_id: int, grant_id: int) -> None:
    """Deletes an unspent grant to a user or their team."""
    with db.writing():
        grants = {each.id: each for each in grants_of(db, actor, challenge, user_id)}
        if not (grant := grants.get(grant_id)):
            raise Conflict("This attempt has already been taken back.")
        round_ = round_by_id(db, grant.round_id)
        standing = standing_of(db, Actor(grant.user_id), round_)
        if grant.id not in [each.id for each in standing.grants]:
            raise Conflict("This attempt is spent or over, so there is nothing to take back.")
        db.delete(grant)
        whose = grant.user_id
        record(
            db, actor, "attempt.taken_back", round_.label, user_id=whose, challenge_id=challenge.id
        )
        body = f"The further attempt in {round_.track.name}, {round_.phase.name} was taken back."
        _tell(db, standing, "an attempt was taken back", body)


def grants_of(db: Db, actor: Actor, challenge: Challenge, user_id: int) -> Sequence[Grant]:
    """Lists the grants to a user and their teammates, oldest first."""
    actor.require_organiser(challenge.id)
    members = entrant_of(db, db.find(User, user_id).id, challenge.id).members
    grants = select(Grant).join(Round).join(Round.phase).where(Phase.challenge_id == challenge.id)
    return db.scalars(grants.where(Grant.user_id.in_(members)).order_by(Grant.id)).all()


def live_extensions(db: Db, phase: Phase) -> int:
    """Counts a phase's extensions that are neither spent nor over."""
    grants = select(func.count(Grant.id)).join(Round).where(Round.phase_id == phase.id)
    return db.scalar(grants.where(Grant.ends_at > db.now, Grant.submission_id.is_(None))) or 0


def _checked_end(db: Db, phase: Phase, typed: datetime | None) -> datetime | None:
    if not typed:
        if phase.has_closed(db.now):
            raise Invalid(f"“{phase.name}” has closed. Say when the extension ends.", "ends_at")
        return None
    if not phase.closes_at:
        raise Invalid(f"“{phase.name}” has no deadline to extend. Leave this empty.", "ends_at")
    end = typed.replace(tzinfo=typed.tzinfo or ZoneInfo(phase.time_zone), microsecond=0)
    earliest = max(phase.closes_at, db.now)
    if end.year > _LAST_YEAR:
        raise Invalid(f"Give a year up to {_LAST_YEAR}.", "ends_at")
    if end <= earliest:
        raise Invalid(f"Choose a time after {readable_time(earliest, phase.time_zone)}.", "ends_at")
    return end.astimezone(UTC)


def _warnings(db: Db, standing: Standing, end: datetime | None) -> list[str]:
    phase = standing.round.phase
    if standing.unranked:
        return [
            "They or a teammate could see the full analysis on these test labels, so what they "
            "submit with this attempt is listed without a rank."
        ]
    if not end or not phase.closes_at:
        return []
    warnings = [
        f"“{other.name}” scores the same test set from "
        f"{readable_time(other.test_release_at, phase.time_zone)}, so they could try "
        "predictions there before they use this extension."
        for other in phases_of(db, phase.challenge)
        if other.test_set == phase.test_set and phase.closes_at <= other.test_release_at < end
    ]
    if phase.has_public_leaderboard and most_detail(phase, has_ended=False) != "everything":
        warnings.append(
            "After the deadline, the public leaderboard shows them scores that the phase's "
            "feedback kept from everyone else. To prevent that, hide it until this extension ends."
        )
    return warnings


def _tell(db: Db, standing: Standing, subject: str, body: str) -> None:
    challenge, members = standing.round.challenge, standing.entrant.members
    for address in db.scalars(select(User.email).where(User.id.in_(members))).all():
        queue(db, address, f"{challenge.name}: {subject}", body, f"/c/{challenge.slug}/dashboard")
