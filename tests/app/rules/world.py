"""A small challenge that random histories run on, through the real use cases."""

import copy
import io
import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress
from datetime import timedelta

import scorer
from app.accounts.registration import NewAccount, add_account
from app.challenges.lookup import get_challenge
from app.challenges.rounds import get_round
from app.core.actor import Actor
from app.core.errors import PortalError
from app.datasets.media.finding import Media
from app.datasets.splits import LabelledVideos
from app.eula.paper import approve_on_paper
from app.submissions.details import Consent, Details
from app.submissions.submitting import submit
from tests.harness.data import write_tracks
from tests.harness.portal import PASSWORD, START, Portal

SLUG, TRACK = "fera2011", "emotion"
PEOPLE, PHASES = ("ann", "bob", "cy"), ("first", "second")
DAY = timedelta(days=1)
_PHASES = f"""
[[phases]]
slug = "first"
name = "First"
opens_at = {START.isoformat()}
test_release_at = {START.isoformat()}
closes_at = {(START + 1.5 * DAY).isoformat()}

[[phases]]
slug = "second"
name = "Second"
opens_at = {(START + 3 * DAY).isoformat()}
test_set = "again"
"""


class _UndoneError(Exception):
    pass


class World:
    """Two phases on the same labels under two names, three participants and an administrator."""

    def __init__(self, folder):
        data = folder / "dataset"
        self.track = write_tracks(data, {TRACK: TRACK}, _PHASES)[TRACK]
        shutil.copytree(data / TRACK / "test", data / TRACK / "test-again")
        self.portal = Portal(folder).load(folder=data)
        self.ids = {name: self.portal.person(name).id for name in PEOPLE}
        self.admin = Actor(self.portal.organiser().id, is_admin=True, confirms_all=True)
        self._start, self._files = sqlite3.connect(":memory:"), []
        with self._database() as live:
            live.backup(self._start)

    def close(self):
        self._start.close()
        self.portal.close()

    def reset(self):
        """Goes back to the start. A copy of the site has the same connections, and empty caches."""
        with self._database() as live:
            self._start.backup(live)
        self.portal.site, self.portal.now = copy.copy(self.portal.site), START

    def actor(self, name):
        return Actor(self.ids[name], name, f"{name}@example.org")

    @contextmanager
    def session(self):
        with self.portal.site.session() as db:
            yield db, get_challenge(db, self.admin, SLUG)

    def round(self, db, phase):
        return get_round(db, self.admin, SLUG, TRACK, phase)

    def do(self, act, is_kept=True):
        """Calls `act(db, challenge)`, and returns its refusal or else what it returned."""
        with self.session() as (db, challenge):
            try:
                if is_kept:
                    return act(db, challenge)
                with suppress(_UndoneError), db.writing():
                    outcome = act(db, challenge)
                    raise _UndoneError
            except PortalError as refusal:
                return refusal
        return outcome

    def submit(self, name, phase, number, is_kept=True):
        """Sends the predictions of that number, which differ from those of any other."""
        while len(self._files) <= number:
            self._files.append(self.track.predictions(0.2, seed=len(self._files)))
        uploads = [scorer.Upload("p.zip", io.BytesIO(self._files[number]))]
        consent = Consent(accept_suspicions=True, accept_unranked=True)

        def send(db, _):
            round_ = self.round(db, phase)
            return submit(db, self.actor(name), round_, uploads, Details(), db.now, consent).receipt

        return self.do(send, is_kept)

    def register_again(self, db, challenge, name):
        account = NewAccount(email=self.actor(name).email, password=PASSWORD, name=name)
        assert add_account(db, self.admin, account) == self.ids[name]
        approve_on_paper(db, self.admin, challenge, self.ids[name])

    def fixed_labels(self, number):
        """The labels with one of them changed."""
        video = sorted(self.track.labels)[number % len(self.track.labels)]
        word = "joy" if self.track.labels[video] != "joy" else "fear"
        truth = scorer.load_truth(TRACK, self.track.labels | {video: word})
        return LabelledVideos(truth, Media(), None)

    def _database(self):
        return closing(sqlite3.connect(self.portal.settings.data_dir / "fera.sqlite"))
