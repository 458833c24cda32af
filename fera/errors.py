"""What goes wrong between a participant and a portal."""


class PortalError(Exception):
    """The portal cannot be reached or declines a call. The message says what to do.

    Faulty predictions raise `scorer.Refused` instead, as they do offline.

    Attributes:
        status: The HTTP status, if the portal answered.
    """

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
