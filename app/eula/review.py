"""Organisers approve, reject and revoke signed copies."""

from collections.abc import Sequence
from typing import Any, Literal

from sqlalchemy import Select, select
from sqlalchemy.orm import aliased

from app.accounts.models import User
from app.audit.log import record
from app.challenges.models import Challenge
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.files import StoredFile
from app.core.paging import Page, organised_by, page_of_query, search_clause
from app.core.site import Db
from app.eula.gate import latest_agreement
from app.eula.models import Agreement
from app.eula.versions import get_version
from app.mail.outbox import queue

Decision = Literal["approved", "rejected", "revoked"]

_Reviewer, _Revoker = aliased(User), aliased(User)
_RECORDS = (
    select(
        Agreement.__table__,
        User.name,
        User.email,
        User.institution,
        User.country,
        Challenge.name.label("challenge"),
        Challenge.slug,
        StoredFile.media_type,
        _Reviewer.name.label("reviewer"),
        _Revoker.name.label("revoker"),
    )
    .join(User, User.id == Agreement.user_id)
    .join(Challenge, Challenge.id == Agreement.challenge_id)
    .outerjoin(StoredFile, StoredFile.id == Agreement.file_id)
    .outerjoin(_Reviewer, _Reviewer.id == Agreement.reviewer_id)
    .outerjoin(_Revoker, _Revoker.id == Agreement.revoker_id)
    .order_by(Agreement.id)
)
_NEWS = {
    "approved": "Your signed EULA is approved. You can now download the data:",
    "rejected": "Your signed EULA was rejected: {reason}\n\nYou can upload it again:",
    "revoked": "Your access was revoked: {reason}",
}


def _records_for(actor: Actor) -> Select[*tuple[Any, ...]]:
    return _RECORDS.where(organised_by(actor, Agreement.challenge_id))


def list_agreements(db: Db, actor: Actor, state: str, search: str, page: int) -> Page:
    found = search_clause(search, User.name, User.email, User.institution, Challenge.name)
    return page_of_query(db, _records_for(actor).where(found, Agreement.state == state), page)


def describe_agreement(db: Db, actor: Actor, agreement_id: int) -> Any:
    actor.require_organiser(db.find(Agreement, agreement_id).challenge_id)
    return db.execute(_RECORDS.where(Agreement.id == agreement_id)).one()


def agreements_of(db: Db, actor: Actor, user_id: int) -> Sequence[Any]:
    return db.execute(_records_for(actor).where(Agreement.user_id == user_id)).all()


def decide(db: Db, actor: Actor, ids: Sequence[int], decision: Decision, reason: str = "") -> None:
    """All of them or none."""
    if not ids:
        raise Invalid("Tick at least one agreement.")
    if decision != "approved" and not reason:
        raise Invalid("Give a reason. The participant will read it.", "reason")
    with db.writing():
        for agreement_id in set(ids):
            agreement = db.find(Agreement, agreement_id)
            actor.require_organiser(agreement.challenge_id)
            if agreement.state != ("approved" if decision == "revoked" else "pending"):
                raise Conflict(f"Agreement {agreement.id} is by now {agreement.state}.")
            _apply(db, actor, agreement, decision, reason)


def approve_on_paper(db: Db, actor: Actor, challenge: Challenge, user_id: int) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        agreement = latest_agreement(db, db.find(User, user_id).id, challenge)
        if agreement and agreement.state == "approved":
            return
        if not agreement or agreement.state != "pending":
            agreement = Agreement(
                user_id=user_id,
                challenge_id=challenge.id,
                version=get_version(db, challenge).number,
                received_at=db.now,
                state="pending",
            )
        _apply(db, actor, db.insert(agreement), "approved", "")


def _apply(db: Db, actor: Actor, agreement: Agreement, decision: Decision, reason: str) -> None:
    agreement.state, agreement.reason = decision, reason
    if decision == "revoked":
        agreement.revoker_id, agreement.revoked_at = actor.id, db.now
    else:
        agreement.reviewer_id, agreement.reviewed_at = actor.id, db.now
    user, challenge = db.find(User, agreement.user_id), db.find(Challenge, agreement.challenge_id)
    copy = f"SHA-256 {agreement.sha256}" if agreement.sha256 else "on paper"
    detail = f"version {agreement.version}, {copy}. {reason}".strip()
    record(db, actor, f"eula.{decision}", detail, user_id=user.id, challenge_id=challenge.id)
    subject, body = f"{challenge.name}: EULA {decision}", _NEWS[decision].format(reason=reason)
    queue(db, user.email, subject, body, f"/c/{challenge.slug}/dashboard")
