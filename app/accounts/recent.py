"""Finds, in one query, the participants who are using the site right now."""

from datetime import timedelta

from sqlalchemy import bindparam, func, select

from app.core.site import Db
from app.models.accounts import Credential, Organiser, User

# Beyond this, `login.actor_for` has to note the use, and perhaps to end an idle session.
_RECENT = timedelta(hours=1)
_PARTICIPANTS = (
    select(Credential.purpose, Credential.digest, Credential.user_id)
    .join(User, User.id == Credential.user_id)
    .where(Credential.purpose.in_(("session", "api")))
    .where(func.coalesce(Credential.last_used_at, Credential.created_at) > bindparam("since"))
    .where(Credential.expires_at.is_(None) | (Credential.expires_at > bindparam("until")))
    .where(User.disabled_at.is_(None), User.deleted_at.is_(None))
    .where(~User.is_admin, User.id.not_in(select(Organiser.user_id)))
)


def recent_participants(db: Db) -> dict[tuple[str, str], int]:
    """Maps the purpose and digest of each recently used session or token to its user's id.

    It holds only users without any role, and only secrets that stay valid for another second.
    """
    times = {"since": db.now - _RECENT, "until": db.now + timedelta(seconds=1)}
    rows = db.connection().execute(_PARTICIPANTS, times).all()
    return {(purpose, digest): user_id for purpose, digest, user_id in rows}
