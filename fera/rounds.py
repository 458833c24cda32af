"""The API calls of one track in one phase."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from fera.connection import Connection, path_of
from fera.errors import PortalError
from fera.status import Round

if TYPE_CHECKING:
    import scorer


@dataclass(frozen=True)
class RoundApi:
    connection: Connection
    challenge: str
    round: Round

    def path(self, *call: str, phase: str | None = None) -> str:
        path = path_of("challenges", self.challenge, "tracks", self.round.track, *call)
        # Naming the phase keeps a slow or repeated request from landing in the next one.
        return f"{path}?{urlencode({'phase': phase or self.round.phase})}"

    def call(self, method: str, call: str, phase: str | None = None, **options: Any) -> Any:
        return self.connection.call(method, self.path(call, phase=phase), **options)

    def manifest(self) -> "scorer.Manifest":
        import scorer

        try:
            return scorer.Manifest.from_dict(self.call("GET", "manifest"))
        except ValueError as error:
            message = f"The track's rules cannot be read: {error} Try a newer fera-portal."
            raise PortalError(message) from error
