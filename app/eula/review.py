"""Organisers approve, reject and revoke signed copies."""

from collections.abc import Sequence
from typing import Any, Literal

from sqlalchemy import Select, func, select
from sqlalchemy.orm import aliased

from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.files import StoredFile
from app.core.paging import Page, organised_by, page_of_query, search_clause
from app.core.site import Db
from app.eula.gate import latest_agreement
from app.eula.lookalikes import lookalikes
from app.mail.outbox import queue
from app.models.accounts import User
from app.models.challenges import Challenge
from app.models.eula import Agreement

Decision = Literal["approved", "rejected", "revoked"]

_Reviewer, _Revoker = aliased(User), aliased(User)
_Earlier = aliased(Agreement)
# Whether the latest decision on this person, up to this agreement, revoked their access.
WAS_REVOKED = func.coalesce(
    select(_Earlier.state == "revoked")
    .where(_Earlier.user_id == Agreement.user_id, _Earlier.challenge_id == Agreement.challenge_id)
    .where(_Earlier.id <= Agreement.id)
    .where(_Earlier.reviewed_at.is_not(None) | (_Earlier.state == "revoked"))
    .where(_Earlier.state != "rejected")
    .order_by(_Earlier.id.desc())
    .limit(1)
    .scalar_subquery(),
    False,
)
_RECORDS = (
    select(
        Agreement.__table__,
        User.email,
        User.name.label("current_name"),
        User.institution.label("current_institution"),
        User.country.label("current_country"),
        WAS_REVOKED.label("was_revoked"),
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
_SINCE = {
    "approved": "is approved already",
    "replaced": "has been replaced by a newer one",
    "outdated": "is of a version that has to be signed again",
    "erased": "was erased with its account",
}


def _records_for(actor: Actor) -> Select[*tuple[Any, ...]]:
    return _RECORDS.where(organised_by(actor, Agreement.challenge_id))


def list_agreements(db: Db, actor: Actor, state: str, search: str, page: int) -> Page:
    signer = Agreement.name, Agreement.institution, User.name, User.email, User.institution
    found = search_clause(search, *signer, Challenge.name)
    return page_of_query(db, _records_for(actor).where(found, Agreement.state == state), page)


def describe_agreement(db: Db, actor: Actor, agreement_id: int) -> Any:
    actor.require_organiser(db.find(Agreement, agreement_id).challenge_id)
    return db.execute(_RECORDS.where(Agreement.id == agreement_id)).one()


def agreements_of(db: Db, actor: Actor, user_id: int) -> Sequence[Any]:
    return db.execute(_records_for(actor).where(Agreement.user_id == user_id)).all()


def history_of(db: Db, actor: Actor, agreement: Any) -> Sequence[Any]:
    """Lists the same person's other copies for the same challenge, newest first."""
    theirs = reversed(agreements_of(db, actor, agreement.user_id))
    return [
        each
        for each in theirs
        if each.challenge_id == agreement.challenge_id and each.id != agreement.id
    ]


def decide(db: Db, actor: Actor, agreement_id: int, decision: Decision, reason: str = "") -> None:
    with db.writing():
        agreement = db.find(Agreement, agreement_id)
        actor.require_organiser(agreement.challenge_id)
        if decision != "approved" and not reason:
            raise Invalid("Give a reason. The participant will read it.", "reason")
        if decision == "revoked":
            agreement = _copy_to_revoke(db, agreement)
        elif agreement.state != "pending":
            raise Conflict(_what_became_of(agreement))
        apply_decision(db, actor, agreement, decision, reason)


def _copy_to_revoke(db: Db, agreement: Agreement) -> Agreement:
    """Finds the person's latest copy, which decides their access. They may have to sign again."""
    if agreement.state not in ("approved", "outdated"):
        raise Conflict(_what_became_of(agreement))
    challenge = db.find(Challenge, agreement.challenge_id)
    latest = latest_agreement(db, agreement.user_id, challenge) or agreement
    if latest.state == "revoked":
        raise Conflict(_what_became_of(latest))
    return latest


def approve_many(db: Db, actor: Actor, ids: Sequence[int]) -> int:
    """Approves all of them or none, and returns how many."""
    if not ids:
        raise Invalid("Tick at least one agreement.")
    with db.writing():
        records = [describe_agreement(db, actor, each) for each in sorted(set(ids))]
        obstacles, alike = [], lookalikes(db, records)
        for each in records:
            if each.state != "pending":
                obstacles.append(_what_became_of(each))
            elif each.was_revoked:
                obstacles.append(
                    f"The access of {each.name} was revoked. Review this copy by itself."
                )
            elif not each.sha256:
                obstacles.append(f"The copy of {each.name} is on paper. Review it by itself.")
            elif alike[each.id]:
                obstacles.append(
                    f"{each.name} may have a second account. Review this copy by itself."
                )
        if obstacles:
            raise Conflict("\n".join(["Nothing was approved.", *obstacles]))
        for each in records:
            apply_decision(db, actor, db.find(Agreement, each.id), "approved", "")
    return len(records)


def _what_became_of(agreement: Any) -> str:
    news = _SINCE.get(agreement.state, f"is {agreement.state}")
    return f"The copy of {agreement.name} {news}."


def apply_decision(
    db: Db, actor: Actor, agreement: Agreement, decision: Decision, reason: str
) -> None:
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
