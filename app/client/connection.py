"""Remembers the portal and token, and makes calls that are safe to repeat."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import httpx2
import typer

RETRY_PAUSES = (0.5, 2, 5)
_PASSING = (429, 502, 503, 504)


class ClientError(Exception):
    def __init__(self, message: str, problems: list[dict[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.problems = problems


@dataclass(frozen=True)
class Login:
    url: str
    token: str
    challenge: str = ""

    @staticmethod
    def path() -> Path:
        return Path(typer.get_app_dir("fera"), "login.json")

    @classmethod
    def load(cls) -> "Login":
        """FERA_URL and FERA_TOKEN take the place of `fera login` in scripts."""
        token = os.environ.get("FERA_TOKEN", "").strip()
        if url := os.environ.get("FERA_URL"):
            return cls(url, token)
        try:
            saved = cls(**json.loads(cls.path().read_text("utf-8")))
            return replace(saved, token=token or saved.token)
        except (FileNotFoundError, ValueError, TypeError):
            raise ClientError("Run `fera login URL` first.") from None

    def save(self) -> None:
        self.path().parent.mkdir(parents=True, exist_ok=True)
        self.path().touch(mode=0o600)
        self.path().write_text(json.dumps(asdict(self)), "utf-8")


def root_of(url: str) -> str:
    """A portal lies at its host's root, so the address of any of its pages will do."""
    if not (root := re.match(r"https?://[^/?#\s]+", url.strip(), re.IGNORECASE)):
        raise ClientError("Give the portal's full address, starting with https:// or http://.")
    return root[0]


class Portal:
    def __init__(self, login: Login, challenge: str = "", is_patient: bool = True) -> None:
        self._is_patient, self.has_token = is_patient, bool(login.token)
        if not (login.token.isascii() and login.token.isprintable()):
            raise ClientError("That is not a token. Make one on the portal's account page.")
        self.url, self._challenge = root_of(login.url), challenge or login.challenge
        headers = {"Authorization": f"Bearer {login.token}"} if login.token else {}
        self._http = httpx2.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=120)

    @property
    def challenge(self) -> str:
        if not self._challenge:
            slugs = [each["slug"] for each in self.call("GET", "/me")["challenges"]]
            if len(slugs) != 1:
                raise ClientError(f"Give --challenge, one of: {', '.join(slugs) or 'none yet'}.")
            self._challenge = slugs[0]
        return self._challenge

    def track_path(self, track: str, call: str) -> str:
        return f"/challenges/{self.challenge}/tracks/{track}/{call}"

    def status(self) -> Any:
        return self.call("GET", f"/challenges/{self.challenge}/status")

    def call(self, method: str, path: str, **options: Any) -> Any:
        return self.reply(method, path, **options)[1]

    def reply(self, method: str, path: str, **options: Any) -> tuple[int, Any]:
        """The portal scores the same predictions once, so even a submission can be sent again."""
        for pause in (*RETRY_PAUSES, None) if self._is_patient else (None,):
            try:
                response = self._http.request(method, path, **options)
            except httpx2.TransportError as error:
                if pause is None:
                    raise self.unreachable(error) from None
            else:
                if pause is None or response.status_code not in _PASSING:
                    break
            typer.echo(f"The portal is busy or away. Trying again in {pause:g} s.", err=True)
            time.sleep(pause)
        return response.status_code, self._json_of(response)

    @contextmanager
    def stream(self, path: str, **options: Any) -> Iterator[httpx2.Response]:
        with self._http.stream("GET", path, **options) as response:
            if not response.is_success:
                response.read()
                self._json_of(response)
            yield response

    def unreachable(self, error: Exception) -> ClientError:
        if "WRONG_VERSION_NUMBER" in str(error):
            return ClientError(f"{self.url} has no TLS. Does its address start with http://?")
        return ClientError(f"{self.url} does not answer ({error}). Running this again is safe.")

    def _json_of(self, response: httpx2.Response) -> Any:
        if "json" not in response.headers.get("content-type", ""):
            raise ClientError(f"{self.url} answered {response.status_code}, not as a FERA portal.")
        body = response.json()
        if not response.is_success:
            raise ClientError(str(body.get("detail")), body.get("problems"))
        return body
