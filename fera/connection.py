"""Calls a portal's REST API, with one policy for trying again."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2

from fera.errors import PortalError
from fera.login import Login

RETRY_PAUSES = (0.5, 2.0, 5.0)
LONGEST_PAUSE = 120
_PASSING_STATUSES = (429, 502, 503, 504)

T = TypeVar("T")
log = logging.getLogger("fera")


class _TemporaryFailure(PortalError):
    """A failure that may be over after a pause."""

    def __init__(self, message: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(message, status)
        self.retry_after = retry_after


class Connection:
    """Every call is safe to repeat, since the portal scores the same predictions once."""

    def __init__(self, login: Login, *, retries: bool = True) -> None:
        if not (login.token.isascii() and login.token.isprintable()):
            raise PortalError("That is not a token. Make one on the portal's account page.")
        self.url, self.has_token, self._retries = login.url, bool(login.token), retries
        headers = {"Authorization": f"Bearer {login.token}"} if login.token else {}
        try:
            self._http = httpx2.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=120)
        except httpx2.InvalidURL as error:
            raise PortalError(f"{self.url} is not an address: {error}.") from None
        except ValueError:
            # The cause is left out, since a proxy's address may hold a password.
            raise PortalError(
                "Correct the proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY. Its address must "
                "start with http://, https://, socks5:// or socks5h://."
            ) from None
        except OSError as error:
            raise PortalError(
                f"Correct or unset SSL_CERT_FILE. Its certificates cannot be read: {error}."
            ) from None

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, **options: Any) -> Any:
        """Returns the JSON of the reply."""

        def once() -> Any:
            with self.stream(method, path, **options) as response:
                return self._json_of(response)

        return self.retrying(once)

    def retrying(self, action: Callable[[], T], progress: Callable[[], int] = lambda: 0) -> T:
        """Repeats `action` after a temporary failure, waiting at least as long as the portal asks.

        The tries are counted afresh whenever `progress` has grown, as in a long download.
        """
        failures, reached = 0, progress()
        while True:
            try:
                return action()
            except _TemporaryFailure as failure:
                if progress() > reached:
                    failures, reached = 0, progress()
                is_last = not self._retries or failures == len(RETRY_PAUSES)
                if is_last or failure.retry_after > LONGEST_PAUSE:
                    raise PortalError(str(failure), failure.status) from None
                pause = max(RETRY_PAUSES[failures], failure.retry_after)
            failures += 1
            log.warning("The portal is unavailable. Trying again in %.3g s.", pause)
            time.sleep(pause)

    @contextmanager
    def stream(self, method: str, path: str, **options: Any) -> Iterator[httpx2.Response]:
        """Makes one request and yields its reply, unless that is an error."""
        try:
            with self._http.stream(method, path, **options) as response:
                if not response.is_success:
                    raise self._error_of(response)
                yield response
        except httpx2.RequestError as error:
            if "WRONG_VERSION_NUMBER" in str(error):
                message = f"{self.url} has no TLS. Does its address start with http://?"
                raise PortalError(message) from None
            message = f"{self.url} does not answer ({error}). Running this again is safe."
            raise _TemporaryFailure(message) from None

    def _error_of(self, response: httpx2.Response) -> Exception:
        status = response.status_code
        if status in _PASSING_STATUSES:
            wait = _seconds_until(response.headers.get("retry-after", ""))
            when = f"in {wait:.0f} s" if wait else "later"
            message = f"{self.url} is busy or down ({status}). Try again {when}; that is safe."
            return _TemporaryFailure(message, status, wait)
        if response.has_redirect_location:
            message = f"{self.url} redirects to {response.headers['location']}. Use that address."
            return PortalError(message, status)
        document = self._json_of(response)
        problems = document.get("problems") or []
        if wrong_fields := [each["message"] for each in problems if each["code"] == "bad_request"]:
            return PortalError(" ".join(wrong_fields), status)
        if problems:
            import scorer

            return scorer.Refused(
                scorer.Problem(
                    each["code"],
                    each["video"],
                    each["message"],
                    tuple(each.get("videos", ())),
                    each.get("line"),
                )
                for each in problems
            )
        return PortalError(str(document.get("detail", f"{self.url} answered {status}.")), status)

    def _json_of(self, response: httpx2.Response) -> dict[str, Any]:
        response.read()
        try:
            document = response.json()
        except ValueError:
            document = None
        if not isinstance(document, dict):
            status = response.status_code
            raise PortalError(f"{self.url} answered {status}, not as a FERA portal.", status)
        return document


def path_of(*parts: str) -> str:
    """Joins names into an API path."""
    return "".join(f"/{quote(part, safe='')}" for part in parts)


def _seconds_until(retry_after: str) -> float:
    """Reads a Retry-After header, which holds a number of seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) if date else 0
