"""An installation of the real size with as many entrants as a benchmark asks for."""

import io
import os
import re
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2
import numpy as np
from sqlalchemy import select

import scorer
from app.accounts import credentials
from app.challenges.rounds import get_round
from app.core.actor import COMMAND_LINE
from app.demo.data import guesses, write_dataset
from app.eula.paper import approve_on_paper
from app.models.accounts import User, digest_of
from app.submissions.details import Details
from app.submissions.submitting import submit
from tests.harness.data import zipped
from tests.harness.databases import fresh_database
from tests.harness.portal import Portal
from tests.harness.servers import ServerProcess
from tests.support import FERA

API = "/api/v1/challenges/fera2011/tracks/au"
PAGE = "/c/fera2011/tracks/au/leaderboard"
DATABASES = ["sqlite", "postgres"] if os.environ.get("TEST_POSTGRES_URL") else ["sqlite"]


class Population:
    def __init__(self, folder, database_url, stretch):
        self.rng, self.people = np.random.default_rng(7), 0
        self.hidden = write_dataset(folder / "dataset", self.rng, stretch)
        self.portal = Portal(folder, database_url, now=None).load(folder=folder / "dataset")

    def close(self):
        self.portal.close()

    def predictions(self):
        """A zip that nobody has sent yet."""
        return zipped(guesses(self.hidden["au"], self.rng.uniform(0.1, 0.7), self.rng))

    def add_people(self, count, entries=0):
        """Returns their tokens. They have no password, since hashing one takes longest."""
        tokens = []
        with self.portal.site.session() as db, db.writing():
            round_ = get_round(db, COMMAND_LINE, "fera2011", "au", None)
            for _ in range(count):
                self.people += 1
                email = f"entrant{self.people}@example.org"
                user = User(email=email, email_digest=digest_of(email), password_hash="")
                user.name, user.institution = f"Entrant {self.people}", "A university"
                user.created_at = user.verified_at = db.now
                approve_on_paper(db, COMMAND_LINE, round_.challenge, db.insert(user).id)
                tokens.append(credentials.issue(db, user, "api"))
                db.flush()
                for _ in range(entries):
                    files = [scorer.Upload("au.zip", io.BytesIO(self.predictions()))]
                    submit(db, user.as_actor, round_, files, Details(method="A method"), db.now)
        return tokens

    def sessions(self, count):
        """Logs the first `count` people in, and returns their sessions' secrets."""
        with self.portal.site.session() as db, db.writing():
            users = db.scalars(select(User).order_by(User.id).limit(count)).all()
            return [credentials.start_session(db, user) for user in users]

    def server(self, change=""):
        """`change` is Python that runs before it serves, to measure it without some part."""
        links = {"FERA_PUBLIC_URL": self.portal.settings.public_url}
        changed = (sys.executable, "-c", f"{change}\nfrom app.cli.main import cli\ncli()")
        command = (*changed, "serve") if change else (FERA, "serve")
        log = self.portal.folder / "server.log"
        return ServerProcess(log, self.portal.environment | links, command)


@contextmanager
def population(database="sqlite", stretch=1):
    with (
        tempfile.TemporaryDirectory() as folder,
        fresh_database(database) as url,
        closing(Population(Path(folder), url, stretch)) as people,
    ):
        yield people


def connection(server, person=None):
    """An HTTP client for the server, with a person's token and session if one is given."""
    headers = {"Authorization": f"Bearer {person.token}"} if person and person.token else {}
    cookies = dict(person.http.cookies) if person else {}
    return httpx2.Client(
        base_url=server.url, headers=headers, cookies=cookies, timeout=600, trust_env=False
    )


def upload(http, token, content):
    headers = {"Authorization": f"Bearer {token}"}
    return http.post(f"{API}/submissions", files={"file": ("au.zip", content)}, headers=headers)


def send_form(http, person, action, files=None, **fields):
    response = http.post(action, data={"_csrf": person.csrf_token, **fields}, files=files)
    assert response.status_code == 303, response.text
    return response


def run_job(http, person, action, files=None):
    """Sends a form that starts a job, agrees to it, and returns where its end leads."""
    address = send_form(http, person, action, files).headers["location"]
    while "/jobs/" in address:
        page = http.get(address)
        if page.is_redirect:
            address = page.headers["location"]
        elif "data-progress" in page.text:
            time.sleep(0.05)
        else:
            question = re.search(r'name="_confirmed" value="(\w+)"', page.text)
            assert question, page.text
            address = send_form(http, person, address, _confirmed=question[1]).headers["location"]
    return address
