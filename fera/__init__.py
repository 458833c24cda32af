"""Take part in a challenge from Python: download, check, submit and see the ranking.

Start with `connect`, which returns a `Portal`.

>>> import fera
>>> portal = fera.connect()
>>> portal.submit("emotion", "emotion.zip", method="ViT").attempts_left
1
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fera.downloading import Download
    from fera.errors import PortalError
    from fera.leaderboard import Entry, Leaderboard
    from fera.portal import Portal, connect
    from fera.receipts import Check, Receipt
    from fera.status import Extra, Offer, Round, Status

__all__ = [
    "Check",
    "Download",
    "Entry",
    "Extra",
    "Leaderboard",
    "Offer",
    "Portal",
    "PortalError",
    "Receipt",
    "Round",
    "Status",
    "connect",
]

if not TYPE_CHECKING:
    # Every `fera` command starts in this package, and most need no HTTP client.
    def __getattr__(name):
        if name in __all__:
            for module in ("errors", "receipts", "status", "leaderboard", "downloading", "portal"):
                if found := getattr(import_module(f"fera.{module}"), name, None):
                    return found
        raise AttributeError(f"module 'fera' has no attribute {name!r}")

    def __dir__():
        return __all__
