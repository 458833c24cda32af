"""Finds the portal and token to use: from arguments, the environment or `fera login`."""

import json
import os
import re
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

from fera.errors import PortalError


@dataclass(frozen=True)
class Login:
    url: str
    token: str = field(default="", repr=False)
    challenge: str = ""

    def save(self) -> None:
        """Keeps the login in a file that only its owner can read."""
        path = login_file()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(json.dumps(asdict(self)), "utf-8")


def find_login(url: str | None = None, token: str | None = None, challenge: str = "") -> Login:
    """Fills in what is not given. A token that is known for one portal never goes to another."""
    saved = _saved_login()
    named_url = os.environ.get("FERA_URL", "")
    if not (url := url or named_url or saved.url):
        raise PortalError("Run `fera login URL` first, or set FERA_URL and FERA_TOKEN.")
    url = root_of(url)
    if token is None and (not named_url or _is_at(named_url, url)):
        token = os.environ.get("FERA_TOKEN", "").strip() or None
    if _is_at(saved.url, url):
        challenge = challenge or saved.challenge
        if token is None:
            token = saved.token
    return Login(url, (token or "").strip(), challenge)


def root_of(url: str) -> str:
    """Returns a portal's address from that of any of its pages."""
    if not (root := re.match(r"https?://[^/?#\s]+", url.strip(), re.IGNORECASE)):
        raise PortalError("Give the portal's full address, starting with https:// or http://.")
    return root[0]


def login_file() -> Path:
    """Returns the place of the saved login, in the system's folder for settings."""
    if os.name == "nt":
        folder = os.environ.get("APPDATA", "~")
    elif sys.platform == "darwin":
        folder = "~/Library/Application Support"
    else:
        folder = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    return Path(folder, "fera", "login.json").expanduser()


def _saved_login() -> Login:
    try:
        return Login(**json.loads(login_file().read_text("utf-8")))
    except (OSError, RuntimeError, ValueError, TypeError):
        return Login("")


def _is_at(page: str, root: str) -> bool:
    return f"{page.strip()}/".lower().startswith(f"{root}/".lower())
