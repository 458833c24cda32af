"""Who is asking."""

from dataclasses import dataclass

from app.core.errors import Forbidden, NeedsConfirmation, NotSignedIn


@dataclass(frozen=True)
class Actor:
    """An administrator runs the site and every challenge; an organiser runs some challenges."""

    id: int | None = None
    name: str = ""
    email: str = ""
    is_admin: bool = False
    # The ids of the challenges that the actor was made an organiser of.
    organised: frozenset[int] = frozenset()
    # Neither role has any power until an authenticator is set up.
    needs_authenticator: bool = False
    # The id of the challenge that an organiser is looking at as a participant.
    previewed: int | None = None
    # The keys of the consequences that the actor has agreed to in this request.
    confirmed: frozenset[str] = frozenset()
    confirms_all: bool = False

    @property
    def user_id(self) -> int:
        if self.id is None:
            raise NotSignedIn("Log in, or send a valid API token.")
        return self.id

    @property
    def organises_any(self) -> bool:
        return self.is_admin or bool(self.organised)

    def organises(self, challenge_id: int) -> bool:
        has_role = self.is_admin or challenge_id in self.organised
        return has_role and not self.previews(challenge_id)

    def previews(self, challenge_id: int) -> bool:
        return challenge_id == self.previewed

    def require_admin(self) -> None:
        if not self.is_admin:
            raise Forbidden("Only the site's administrators can do this.")

    def require_organiser(self, challenge_id: int) -> None:
        if not self.organises(challenge_id):
            raise Forbidden("Only this challenge's organisers can do this.")

    def require_confirmed(self, consequence: str, flag: str = "--yes") -> None:
        """Stops an act that cannot be undone until the actor has agreed to this very text."""
        question = NeedsConfirmation(consequence, flag)
        if not self.confirms_all and question.key not in self.confirmed:
            raise question


ANONYMOUS = Actor()
COMMAND_LINE = Actor(name="command line", is_admin=True)
