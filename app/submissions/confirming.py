"""Binds a confirmation to the consequences that its page showed."""

from app.core.actor import Actor
from app.core.errors import NeedsConfirmation


def key_of(consequences: str) -> str:
    """Gives what a form sends as `shown`."""
    return NeedsConfirmation(consequences).key


def require_as_shown(actor: Actor, consequences: str, shown: str) -> bool:
    """Asks again if the consequences are no longer those shown, and tells whether it had to.

    A call to the API has no page, and so sends nothing as `shown`.
    """
    if shown in ("", key_of(consequences)):
        return False
    actor.require_confirmed(f"This has changed since you opened the page. {consequences}")
    return True
