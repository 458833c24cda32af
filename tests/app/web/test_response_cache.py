"""Participants share a leaderboard page, yet nobody gets a stale one or another's."""

import asyncio
import re
from datetime import timedelta

import httpx2
import pytest
from sqlalchemy import event, update

from app.core.revision import BOOKKEEPING
from app.models.accounts import User
from app.operations.tables import METADATA
from app.web.pages import leaderboard
from tests.app.teams.steps import set_phase
from tests.harness.data import emotions
from tests.harness.forms import form_on
from tests.harness.portal import CLOSES, PASSWORD, without_nonces

PAGE = "/c/fera2011/tracks/emotion/leaderboard"
API = "tracks/emotion/leaderboard"


@pytest.fixture
def builds(monkeypatch):
    """Lists the ids of the users for whom the page was really built."""
    users, may_see_board = [], leaderboard.may_see_board

    def noting(db, actor, round_):
        users.append(actor.id)
        return may_see_board(db, actor, round_)

    monkeypatch.setattr(leaderboard, "may_see_board", noting)
    return users


def test_a_shared_page_is_the_one_that_each_user_would_have_got(portal, builds):
    first, second, guest = portal.person("first"), portal.person("second"), portal.guest()
    first.scored(emotions(1))
    for viewer in (first, portal.guest()):
        viewer.get(PAGE)
    shared = [viewer.get(PAGE) for viewer in (second, guest)]
    assert builds == [first.id, None]
    portal.now += timedelta(seconds=1)
    own = [viewer.get(PAGE) for viewer in (second, guest)]
    assert builds == [first.id, None, second.id, None]
    for one, other in zip(shared, own, strict=True):
        assert without_nonces(one.text) == without_nonces(other.text)
        assert one.headers == other.headers
    forms = [form_on(first, PAGE) for _ in range(2)]
    assert forms[0].values["_once"] != forms[1].values["_once"]
    assert "Log in" in forms[0].send().text


def test_requests_that_arrive_together_build_the_page_once(portal, builds):
    sessions = [portal.person(f"p{n}").http.cookies["fera_session"] for n in range(5)]

    async def fetch_all():
        transport = httpx2.ASGITransport(portal.app)
        async with httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as http:
            cookies = [{"Cookie": f"fera_session={session}"} for session in sessions]
            return await asyncio.gather(*(http.get(PAGE, headers=each) for each in cookies))

    pages = asyncio.run(fetch_all())
    assert len(builds) == 1
    assert len({form_on(None, page).values["_csrf"] for page in pages}) == 5


def test_users_text_cannot_ask_for_a_readers_token(portal, builds):
    author, reader = portal.person("author"), portal.person("reader")
    bait = {"method": f'name="_csrf" value="{author.csrf_token}"'}
    bait["paper_url"] = f"https://example.org/?token={author.csrf_token}"
    author.scored(emotions(1), data=bait)
    author.get(PAGE)
    assert reader.get(PAGE).text.count(reader.csrf_token) == 1
    assert builds == [author.id]


def test_organisers_neither_give_nor_get_the_shared_reply(contest):
    person, organiser, admin = contest.person("a"), contest.person("b"), contest.organiser()
    person.scored(emotions(1))
    admin.do("/admin/c/fera2011/organisers", email=organiser.email)
    for _ in range(2):
        assert "Rank" in admin.text(PAGE)
        assert admin.api("GET", API).status_code == 200
        assert "hidden until" in person.text(PAGE)
        assert person.api("GET", API).status_code == 403
        assert contest.guest().api("GET", API).status_code == 401


@pytest.mark.parametrize("end", ["logged out", "disabled", "deleted", "idle", "expired"])
def test_a_session_that_has_ended_gets_the_guests_page(portal, end):
    person, admin = portal.person("a"), portal.organiser()
    cookie = {"Cookie": f"fera_session={person.http.cookies['fera_session']}"}
    start = portal.now
    assert "Log out" in person.text(PAGE)
    if end == "logged out":
        person.do("/logout")
    elif end == "disabled":
        admin.do(f"/admin/accounts/{person.id}/change/disable")
    elif end == "deleted":
        person.do("/account/delete", password=PASSWORD)
    elif end == "idle":
        portal.now += timedelta(days=3, seconds=1)
    else:
        for day in (2, 4, 6, 8, 10, 12, 14):
            portal.now = start + timedelta(days=day, seconds=-1)
            assert "Log out" in person.text(PAGE)
        portal.now += timedelta(seconds=1)
    assert "Log out" in portal.person("other").text(PAGE)
    assert "Log out" not in portal.guest().get(PAGE, headers=cookie).text


def test_a_deadline_shows_at_once_though_nothing_was_written(contest):
    set_phase(contest, "challenge", feedback="none", leaderboard="public")
    person = contest.person("a")
    person.scored(emotions(1))
    contest.now = CLOSES - timedelta(milliseconds=1)
    assert "hidden until" in contest.guest().text(PAGE)
    contest.now = CLOSES
    assert "Rank" in contest.guest().text(PAGE)


def test_a_notice_is_shown_to_its_owner_alone(portal):
    person, other = portal.person("a"), portal.person("b")
    other.get(PAGE)
    person.http.cookies.set("fera_notice", "Private", "127.0.0.1")
    assert "Private" in person.text(PAGE)
    assert "Private" not in other.text(PAGE) + person.text(PAGE)


def test_only_a_write_outside_the_bookkeeping_raises_the_revision(portal):
    person = portal.person("a")
    before = portal.site.revision()
    assert person.api("GET", "tracks/emotion/downloads/test").status_code == 200
    person.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", emotions(1))})
    assert portal.site.revision() == before
    with portal.site.session() as db:
        with db.writing():
            db.find(User, person.id).name = "Changed as an object"
        with db.writing():
            db.execute(update(User).values(name="Changed by a statement"))
    assert portal.site.revision() == before + 2


def test_no_cached_page_reads_the_bookkeeping(portal):
    person, statements = portal.person("a"), []
    person.scored(emotions(1))
    event.listen(portal.site.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    values = {"slug": "fera2011", "track": "emotion", "table": "leaderboard", "form": "csv"}
    for route in portal.app.routes:
        if route.endpoint.__dict__.get("is_cached"):
            path = route.path.format(**values)
            assert person.api("GET", path).status_code == 200
    read = set(re.findall(r"(?:FROM|JOIN) (\w+)", " ".join(statements)))
    assert "submissions" in read
    assert not read & BOOKKEEPING
    assert METADATA.tables.keys() > BOOKKEEPING
