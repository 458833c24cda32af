"""Two servers behave as one: on a shared SQLite folder, and apart on PostgreSQL and S3."""

import itertools
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.deployment.remote import at, faults_of, installed, serve
from tests.deployment.services import using_s3
from tests.harness.data import PDF, emotions
from tests.harness.databases import fresh_database
from tests.harness.portal import PASSWORD

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def pair(request, tmp_path_factory):
    """The installation, and the addresses of its two servers."""
    folder, apart = tmp_path_factory.mktemp("pair"), request.param == "postgres"
    with ExitStack() as stack:
        url, storage_url = stack.enter_context(fresh_database(request.param)), None
        if apart:
            storage_url = stack.enter_context(using_s3(request.getfixturevalue("s3")))
        portal = stack.enter_context(installed(folder, url, storage_url=storage_url)).load()
        servers = [
            serve(portal, name, **({"FERA_DATA_DIR": str(folder / name)} if apart else {}))
            for name in ("first", "second")
        ]
        yield portal, [stack.enter_context(server).url for server in servers]


def submit_at_once(person, urls, files):
    start = threading.Barrier(len(files))

    def send(remote, content):
        start.wait()
        return remote.submit(content)

    remotes = itertools.cycle([at(url, person) for url in urls])
    with ThreadPoolExecutor(len(files)) as pool:
        return list(pool.map(send, remotes, files))


def test_twenty_uploads_at_once_give_two_scores(pair):
    portal, urls = pair
    files = [emotions(40 + wrong) for wrong in range(20)]
    for number in range(3):
        person = portal.person(f"racer{number}")
        replies = submit_at_once(person, urls, files)
        assert sorted(reply.status_code for reply in replies) == [201] * 2 + [409] * 18
        scored = {reply.json()["id"] for reply in replies if reply.is_success}
        for url in urls:
            kept = at(url, person).submissions()
            assert {receipt["id"] for receipt in kept} == scored
            assert [receipt["attempt"] for receipt in kept] == [1, 2]
    assert faults_of(portal) == []


def test_one_file_sent_to_both_costs_one_attempt(pair):
    portal, urls = pair
    person = portal.person("impatient")
    replies = submit_at_once(person, urls, [emotions(70)] * 10)
    assert sorted(reply.status_code for reply in replies) == [200] * 9 + [201]
    assert len({reply.json()["id"] for reply in replies}) == 1
    assert person.attempts_left() == 1


def test_a_login_and_a_logout_hold_on_both(pair):
    portal, (first, second) = pair
    email, here = portal.person("traveller").email, at(first, portal.guest())
    here.do("/login", email=email, password=PASSWORD)
    there = at(second, here)
    assert email in there.text("/account")
    there.do("/logout")
    assert here.get("/account").url.path == "/login"


def test_wrong_passwords_are_counted_together(pair):
    portal, urls = pair
    email = portal.person("forgetful").email
    guests = [at(url, portal.guest()) for url in urls]
    tries = [guest.post("/login", email=email, password="not this one") for guest in guests * 6]
    assert [reply.status_code for reply in tries] == [422] * 10 + [429] * 2


def test_what_is_uploaded_to_one_is_served_by_the_other(pair):
    portal, (first, second) = pair
    person, content = portal.person("sender"), emotions(80)
    draft = at(first, person).do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", content)})
    result = at(second, person).do(draft.url.path)
    applicant = at(second, portal.person("applicant", approved=False))
    page = applicant.do(
        "/c/fera2011/eula", {"file": ("e.pdf", PDF)}, version=1, page="/c/fera2011/eula"
    )
    link = re.search(r"/agreements/\d+/file", page.text)[0]
    for url in (first, second):
        assert at(url, person).get(f"{result.url.path}/file").content == content
        assert at(url, applicant).get(link).content == PDF


def test_no_leaderboard_is_ever_behind(pair):
    portal, urls = pair
    watchers = [at(url, portal.person(f"watcher{n}")) for n, url in enumerate(urls)]

    def showing(name):
        """Each view also refills the caches that the next change must get past."""
        return [
            name in watcher.get(f"{prefix}/tracks/emotion/{path}").text
            for watcher in watchers
            for prefix, path in (
                ("/c/fera2011", "leaderboard"),
                ("/c/fera2011", "exports/leaderboard.csv"),
                ("/api/v1/challenges/fera2011", "leaderboard"),
            )
        ]

    for number, url in enumerate(urls * 3):
        name = f"entrant{number}"
        person = at(url, portal.person(name))
        assert not any(showing(name))
        receipt = person.scored(emotions(number))
        assert all(showing(name))
        person.api("POST", f"tracks/emotion/submissions/{receipt['id']}/withdraw")
        assert not any(showing(name))
