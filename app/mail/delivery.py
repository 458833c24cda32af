"""Hands queued mail to the SMTP server, and tries again later when that fails."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from email import policy
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from urllib.parse import unquote, urlsplit

from sqlalchemy import delete, select, update

from app.core.settings import Settings
from app.core.site import Db
from app.mail.models import Mail

_BATCH = 20
_TIMEOUT_SECONDS = 10
_LEASE = timedelta(minutes=10)


def deliver_due(db: Db) -> int:
    """Tries one batch and returns its size."""
    settings = db.site.settings
    if not settings.smtp_url or not (batch := _claim(db)):
        return 0
    waiting = list(batch)
    try:
        with _connection(settings.smtp_url.get_secret_value()) as server:
            while waiting:
                _send(db, server, waiting[0])
                waiting.pop(0)
    except OSError as error:
        for mail in waiting:
            _postpone(db, mail, error)
    return len(batch)


def _claim(db: Db) -> list[Mail]:
    """The lease keeps other replicas off these messages, and lapses if this one dies."""
    due = select(Mail).where(Mail.next_try_at <= db.now).order_by(Mail.id).limit(_BATCH)
    if not db.scalar(due):
        return []
    with db.writing(keeps_caches=True):
        batch = list(db.scalars(due))
        for mail in batch:
            mail.next_try_at = db.now + _LEASE
    db.expunge_all()
    return batch


@contextmanager
def _connection(address: str) -> Iterator[smtplib.SMTP]:
    url, tls = urlsplit(address), ssl.create_default_context()
    host, port = url.hostname or "", url.port or 0
    with (
        smtplib.SMTP_SSL(host, port, timeout=_TIMEOUT_SECONDS, context=tls)
        if url.scheme == "smtps"
        else smtplib.SMTP(host, port, timeout=_TIMEOUT_SECONDS)
    ) as server:
        if url.username:
            if url.scheme == "smtp":
                server.starttls(context=tls)
            server.login(unquote(url.username), unquote(url.password or ""))
        yield server


def _send(db: Db, server: smtplib.SMTP, mail: Mail) -> None:
    try:
        server.send_message(_message(db.site.settings, mail), to_addrs=[mail.recipient])
    except (
        smtplib.SMTPRecipientsRefused,
        smtplib.SMTPDataError,
        smtplib.SMTPNotSupportedError,
        ValueError,
    ) as error:
        _postpone(db, mail, error)
    else:
        with db.writing(keeps_caches=True):
            db.execute(delete(Mail).where(Mail.id == mail.id))


def _message(settings: Settings, mail: Mail) -> EmailMessage:
    # smtplib does not announce an 8-bit body, which a strict relay would then refuse.
    message = EmailMessage(policy.default.clone(cte_type="7bit"))
    message["From"] = settings.mail_from
    message["To"] = mail.recipient
    # The header parser would decode an encoded word, line breaks included.
    message["Subject"] = mail.subject.replace("=?", "= ?")
    message["Date"] = format_datetime(mail.queued_at)
    message["Message-ID"] = make_msgid(domain=urlsplit(settings.public_url).hostname)
    message.set_content(mail.body)
    return message


def _postpone(db: Db, mail: Mail, error: Exception) -> None:
    next_try = db.now + timedelta(minutes=2 ** min(mail.tries, 8))
    with db.writing(keeps_caches=True):
        db.execute(
            update(Mail)
            .where(Mail.id == mail.id)
            .values(tries=mail.tries + 1, next_try_at=next_try, error=str(error)[:300])
        )
