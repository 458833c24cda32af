"""An installation with a clock that tests can set, and the people who use it."""

import hashlib
import html
import re
import secrets
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

import httpx2
import pyotp
import structlog
from sqlalchemy import select

from app.accounts import credentials
from app.accounts.registration import NewAccount, add_account
from app.accounts.tokens import create_token
from app.challenges.lookup import get_challenge, list_challenges
from app.core.actor import COMMAND_LINE
from app.core.settings import Settings
from app.core.site import Site
from app.eula.paper import approve_on_paper
from app.importing.datasets import import_dataset
from app.models.accounts import Organiser, User
from app.models.mail import Mail
from app.web.application import create_app
from tests.harness.data import write_dataset
from tests.harness.in_process import InProcess, invoke

# Request lines would get mixed into the output of commands and benchmarks in this process.
structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))

_QUESTION = re.compile(r'name="_confirmed" value="(\w+)">\s*<button class="danger">')
PASSWORD = "purple tractor sings"
TOTP_SECRET = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"
START = datetime(2030, 3, 1, tzinfo=UTC)
OPENS, RELEASE, CLOSES, BENCHMARK = (START + timedelta(hours=hours) for hours in (1, 2, 3, 4))
TWO_PHASES = f"""
[[phases]]
slug = "challenge"
name = "Challenge"
opens_at = {OPENS.isoformat()}
test_release_at = {RELEASE.isoformat()}
closes_at = {CLOSES.isoformat()}

[[phases]]
slug = "benchmark"
name = "Benchmark"
opens_at = {BENCHMARK.isoformat()}
"""


class Portal:
    """With `now` set to None, the clock is the real one."""

    def __init__(self, folder, database_url=None, now=START, **settings):
        self.folder, self.now, self.toml = folder, now, None
        self.settings = Settings(data_dir=folder / "data", database_url=database_url, **settings)
        self.restart()

    def restart(self):
        self.site = Site(self.settings, lambda: self.now or datetime.now(UTC))
        self.app = create_app(self.site)

    def close(self):
        self.site.engine.dispose()

    @property
    def environment(self):
        """What another process needs to work on this installation."""
        url = self.settings.database_url
        return {
            "FERA_DATA_DIR": str(self.settings.data_dir),
            "FERA_DATABASE_URL": url.get_secret_value() if url else "",
        }

    def command(self, *arguments, stdin=None):
        """Runs `fera admin ...` in this process, without a terminal and by the real clock."""
        return invoke("admin", *arguments, environment=self.environment, stdin=stdin)

    @cached_property
    def dataset(self):
        """The folder that was imported last. A copied portal writes it only when asked."""
        return write_dataset(self.folder / "dataset", self.toml)

    def load(self, toml=None, folder=None):
        self.dataset = folder or write_dataset(self.folder / "dataset", toml)
        with self.site.session() as db:
            import_dataset(db, replace(COMMAND_LINE, confirms_all=True), self.dataset)
        return self

    def guest(self):
        return Person(self)

    def person(self, handle, approved=True, organiser=False, name=""):
        """Logged in, with a token, and approved for every challenge so far."""
        person = Person(self, f"{handle}@example.org")
        account = NewAccount(
            email=person.email, password=PASSWORD, name=name or handle, is_admin=organiser
        )
        with self.site.session() as db:
            person.id = add_account(db, COMMAND_LINE, account)
            person.token = create_token(db, COMMAND_LINE, person.id, "test")
            for challenge in list_challenges(db, COMMAND_LINE) if approved else ():
                approve_on_paper(db, COMMAND_LINE, challenge, person.id)
            with db.writing():
                user = db.find(User, person.id)
                user.totp_secret = TOTP_SECRET if organiser else None
                session = credentials.start_session(db, user)
        prefix = "__Host-" if self.settings.uses_tls else ""
        person.http.cookies.set(f"{prefix}fera_session", session, "127.0.0.1")
        return person

    def organiser(self, handle="organiser"):
        """An administrator, who organises every challenge."""
        return self.person(handle, approved=False, organiser=True)

    def organiser_of(self, slug, handle):
        """The organiser of one challenge, who is no administrator."""
        person = self.person(handle, approved=False)
        with self.site.session() as db, db.writing():
            db.find(User, person.id).totp_secret = TOTP_SECRET
            challenge = get_challenge(db, COMMAND_LINE, slug)
            db.add(Organiser(user_id=person.id, challenge_id=challenge.id))
        return person

    def code(self, secret=TOTP_SECRET):
        return pyotp.TOTP(secret).at(self.site.clock())

    def mails(self, recipient):
        with self.site.session() as db:
            return db.scalars(select(Mail).filter_by(recipient=recipient).order_by(Mail.id)).all()

    def mailed_path(self, recipient):
        body = self.mails(recipient)[-1].body
        return re.search(rf"{re.escape(self.settings.public_url)}(/\S*)", body)[1]


