"""Who is asking."""

from dataclasses import dataclass

from app.core.errors import Forbidden, NotSignedIn


@dataclass(frozen=True)
class Actor:
    id: int | None = None
    name: str = ""
    email: str = ""
    is_organiser: bool = False
    # An organiser has no powers until an authenticator is set up, or while previewing.
    needs_authenticator: bool = False
    is_previewing: bool = False

    @property
    def user_id(self) -> int:
        if self.id is None:
            raise NotSignedIn("Log in, or send a valid API token.")
        return self.id

    def require_organiser(self) -> None:
        if not self.is_organiser:
            raise Forbidden("Only organisers can do this.")


ANONYMOUS = Actor()
COMMAND_LINE = Actor(name="command line", is_organiser=True)
