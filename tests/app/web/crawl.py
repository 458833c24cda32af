"""Finds every form by following links, for the tests that try them all."""

import copy
import html
import re
import shutil
import sqlite3
from collections import defaultdict
from contextlib import closing
from urllib.parse import urljoin

from app.web.http.response_cache import ResponseCache
from tests.app.web.busy_portal import set_up
from tests.harness.forms import forms_on

PAGES_PER_ROUTE = 12
# They change with every request.
BOOKKEEPING = ("revision", "form_records", "sqlite_sequence")


class Crawl:
    """The forms that people can reach, and a way back to the state in which they were drawn."""

    def __init__(self, portal):
        self.portal, self.forms = portal, defaultdict(list)
        self.people = set_up(portal)
        for person, pages in self.people.items():
            self._follow_links(person, pages)
        self._cookies = {
            person: copy.deepcopy(list(person.http.cookies.jar)) for person in self.people
        }
        self._files = shutil.copytree(portal.site.store.folder, portal.folder / "files")
        self._uploads = shutil.copytree(portal.site.scratch, portal.folder / "scratch")
        self._database = sqlite3.connect(":memory:")
        with self._connect() as live:
            live.backup(self._database)

    def route_of(self, method, address):
        path = address.partition("?")[0]
        routes = [route for route in self.portal.app.routes if method in route.methods]
        return next((route.path for route in routes if route.path_regex.match(path)), None)

    def reset(self):
        with self._connect() as live:
            self._database.backup(live)
        shutil.copytree(self._files, self.portal.site.store.folder, dirs_exist_ok=True)
        shutil.copytree(self._uploads, self.portal.site.scratch, dirs_exist_ok=True)
        self._forget_caches()
        for person in self.people:
            self.reset_cookies(person)

    def reset_cookies(self, person):
        person.http.cookies.clear()
        for cookie in self._cookies[person]:
            person.http.cookies.jar.set_cookie(copy.copy(cookie))

    def rows(self):
        with self._connect() as live:
            tables = live.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            names = [name for (name,) in tables if name not in BOOKKEEPING]
            return {name: live.execute(f"SELECT * FROM {name}").fetchall() for name in names}

    def change(self, statement):
        with self._connect() as live, live:
            assert live.execute(statement).rowcount

    def _forget_caches(self):
        """They belong to a site, and would take the revision's going back for no change."""
        old = self.portal.site
        self.portal.site = self.portal.app.state.site = copy.copy(old)
        self.portal.app.state.response_cache = ResponseCache(self.portal.site)

    def _connect(self):
        return closing(sqlite3.connect(self.portal.settings.data_dir / "fera.sqlite"))

    def _follow_links(self, person, pages):
        waiting, seen, visits = list(pages), set(pages), defaultdict(int)
        while waiting:
            address = waiting.pop(0)
            route = self.route_of("GET", address)
            visits[route] += 1
            page = person.get(address) if visits[route] <= PAGES_PER_ROUTE else None
            if not page or "text/html" not in page.headers["content-type"]:
                continue
            assert page.status_code < 500, address
            for form in forms_on(person, page):
                self.forms[self.route_of("POST", form.action)].append((form, page))
            found = re.findall(r'<a [^>]*href="([/?][^"#]*)', page.text)
            links = [urljoin(page.url.path, html.unescape(link)) for link in found]
            new = [link for link in dict.fromkeys(links) if link not in seen and "by=" not in link]
            waiting += new
            seen.update(new)
