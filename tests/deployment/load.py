"""Participants who keep uploading, and remember what the server acknowledged."""

import hashlib
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2

import scorer
from tests.deployment.remote import at
from tests.harness.data import enlarged, true_emotions, zipped
from tests.harness.servers import wait_for

ATTEMPTS = 1000
_EMOTIONS = scorer.preset("emotion").classes


def distinct_predictions():
    videos, chance = list(true_emotions()), random.Random(24)
    while True:
        yield zipped({video: chance.choice(_EMOTIONS) for video in videos})


class Uploader:
    """Sends a file again until it has a receipt, as the API tells clients to."""

    def __init__(self, person, is_large):
        self.person, self.files = person, distinct_predictions()
        if is_large:
            self.files = map(enlarged, self.files)
        self.waiting = next(self.files)
        self.receipts, self.failures = [], []

    def send(self):
        try:
            reply = self.person.submit(self.waiting)
        except httpx2.TransportError as error:
            self.failures.append(type(error).__name__)
            return False
        if reply.status_code == 503:
            self.failures.append("503")
            return False
        assert reply.status_code in (200, 201), reply.text
        # An earlier receipt can only be the answer to a retry.
        assert reply.status_code == 201 or self.failures
        assert reply.json()["sha256"] == hashlib.sha256(self.waiting).hexdigest()
        self.receipts.append(reply.json())
        self.waiting = next(self.files)
        return True

    def assert_nothing_lost(self):
        """Settles the file in doubt. Then the record must be the receipts, no more and no less."""
        wait_for(self.send, "a receipt")
        kept, count = self.person.submissions(), len(self.receipts)
        assert list(map(essence, kept)) == list(map(essence, self.receipts))
        assert [receipt["attempt"] for receipt in kept] == list(range(1, count + 1))
        assert self.person.attempts_left() == ATTEMPTS - count


def essence(receipt):
    return receipt["id"], receipt["attempt"], receipt["sha256"], receipt["result"]["score"]


class Load:
    def __init__(self, portal, url, people=4):
        # The last one's files go to the store, and the others' into the database.
        self.uploaders = [
            Uploader(at(url, portal.person(f"p{n}")), n == people - 1) for n in range(people)
        ]
        self._threads = []

    @property
    def acknowledged(self):
        return sum(len(uploader.receipts) for uploader in self.uploaders)

    @property
    def failures(self):
        return list(itertools.chain(*(uploader.failures for uploader in self.uploaders)))

    @contextmanager
    def running(self):
        stop = threading.Event()

        def keep_sending(uploader):
            while not stop.is_set() and len(uploader.receipts) < ATTEMPTS - 10:
                if not uploader.send():
                    stop.wait(0.1)

        with ThreadPoolExecutor(len(self.uploaders)) as pool:
            self._threads = [pool.submit(keep_sending, each) for each in self.uploaders]
            try:
                yield
            finally:
                stop.set()
        self._raise_faults()

    def wait_for_receipts(self, more):
        self._wait(lambda: self.acknowledged, more, "receipts")

    def wait_for_failures(self, more):
        self._wait(lambda: self.failures.count("503"), more, "replies with status 503")

    def assert_nothing_lost(self):
        for uploader in self.uploaders:
            uploader.assert_nothing_lost()

    def _wait(self, count, more, what):
        wanted = count() + more
        wait_for(lambda: self._raise_faults() or count() >= wanted, what)

    def _raise_faults(self):
        for thread in self._threads:
            if thread.done():
                thread.result()
