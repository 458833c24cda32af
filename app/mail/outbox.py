"""The queue, and what administrators see of it."""

from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select, update

from app.core.actor import Actor
from app.core.paging import Page, page_of_query, search_clause
from app.core.site import Db
from app.core.text import one_line
from app.models.accounts import Credential, User
from app.models.mail import Mail

_KEEP_FAILED = timedelta(days=30)


def queue(
    db: Db, recipient: str, subject: str, body: str, path: str = "", *, about: int | None = None
) -> Mail:
    """Queues a message. `about` is the id of the user whom it names, if any.

    `path` becomes a link under the configured address, whatever host the request named.
    """
    settings = db.site.settings
    link = f"\n\n{settings.public_url}{path}" if path else ""
    mail = Mail(
        recipient=recipient,
        subject=one_line(subject),
        body=f"{body}{link}\n\n-- \n{settings.site_name}\n",
        about_id=about,
        queued_at=db.now,
        next_try_at=db.now,
    )
    db.add(mail)
    return mail


def is_current(db: Db) -> ColumnElement[bool]:
    """Returns a condition that leaves out messages whose link has expired."""
    link = select(Credential.id).where(Credential.id == Mail.credential_id)
    return ~link.where(Credential.expires_at <= db.now).exists()


def list_unsent(db: Db, actor: Actor, search: str, page: int) -> Page:
    actor.require_admin()
    found = search_clause(search, Mail.recipient, Mail.subject)
    query = select(Mail).where(is_current(db), found)
    return page_of_query(db, query.order_by(Mail.id.desc()), page)


def retry_all(db: Db, actor: Actor) -> None:
    actor.require_admin()
    with db.writing():
        # One that has not failed is due already, or is being sent at this moment.
        db.execute(update(Mail).where(Mail.error != "").values(next_try_at=db.now))


def discard(db: Db, actor: Actor, mail_id: int) -> None:
    actor.require_admin()
    with db.writing():
        db.delete(db.find(Mail, mail_id))


def discard_all(db: Db, actor: Actor) -> None:
    actor.require_admin()
    with db.writing():
        db.execute(delete(Mail))


def readdress(db: Db, old: str, new: str) -> None:
    db.execute(update(Mail).filter_by(recipient=old).values(recipient=new, next_try_at=db.now))


def forget_person(db: Db, user: User) -> None:
    """Deletes the messages to this person and about them."""
    db.execute(delete(Mail).where((Mail.recipient == user.email) | (Mail.about_id == user.id)))


def forget_expired(db: Db) -> None:
    failed_long_ago = Mail.next_try_at.is_(None), Mail.queued_at < db.now - _KEEP_FAILED
    with db.writing():
        db.execute(delete(Mail).where(*failed_long_ago))
