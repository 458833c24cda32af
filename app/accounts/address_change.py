"""Moving an account to another address, once that is confirmed by mail."""

from sqlalchemy import delete, select, update

from app.accounts import addresses, credentials, links, passwords
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.site import Db
from app.core.throttle import Throttle, count_all
from app.mail.outbox import queue, readdress
from app.models.accounts import User, digest_of, user_by_email
from app.models.eula import PaperCopy
from app.models.teams import Invitation

_REQUESTS = Throttle("address changes", limit=5, minutes=60)
_TAKEN = "This address belongs, or belonged, to another account, so yours cannot move to it."


def request_change(db: Db, actor: Actor, email: str, password: str) -> None:
    """Mails a link to the new address. Only that mailbox learns whether the address is taken."""
    passwords.confirm(db, actor, password)
    if email == actor.email:
        raise Invalid("This is your address already.", "email")
    count_all(db, [(_REQUESTS, actor.user_id), (links.MAILS_PER_ADDRESS, email)])
    with db.writing():
        user = db.find(User, actor.user_id)
        credentials.revoke(db, user.id, "address")
        if _is_taken(db, user, email):
            body = f"Someone asked to move their account to this address. {_TAKEN}"
            queue(db, email, "This address is taken", body, about=user.id)
        else:
            links.send(db, user, "address", email)


def confirm_change(db: Db, secret: str, password: str) -> None:
    """Changes the account's address.

    It needs the password, or the owner of a mistyped address could take the account over.
    """
    _, user = links.require_live(db, "address", secret)
    passwords.confirm(db, user.as_actor, password)
    with db.writing():
        credential, user = links.require_live(db, "address", secret)
        old, new = user.email, credential.label
        if _is_taken(db, user, new):
            raise Conflict(_TAKEN)
        if unconfirmed := user_by_email(db, new):
            addresses.absorb(db, user, unconfirmed)
        # A reset link in the old mailbox must not open the account any more.
        credentials.revoke(db, user.id, "address", "reset")
        addresses.retire(db, user)
        addresses.assign(db, user, new)
        readdress(db, old, new)
        _move_invitations(db, old, new)
        _move_paper_copies(db, digest_of(old), digest_of(new))
        record(db, user.as_actor, "account.address_changed", user_id=user.id)
        body = f"Your account's address is now {new}. If that was not you, tell an administrator."
        queue(db, old, "Your address was changed", body, about=user.id)


def _is_taken(db: Db, user: User, email: str) -> bool:
    holder = user_by_email(db, email)
    if holder and (holder.verified_at or holder.disabled_at):
        return True
    return addresses.former_owner(db, email) not in (None, user)


def _move_invitations(db: Db, old: str, new: str) -> None:
    invited_already = db.scalars(select(Invitation.team_id).filter_by(email=new)).all()
    db.execute(
        delete(Invitation).where(Invitation.email == old, Invitation.team_id.in_(invited_already))
    )
    db.execute(update(Invitation).filter_by(email=old).values(email=new))


def _move_paper_copies(db: Db, old_digest: str, new_digest: str) -> None:
    waiting = db.scalars(select(PaperCopy.challenge_id).filter_by(email_digest=new_digest)).all()
    own = PaperCopy.email_digest == old_digest
    db.execute(delete(PaperCopy).where(own, PaperCopy.challenge_id.in_(waiting)))
    db.execute(update(PaperCopy).where(own).values(email_digest=new_digest))
