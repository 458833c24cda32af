"""The ways a use case says no. The message is for the user and names the remedy."""

import hashlib
import math


class PortalError(Exception):
    status = 400


class NotSignedIn(PortalError):
    status = 401


class Forbidden(PortalError):
    status = 403


class NotFound(PortalError):
    status = 404

    def __init__(self, message: str = "There is nothing at this address.") -> None:
        super().__init__(message)


class Conflict(PortalError):
    status = 409


class NeedsConfirmation(Conflict):
    """The message says what would happen. Asking again with `key` confirmed goes ahead."""

    def __init__(self, message: str, flag: str = "--yes") -> None:
        super().__init__(message)
        # The option with which a command agrees in advance.
        self.flag = flag

    @property
    def key(self) -> str:
        return hashlib.sha256(str(self).encode()).hexdigest()[:16]


class TooLarge(PortalError):
    status = 413


class Invalid(PortalError):
    status = 422

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class Throttled(PortalError):
    status = 429

    def __init__(self, seconds: int) -> None:
        wait = f"{seconds} seconds" if seconds < 120 else f"{math.ceil(seconds / 60)} minutes"
        super().__init__(f"Too many tries. Wait {wait} and try again.")
        self.seconds = seconds
