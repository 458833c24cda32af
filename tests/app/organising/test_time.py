"""Phases turn on the second, the same way on every page and call."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.app.teams.steps import set_phase
from tests.harness.data import emotions, zip_folder
from tests.harness.portal import BENCHMARK, CLOSES, OPENS, RELEASE, text_of

SECOND = timedelta(seconds=1)
SUBMIT = "/c/fera2011/tracks/emotion/submit"
PHASES = "/admin/c/fera2011/phases"


@pytest.mark.parametrize(
    ("now", "state"),
    [
        (OPENS - SECOND, "upcoming"),
        (OPENS + SECOND, "training"),
        (RELEASE - SECOND, "training"),
        (RELEASE + SECOND, "open"),
        (CLOSES - SECOND, "open"),
        (CLOSES + SECOND, "closed"),
    ],
)
def test_pages_and_api_agree(contest, now, state):
    person = contest.person("a")
    draft = person.do(SUBMIT, {"file": ("p.zip", emotions(2))}).url.path
    contest.now, is_open = now, state == "open"
    assert person.api("GET", "status").json()["tracks"][0]["state"] == state
    assert f"Challenge {state}" in person.text("/")
    assert ("Check and submit" in person.text("/c/fera2011/dashboard")) == is_open
    assert person.submit(emotions(1)).status_code == (201 if is_open else 403)
    assert person.post(draft).status_code == (200 if is_open else 403)
    training = person.api("GET", "tracks/au/downloads/train")
    assert training.status_code == (403 if state == "upcoming" else 200)


def test_an_upload_counts_when_it_is_fully_received(contest):
    person = contest.person("a")

    def slow_body(arrival):
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="p.zip"\r\n\r\n'
        contest.now = arrival
        yield emotions(arrival.hour) + b"\r\n--b--\r\n"

    def upload(arrival):
        contest.now = RELEASE
        headers = {"Content-Type": "multipart/form-data; boundary=b"}
        path = "tracks/emotion/submissions"
        return person.api("POST", path, content=slow_body(arrival), headers=headers)

    assert upload(CLOSES - SECOND).json()["received_at"] == "2030-03-01T02:59:59Z"
    assert upload(CLOSES).status_code == 403
    assert upload(BENCHMARK).status_code == 403


def test_a_deadline_that_is_extended_during_an_upload_counts_for_it(contest):
    person = contest.person("a")

    def slow_body():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="p.zip"\r\n\r\n'
        set_phase(contest, "challenge", closes_at=BENCHMARK)
        contest.now = CLOSES
        yield emotions(1) + b"\r\n--b--\r\n"

    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    reply = person.api("POST", "tracks/emotion/submissions", content=slow_body(), headers=headers)
    assert reply.status_code == 201, reply.text


@pytest.mark.parametrize("place", ["/c/fera2011", "/api/v1/challenges/fera2011"])
def test_test_videos_wait_for_their_release(contest, place):
    person, path = contest.person("a"), f"{place}/tracks/emotion/downloads/test"

    def statuses(query=""):
        calls = (("GET", {}), ("HEAD", {}), ("GET", {"Range": "bytes=0-9"}))
        return [person.api(verb, path + query, headers=h).status_code for verb, h in calls]

    contest.now = RELEASE - SECOND
    assert statuses() == statuses("?phase=benchmark") == [403] * 3
    assert person.api("GET", f"{place}/tracks/emotion/manifest").status_code == 403
    assert person.api("GET", "status").json()["tracks"][1]["downloads"][1]["sha256"] is None
    contest.now = RELEASE
    assert statuses() == [200, 200, 206]


def form_values(response):
    """Leaves out the boxes, since none is ticked here."""
    inputs = re.findall(
        r'<input type="(?!checkbox)[^"]+"[^>]*? name="([a-z]\w*)"[^>]*? value="([^"]*)"',
        response.text,
    )
    selects = re.findall(
        r'<select[^>]* name="(\w+)".*?value="([^"]*)" selected', response.text, re.S
    )
    return dict(inputs + selects)


@pytest.mark.parametrize(
    ("zone", "deadline", "shown"),
    [
        ("UTC", "2030-06-01T12:00:07Z", "1 Jun 2030, 12:00:07 UTC"),
        ("Etc/GMT+12", "2030-06-02T11:59:00Z", "1 Jun 2030, 23:59 AoE"),
        ("Asia/Kathmandu", "2030-06-01T12:00:00Z", "1 Jun 2030, 17:45 Asia/Kathmandu"),
        # The second time that night that the clocks show 01:30.
        ("America/New_York", "2030-11-03T06:30:00Z", "3 Nov 2030, 01:30 America/New York"),
    ],
)
def test_saving_a_phase_unchanged_moves_nothing(empty_portal, zone, deadline, shown):
    dates = f"time_zone='{zone}'\nopens_at=2030-01-01\ncloses_at={deadline}"
    toml = f"[[phases]]\nslug='c'\nname='C'\n{dates}"
    organiser = empty_portal.load(toml).organiser()
    organiser.do(f"{PHASES}/c/edit", **form_values(organiser.get(f"{PHASES}/c/edit")))
    assert organiser.api("GET", "status").json()["tracks"][0]["closes_at"] == deadline
    assert "No event matches" in organiser.text("/admin/audit?q=phase.changed")
    assert shown in organiser.text("/")


def test_defaults_follow_the_paper(empty_portal):
    toml = "[[phases]]\nslug='c'\nname='C'\nopens_at=2030-01-01\ncloses_at=2030-03-15T12:00:00Z"
    person = empty_portal.load(toml).person("a")
    track = person.api("GET", "status").json()["tracks"][0]
    assert datetime.fromisoformat(track["test_release_at"]) == datetime(2030, 3, 6, 12, tzinfo=UTC)
    assert track["attempts_allowed"] == 2
    assert person.api("GET", "tracks/au/leaderboard").status_code == 403


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"closes_at": "2030-03-01T05:00"}, "overlaps “Benchmark”"),
        ({"closes_at": "2030-03-01T00:00"}, "after the opening"),
        ({"test_release_at": "2030-03-01T03:30"}, "between the opening and the deadline"),
        ({"slug": "benchmark"}, "Another phase has this short name"),
        ({"time_zone": "Europe/Berlin", "closes_at": "2030-03-31T02:30"}, "skip this time"),
        ({"attempts": "0"}, "Give 1 or more"),
    ],
)
def test_a_faulty_phase_comes_back_as_typed(contest, change, cause):
    organiser, edit = contest.organiser(), f"{PHASES}/challenge/edit"
    typed = form_values(organiser.get(edit)) | change | {"name": "Renamed"}
    refusal = organiser.post(edit, page=edit, **typed)
    assert refusal.status_code == 422
    assert cause in text_of(refusal)
    assert form_values(refusal) == typed
    assert "Renamed" not in organiser.text(PHASES)


def test_moving_a_deadline_is_logged(contest):
    organiser, edit = contest.organiser(), f"{PHASES}/challenge/edit"
    organiser.do(edit, **form_values(organiser.get(edit)) | {"closes_at": "2030-03-01T03:30"})
    logged = organiser.get("/admin/audit.csv?q=phase.changed").text
    assert "closes_at: 2030-03-01T03:00:00Z → 2030-03-01T03:30:00Z" in logged


def test_a_phase_may_have_its_own_test_set(contest, tmp_path):
    organiser, person = contest.organiser(), contest.person("a")
    for video, word in (("extra_1", "joy"), ("extra_2", "fear")):
        (tmp_path / "second").mkdir(exist_ok=True)
        (tmp_path / "second" / f"{video}.dat").write_text(word)
    files = {"test": ("second.zip", zip_folder(tmp_path / "second"))}
    organiser.do("/admin/c/fera2011/data/emotion", files, test_set="second")
    dates = {"opens_at": "2030-03-01T02:30", "closes_at": "2030-03-01T02:45"}
    organiser.do(f"{PHASES}/new", slug="second", name="Second", test_set="second", **dates)
    contest.now = RELEASE + timedelta(minutes=40)
    receipt = person.scored(b"extra_1,joy\nextra_2,joy\n", name="table.csv")
    assert (receipt["phase"], receipt["result"]["score"]) == ("second", 0.5)
    assert person.scored(emotions(0), params={"phase": "challenge"})["attempts_left"] == 1
    assert len(person.api("GET", "tracks/au/manifest").json()["videos"]) == 6
    assert person.api("GET", "tracks/au/manifest", params={"phase": "second"}).status_code == 404
