"""A real SMTP server on loopback."""

import asyncio
import email
import email.policy
from contextlib import contextmanager
from urllib.parse import urlsplit

from aiosmtpd.controller import Controller

from app.mail.delivery import deliver_due

_REFUSALS = {"gone": "550 No such mailbox", "full": "452 Mailbox full"}


class Inbox:
    def __init__(self, pause=0):
        self.received, self.pause = [], pause

    async def handle_RCPT(self, server, session, envelope, address, options):
        if refusal := _REFUSALS.get(address.partition("@")[0]):
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.received.append((envelope.rcpt_tos, message))
        await asyncio.sleep(self.pause)
        return "250 OK"


@contextmanager
def smtp_server(portal, pause=0, **options):
    """Listens where the portal's settings point, and yields the list of what arrives."""
    port = urlsplit(portal.settings.smtp_url.get_secret_value()).port
    server = Controller(Inbox(pause), hostname="127.0.0.1", port=port, **options)
    server.start()
    try:
        yield server.handler.received
    finally:
        server.stop()


def deliver(portal):
    with portal.site.session() as db:
        return deliver_due(db)
