"""Audit rows, written in the same transaction as the change they describe."""

from app.core.actor import Actor
from app.core.site import Db
from app.models.audit import AuditEvent


def record(
    db: Db,
    actor: Actor,
    action: str,
    detail: str = "",
    *,
    user_id: int | None = None,
    challenge_id: int | None = None,
) -> None:
    db.insert_directly(
        AuditEvent(
            at=db.now,
            action=action,
            detail=detail,
            actor_id=actor.id,
            user_id=user_id,
            challenge_id=challenge_id,
        )
    )
