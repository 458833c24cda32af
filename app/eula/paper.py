"""Signed copies that reach the organisers on paper."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, select

from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db
from app.eula.gate import latest_agreement
from app.eula.lookalikes import lookalikes
from app.eula.review import apply_decision, describe_agreement
from app.eula.signing import add_agreement
from app.eula.versions import get_version
from app.mail.outbox import queue
from app.models.accounts import User, digest_of, existing_user, user_by_email
from app.models.challenges import Challenge
from app.models.eula import PaperCopy


def record_paper_copy(db: Db, actor: Actor, challenge: Challenge, email: str) -> str:
    """Records a copy for an address, and returns what happened in words.

    An organiser must not learn whether a stranger's address has an account, or whose it is. So
    unless the person has signed for this challenge before, the copy waits for them to claim it.
    Either way the organiser sees the account's name first, since the address may be mistyped.
    """
    actor.require_organiser(challenge.id)
    with db.writing():
        user = existing_user(db, email) if actor.is_admin else user_by_email(db, email)
        latest = latest_agreement(db, user.id, challenge) if user else None
        if not user or not (latest or actor.is_admin):
            return _hold(db, actor, challenge, email, user)
        return approve_on_paper(db, actor, challenge, user.id, checks_name=True)


def approve_on_paper(
    db: Db, actor: Actor, challenge: Challenge, user_id: int, checks_name: bool = False
) -> str:
    """Records an approved copy of the current version, in the place of any upload that waits."""
    actor.require_organiser(challenge.id)
    with db.writing():
        user = db.find(User, user_id)
        latest = latest_agreement(db, user.id, challenge)
        if latest and latest.state == "approved":
            return f"The EULA of “{user.name}” was approved already, so nothing has changed."
        agreement = add_agreement(db, user.id, challenge, get_version(db, challenge).number)
        whose = ", ".join(filter(None, (user.name, user.institution)))
        doubts = [f"{user.email} belongs to {whose}. Is that who signed?"] if checks_name else []
        if doubts := doubts + _revocations(db, describe_agreement(db, actor, agreement.id)):
            actor.require_confirmed(" ".join(doubts))
        apply_decision(db, actor, agreement, "approved", "")
        return f"Approved the EULA of the participant “{user.name}”.{_obstacle(user)}"


def _revocations(db: Db, copy: Any) -> list[str]:
    if copy.was_revoked:
        return [f"The access of {copy.name} was revoked. This gives it back."]
    return [
        f"The access of {other.name} ({other.email}), who may be the same person, was revoked."
        for other in lookalikes(db, [copy], only_revoked=True)[copy.id]
    ]


def _obstacle(user: User) -> str:
    if user.disabled_at:
        return " They cannot log in, because their account is disabled."
    if not user.verified_at:
        return (
            " They cannot log in until their address is confirmed, which an administrator can do "
            "under Accounts."
        )
    return ""


def _hold(db: Db, actor: Actor, challenge: Challenge, email: str, user: User | None) -> str:
    whose = {"email_digest": digest_of(email), "challenge_id": challenge.id}
    is_new = not db.scalar(select(PaperCopy.id).filter_by(**whose))
    db.execute(delete(PaperCopy).filter_by(**whose))
    version = get_version(db, challenge).number
    db.add(PaperCopy(email=email, version=version, received_at=db.now, **whose))
    record(db, actor, "eula.received", f"version {version}, on paper", challenge_id=challenge.id)
    if is_new and user and user.is_active:
        body = "The organisers have your signed EULA on paper. Confirm that it is yours here:"
        queue(db, email, f"{challenge.name}: EULA received", body, f"/c/{challenge.slug}/eula")
    said = (
        f"The copy is on record. Once {email} has claimed it on the challenge's EULA page, "
        "compare their name with the paper under EULAs, and approve it."
    )
    if not db.site.settings.smtp_url:
        said += " Mail is off, so tell them yourself. An administrator confirms new accounts."
    return said


def unclaimed_copies(db: Db, actor: Actor, challenge: Challenge) -> Sequence[PaperCopy]:
    actor.require_organiser(challenge.id)
    query = select(PaperCopy).filter_by(challenge_id=challenge.id)
    return db.scalars(query.order_by(PaperCopy.id)).all()


def take_back_copy(db: Db, actor: Actor, challenge: Challenge, copy_id: int) -> None:
    with db.writing():
        copies = {copy.id: copy for copy in unclaimed_copies(db, actor, challenge)}
        if copy_id not in copies:
            raise Conflict(
                "This copy was claimed or taken back. If it was claimed, reject it under EULAs."
            )
        db.delete(copies[copy_id])
        record(db, actor, "eula.taken_back", "on paper", challenge_id=challenge.id)


def waiting_copy(db: Db, actor: Actor, challenge: Challenge) -> PaperCopy | None:
    own = select(PaperCopy).filter_by(email_digest=digest_of(actor.email))
    return db.scalar(own.filter_by(challenge_id=challenge.id))


def claim_paper_copy(db: Db, actor: Actor, challenge: Challenge) -> None:
    """Puts the copy up for review. An address alone does not show who has signed."""
    with db.writing():
        if not (copy := waiting_copy(db, actor, challenge)):
            raise Conflict("The organisers have recorded no copy on paper for your address.")
        agreement = add_agreement(db, actor.user_id, challenge, copy.version)
        agreement.received_at = copy.received_at
        detail = f"version {agreement.version}, on paper"
        record(db, actor, "eula.claimed", detail, user_id=actor.id, challenge_id=challenge.id)