class Person:
    """Uses the pages as a browser without JavaScript would, and the API with a token."""

    def __init__(self, portal, email="", address="192.0.2.1"):
        self.email, self.id, self.token = email, None, ""
        base = "https://127.0.0.1" if portal.settings.uses_tls else "http://127.0.0.1"

        async def current_app(scope, receive, send):
            await portal.app(scope, receive, send)

        transport = InProcess(current_app, address)
        self.http = httpx2.Client(base_url=base, transport=transport, follow_redirects=True)

    @property
    def csrf_token(self):
        if not (sessions := [c.value for c in self.http.cookies.jar if "session" in c.name]):
            return re.search(r'name="_csrf" value="(\w+)"', self.get("/login").text)[1]
        return hashlib.sha256(f"csrf {sessions[0]}".encode()).hexdigest()

    def get(self, path, **options):
        return self.http.get(path, **options)

    def text(self, path):
        response = self.get(path)
        assert response.status_code == 200, text_of(response)
        return text_of(response)

    def post(self, action, files=None, page="", follow=True, **fields):
        """Sends a form. With `page`, a refusal shows that page again."""
        data = {"_csrf": self.csrf_token, "_once": secrets.token_hex(16), **fields}
        if page:
            data["_page"] = page
        return self.http.post(action, data=data, files=files, follow_redirects=follow)

    def do(self, action, files=None, **fields):
        """Sends a form that must be accepted, agreeing to whatever it warns of."""
        response = self.post(action, files, **fields)
        while key := _QUESTION.search(response.text):
            if "/jobs/" in response.url.path:
                action, files, fields = response.url.path, None, {}
            fields["_confirmed"] = [*fields.get("_confirmed", ()), key[1]]
            response = self.post(action, files, **fields)
        assert response.status_code == 200, text_of(response)
        return response

    def api(self, method, path, slug="fera2011", headers=(), **options):
        headers = {"Authorization": f"Bearer {self.token}"} | dict(headers)
        address = path if path.startswith("/") else f"/api/v1/challenges/{slug}/{path}"
        return self.http.request(method, address, headers=headers, **options)

    def upload(self, call, content, track="emotion", name="predictions.zip", **options):
        files = {"file": (name, content)}
        return self.api("POST", f"tracks/{track}/{call}", files=files, **options)

    def submit(self, content, track="emotion", **options):
        return self.upload("submissions", content, track, **options)

    def scored(self, content, track="emotion", **options):
        response = self.submit(content, track, **options)
        assert response.status_code == 201, response.text
        return response.json()

    def submissions(self, track="emotion", **options):
        return self.api("GET", f"tracks/{track}/submissions", **options).json()["submissions"]

    def attempts_left(self, track="emotion", **options):
        tracks = self.api("GET", "status", **options).json()["tracks"]
        return next(t["attempts_left"] for t in tracks if t["track"] == track and t["is_current"])

    def board(self, track="emotion", **options):
        response = self.api("GET", f"tracks/{track}/leaderboard", **options)
        assert response.status_code == 200, response.text
        return response.json()

    def ranking(self, track="emotion", **options):
        return [(entry["rank"], entry["name"]) for entry in self.board(track, **options)["entries"]]


def text_of(response):
    """A page's words, without its markup."""
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def without_nonces(page):
    """A page's markup without the values that are random in every rendering."""
    return re.sub(r'(name="_once" value="|refused=)\w+', r"\1", page)
