"""Secret links that go out by mail. An unsent message is dropped when its link expires."""

from datetime import timedelta
from typing import Literal

from app.accounts import credentials
from app.core.errors import Invalid
from app.core.site import Db
from app.core.throttle import Throttle
from app.mail.outbox import queue
from app.models.accounts import Credential, User

Link = Literal["verify", "reset", "address"]

MAILS_PER_ADDRESS = Throttle("account mail by address", limit=5, minutes=60)
# For a reset link that an administrator has to pass on.
BY_HAND = timedelta(days=1)
PATHS: dict[Link, str] = {"verify": "/verify", "reset": "/reset", "address": "/verify/address"}
_MESSAGES: dict[Link, tuple[str, str]] = {
    "verify": ("Confirm your address", "Open this link within three days to confirm your address:"),
    "reset": (
        "Reset your password",
        "Open this link within {time} to choose a new password, or ignore this message:",
    ),
    "address": (
        "Confirm your new address",
        "Open this link within three days to move your account to this address, "
        "or ignore this message:",
    ),
}


def send(db: Db, user: User, purpose: Link, recipient: str) -> None:
    """Issues a link and queues its message. The link's label is the address that it went to."""
    goes_by_hand = purpose == "reset" and not db.site.settings.smtp_url
    lifetime = BY_HAND if goes_by_hand else None
    secret = credentials.issue(db, user, purpose, recipient, lifetime=lifetime)
    credential, _ = require_live(db, purpose, secret)
    subject, text = _MESSAGES[purpose]
    body = text.format(time="a day" if goes_by_hand else "an hour")
    queue(db, recipient, subject, body, f"{PATHS[purpose]}/{secret}").credential_id = credential.id


def is_live(db: Db, purpose: Link, secret: str) -> bool:
    return credentials.look_up(db, purpose, secret) is not None


def require_live(db: Db, purpose: Link, secret: str) -> tuple[Credential, User]:
    if not (found := credentials.look_up(db, purpose, secret)):
        raise Invalid("This link has been used or has expired. Ask for a new one.")
    return found
