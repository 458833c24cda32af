"""The API calls of one track in one phase."""

from dataclasses import dataclass
from typing import Any

from fera.connection import Connection, path_of
from fera.status import Round


@dataclass(frozen=True)
class RoundApi:
    connection: Connection
    challenge: str
    round: Round

    def path(self, *call: str) -> str:
        return path_of("challenges", self.challenge, "tracks", self.round.track, *call)

    def call(self, method: str, call: str, phase: str | None = None, **options: Any) -> Any:
        # Naming the phase keeps a slow or repeated request from landing in the next one.
        params = {"phase": phase or self.round.phase}
        return self.connection.call(method, self.path(call), params=params, **options)
