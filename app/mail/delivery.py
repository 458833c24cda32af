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

import idna
from sqlalchemy import Select, delete, select, update

from app.core.settings import Settings
from app.core.site import Db
from app.core.text import one_line
from app.mail.outbox import is_current
from app.models.mail import Mail

_BATCH = 20
_CONNECT_SECONDS = 30
# RFC 5321, 4.5.3.2: a client that gives up sooner sends a message twice.
_REPLY_SECONDS = 600
_LEASE = timedelta(seconds=2 * _REPLY_SECONDS)
# With the pauses of `_note_failure`, these take five days.
_MOST_TRIES = 37
_FAULTS_OF_ONE_MESSAGE = (
    smtplib.SMTPRecipientsRefused,
    smtplib.SMTPDataError,
    smtplib.SMTPNotSupportedError,
    ValueError,
)


def deliver_due(db: Db) -> int:
    """Tries up to a batch of messages over one connection, and returns how many."""
    url = db.site.settings.smtp_url
    if not url or not (mail := _claim(db)):
        return 0
    tried = 1
    try:
        with _connection(url.get_secret_value()) as server:
            while mail:
                _send(db, server, mail)
                if mail := _claim(db) if tried < _BATCH else None:
                    tried += 1
    except OSError as error:
        # With no message in progress, only the closing QUIT has failed.
        if mail:
            with db.writing():
                waiting = db.scalars(_due(db).limit(_BATCH)).all()
                for each in (mail, *waiting):
                    _note_failure(db, each, error)
            tried += len(waiting)
    return tried


def _due(db: Db) -> Select[Mail]:
    return select(Mail).where(Mail.next_try_at <= db.now, is_current(db)).order_by(Mail.id)


def _claim(db: Db) -> Mail | None:
    """Takes the next message. Its lease keeps other replicas off, and lapses if this one dies."""
    if not db.scalar(_due(db).limit(1)):
        return None
    with db.writing():
        if mail := db.scalar(_due(db).limit(1)):
            mail.next_try_at, mail.error = db.now + _LEASE, ""
    db.expunge_all()
    return mail


@contextmanager
def _connection(address: str) -> Iterator[smtplib.SMTP]:
    url, tls = urlsplit(address), ssl.create_default_context()
    host, port = url.hostname or "", url.port or 0
    if url.scheme == "smtps":
        server: smtplib.SMTP = smtplib.SMTP_SSL(host, port, timeout=_CONNECT_SECONDS, context=tls)
    else:
        server = smtplib.SMTP(host, port, timeout=_CONNECT_SECONDS)
    with server:
        assert server.sock
        server.sock.settimeout(_REPLY_SECONDS)
        if url.scheme == "smtp+starttls" or (url.scheme == "smtp" and url.username):
            server.starttls(context=tls)
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        yield server


def _send(db: Db, server: smtplib.SMTP, mail: Mail) -> None:
    try:
        recipient = _with_ascii_domain(mail.recipient)
        server.send_message(_message(db.site.settings, mail, recipient), to_addrs=[recipient])
    except _FAULTS_OF_ONE_MESSAGE as error:
        with db.writing():
            _note_failure(db, mail, error, is_final=not _is_temporary(error))
    else:
        with db.writing():
            db.execute(delete(Mail).where(Mail.id == mail.id))


def _with_ascii_domain(address: str) -> str:
    mailbox, _, domain = address.rpartition("@")
    if domain.isascii():
        return address
    return f"{mailbox}@{idna.encode(domain, uts46=True).decode()}"


def _message(settings: Settings, mail: Mail, recipient: str) -> EmailMessage:
    # smtplib does not announce an 8-bit body, which a strict relay would then refuse.
    message = EmailMessage(policy.default.clone(cte_type="7bit"))
    message["From"] = settings.sender
    message["To"] = recipient
    # The header parser would decode an encoded word, line breaks included.
    message["Subject"] = mail.subject.replace("=?", "= ?")
    message["Date"] = format_datetime(mail.queued_at)
    message["Message-ID"] = make_msgid(domain=settings.public_host)
    message.set_content(mail.body)
    return message


def _server_reply(error: Exception) -> tuple[int, str] | None:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        ((code, text),) = error.recipients.values()
    elif isinstance(error, smtplib.SMTPResponseException):
        code, text = error.smtp_code, error.smtp_error  # type: ignore[assignment]
    else:
        return None
    return code, text.decode(errors="replace") if isinstance(text, bytes) else text


def _is_temporary(error: Exception) -> bool:
    """RFC 5321, 4.2.1: a reply from 500 up will be the same next time."""
    reply = _server_reply(error)
    return reply is not None and reply[0] < 500


def _note_failure(db: Db, mail: Mail, error: Exception, is_final: bool = False) -> None:
    tries, reply = mail.tries + 1, _server_reply(error)
    reason = f"{reply[0]} {reply[1]}" if reply else str(error)
    pause = timedelta(minutes=2 ** min(mail.tries, 8))
    next_try = None if is_final or tries >= _MOST_TRIES else db.now + pause
    failed = update(Mail).where(Mail.id == mail.id)
    db.execute(failed.values(tries=tries, next_try_at=next_try, error=one_line(reason)[:300]))
