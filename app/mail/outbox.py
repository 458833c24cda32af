"""The queue, and what organisers see of it."""

from sqlalchemy import delete, select, update

from app.core.actor import Actor
from app.core.paging import Page, page_of_query, search_clause
from app.core.site import Db
from app.core.text import one_line
from app.mail.models import Mail


def queue(db: Db, recipient: str, subject: str, body: str, path: str = "") -> None:
    """`path` becomes a link under the configured address, whatever host the request named."""
    settings = db.site.settings
    link = f"\n\n{settings.public_url}{path}" if path else ""
    db.add(
        Mail(
            recipient=recipient,
            subject=one_line(subject),
            body=f"{body}{link}\n\n-- \n{settings.site_name}\n",
            queued_at=db.now,
            next_try_at=db.now,
        )
    )


def list_unsent(db: Db, actor: Actor, search: str, page: int) -> Page:
    actor.require_admin()
    query = select(Mail.__table__).where(search_clause(search, Mail.recipient, Mail.subject))
    return page_of_query(db, query.order_by(Mail.id.desc()), page)


def retry_all(db: Db, actor: Actor) -> None:
    actor.require_admin()
    with db.writing(keeps_caches=True):
        db.execute(update(Mail).values(next_try_at=db.now))


def discard(db: Db, actor: Actor, mail_id: int) -> None:
    actor.require_admin()
    with db.writing(keeps_caches=True):
        db.delete(db.find(Mail, mail_id))


def discard_all(db: Db, actor: Actor) -> None:
    actor.require_admin()
    with db.writing(keeps_caches=True):
        db.execute(delete(Mail))


def forget_recipient(db: Db, recipient: str) -> None:
    db.execute(delete(Mail).where(Mail.recipient == recipient))


def take_back(db: Db, recipient: str, subject: str) -> None:
    db.execute(delete(Mail).filter_by(recipient=recipient, subject=subject))
