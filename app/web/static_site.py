"""Copies a challenge's public pages and results into files that work without a server.

It fetches them as a visitor who is not logged in, so it can hold nothing that a visitor cannot see.
"""

import asyncio
import html
import re
from collections import deque
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import httpx2

from app.core.errors import Conflict
from app.core.site import Site
from app.core.text import slug_of
from app.models.challenges import Challenge
from app.web.application import routed_app

# The pages below a challenge's address that still mean something once the server is off.
_LASTING = re.compile(
    r"(/format|/eula|/posts/\d+|/all-tracks|(/tracks/[^/]+)?/(leaderboard|exports/.+))?"
)
_DEFAULTS = {("partition", "overall"), ("page", "1")}
# Users' text cannot forge a tag, since a page escapes its angle brackets.
_TAG = re.compile(r'<(?:a|img|link|script)\b(?:"[^"]*"|[^">])*>')
_ATTRIBUTE = re.compile(r' ([\w-]+)="([^"]*)"')


def static_files(site: Site, challenge: Challenge) -> dict[str, bytes]:
    """Gives each file's content by its name. The front page is `index.html`."""
    if not challenge.is_published:
        raise Conflict("This challenge is not published, so it has no public pages.")
    copy = _Copy(site, f"/c/{challenge.slug}")
    asyncio.run(copy.fetch_all())
    return copy.files()


class _Copy:
    def __init__(self, site: Site, home: str) -> None:
        self._site, self._home = site, home
        self._replies: dict[str, httpx2.Response] = {}
        self._names: dict[str, str] = {}

    async def fetch_all(self) -> None:
        transport = httpx2.ASGITransport(routed_app(self._site, is_static_copy=True))
        waiting, seen = deque([self._home]), {self._home}
        async with httpx2.AsyncClient(transport=transport, base_url="http://portal") as visitor:
            while waiting:
                address = waiting.popleft()
                reply = await visitor.get(address, follow_redirects=True)
                if reply.is_server_error:
                    raise Conflict(f"The page {address} could not be made. Try again.")
                if reply.is_success:
                    self._replies[address] = reply
                    self._names[address] = self._unused_name(address, reply)
                    found = [each for each in self._links_in(reply) if each not in seen]
                    waiting += found
                    seen.update(found)

    def files(self) -> dict[str, bytes]:
        return {
            self._names[address]: self._relinked(reply) if _is_page(reply) else reply.content
            for address, reply in self._replies.items()
        }

    def _links_in(self, reply: httpx2.Response) -> list[str]:
        tags = _TAG.findall(reply.text) if _is_page(reply) else []
        attributes = [pair for tag in tags for pair in _ATTRIBUTE.findall(tag)]
        links = [html.unescape(value) for name, value in attributes if name in ("href", "src")]
        addresses = [self._address(reply, link) for link in links if _is_local(link)]
        return [each for each in dict.fromkeys(addresses) if self._is_wanted(each)]

    def _address(self, page: httpx2.Response, link: str) -> str:
        """Spells a link's target in one way, so that no page is kept twice."""
        target = urlsplit(urljoin(page.url.raw_path.decode(), link))
        path = self._home if target.path == "/" else target.path
        query = [pair for pair in parse_qsl(target.query) if pair not in _DEFAULTS]
        return f"{path}?{urlencode(sorted(query, reverse=True))}".removesuffix("?")

    def _is_wanted(self, address: str) -> bool:
        path, query = urlsplit(address).path, dict(parse_qsl(urlsplit(address).query))
        # Every page of a long leaderboard, sorted by every class, would be thousands of files.
        if "by" in query and "page" in query:
            return False
        is_own = path.startswith(self._home) and _LASTING.fullmatch(path.removeprefix(self._home))
        return bool(is_own) or path.startswith("/static/")

    def _unused_name(self, address: str, reply: httpx2.Response) -> str:
        """Makes a name that every file system takes, such as `emotion-leaderboard-open.csv`."""
        target = urlsplit(address)
        if target.path.startswith("/static/"):
            return target.path.removeprefix("/static/")
        path, _, ending = target.path.removeprefix(self._home).partition(".")
        parts = [part for part in path.split("/") if part not in ("tracks", "exports")]
        parts += [value for _, value in parse_qsl(target.query)]
        stem = slug_of(" ".join(parts), 120)
        ending = "html" if _is_page(reply) else ending
        name, taken, number = f"{stem or 'index'}.{ending}", set(self._names.values()), 1
        while name in taken:
            number += 1
            name = f"{stem}_{number}.{ending}"
        return name

    def _relinked(self, page: httpx2.Response) -> bytes:
        """Points each link at its file. One that has no file becomes plain text."""

        def attribute(found: re.Match[str]) -> str:
            link = html.unescape(found[2])
            if found[1] not in ("href", "src") or not _is_local(link):
                return found[0]
            if not (name := self._names.get(self._address(page, link))):
                return ""
            fragment = urlsplit(link).fragment
            target = f"{name}#{fragment}" if fragment else name
            return f' {found[1]}="{html.escape(target)}"'

        return _TAG.sub(lambda tag: _ATTRIBUTE.sub(attribute, tag[0]), page.text).encode()


def _is_page(reply: httpx2.Response) -> bool:
    return reply.headers["content-type"].startswith("text/html")


def _is_local(link: str) -> bool:
    return not re.match(r"#|//|[a-zA-Z][\w+.-]*:", link)
