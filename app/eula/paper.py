"""Signed copies that reach the organisers on paper."""

from dataclasses import replace

from sqlalchemy import delete, select

from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db
from app.eula.gate import latest_agreement
from app.eula.review import apply_decision, approve_on_paper, describe_agreement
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
    """
    actor.require_organiser(challenge.id)
    with db.writing():
        user = existing_user(db, email) if actor.is_admin else user_by_email(db, email)
        latest = latest_agreement(db, user.id, challenge) if user else None
        if not user or not (latest or actor.is_admin):
            _hold(db, actor, challenge, email, user)
            return (
                f"The copy is on record. It counts once {email} has logged in and confirmed it "
                "on the challenge's EULA page."
            )
        if latest and latest.state == "approved":
            return f"The EULA of {user.name} was approved already, so nothing has changed."
        if latest and describe_agreement(db, actor, latest.id).was_revoked:
            actor.require_confirmed(f"The access of {user.name} was revoked. This gives it back.")
        approve_on_paper(db, actor, challenge, user.id)
    return f"The EULA of {user.name} is recorded as approved."


def waiting_copy(db: Db, actor: Actor, challenge: Challenge) -> PaperCopy | None:
    own = select(PaperCopy).filter_by(email_digest=digest_of(actor.email))
    return db.scalar(own.filter_by(challenge_id=challenge.id))


def claim_paper_copy(db: Db, actor: Actor, challenge: Challenge) -> None:
    with db.writing():
        if not (copy := waiting_copy(db, actor, challenge)):
            raise Conflict("The organisers have recorded no copy on paper for your address.")
        agreement = add_agreement(db, actor.user_id, challenge, copy.version)
        apply_decision(db, replace(actor, id=copy.reviewer_id), agreement, "approved", "")
        agreement.received_at = agreement.reviewed_at = copy.received_at


def _hold(db: Db, actor: Actor, challenge: Challenge, email: str, user: User | None) -> None:
    whose = {"email_digest": digest_of(email), "challenge_id": challenge.id}
    is_new = not db.scalar(select(PaperCopy.id).filter_by(**whose))
    db.execute(delete(PaperCopy).filter_by(**whose))
    version = get_version(db, challenge).number
    db.add(PaperCopy(version=version, reviewer_id=actor.id, received_at=db.now, **whose))
    record(db, actor, "eula.received", f"version {version}, on paper", challenge_id=challenge.id)
    if is_new and user and user.is_active:
        body = "The organisers have your signed EULA on paper. Confirm that it is yours here:"
        queue(db, email, f"{challenge.name}: EULA received", body, f"/c/{challenge.slug}/eula")
