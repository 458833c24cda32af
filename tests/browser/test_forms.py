"""Double clicks, Enter, Back and reload, in a real browser."""

import asyncio
from contextlib import closing

import pytest

from tests.browser import steps
from tests.browser.stage import Stage
from tests.browser.visitor import file_of
from tests.harness import data
from tests.harness.portal import PASSWORD, Portal
from tests.harness.servers import free_port, serving

UPLOAD = "/c/fera2011/tracks/emotion/submit"


@pytest.fixture
def slow_stage(browser, tmp_path):
    """Each form is acted on at once, but its answer takes long enough for a second click."""
    port = free_port()
    portal = Portal(tmp_path, public_url=f"http://127.0.0.1:{port}").load()
    posts = []

    async def app(scope, receive, send):
        async def send_late(message):
            if scope.get("method") == "POST" and message["type"] == "http.response.start":
                posts.append(scope["path"])
                await asyncio.sleep(1.5)
            await send(message)

        await portal.app(scope, receive, send_late)

    with closing(portal), serving(app, port), Stage(browser, portal) as stage:
        yield stage, posts


def click_twice(visitor, button):
    twice = "button => { button.click(); setTimeout(() => button.click(), 130) }"
    visitor.find("button", button).evaluate(twice)


def test_a_double_click_acts_once_and_shows_the_first_outcome(slow_stage):
    stage, posts = slow_stage
    person = stage.portal.person("a")
    visitor = stage.logged_in(person)
    page = person.do(UPLOAD, {"file": ("p.zip", data.emotions(1))})
    visitor.open(page.url.path)
    click_twice(visitor, steps.CONFIRM)
    visitor.sees("Your submission is scored.")
    visitor.open("/account/two-step")
    visitor.field("Code from the app").fill(
        stage.portal.code(visitor.page.locator("#key").inner_text())
    )
    visitor.field("Your password").fill(PASSWORD)
    click_twice(visitor, "Turn on")
    visitor.sees("Keep these recovery codes")
    visitor.follow("Carry on")
    visitor.sees("Dashboard", "1 of 2 attempts left")
    assert posts == [page.url.path] * 2 + ["/account/two-step"] * 2


def test_enter_in_the_method_name_spends_nothing(stage):
    person = stage.portal.load().person("a")
    visitor = stage.logged_in(person)
    visitor.open(UPLOAD)
    visitor.pick(steps.PICKER, file_of("p.zip", data.emotions(1)))
    method = visitor.field("Method name (optional)")
    method.press_sequentially("Half")
    method.press("Enter")
    method.press_sequentially(" a name")
    visitor.press(steps.CONFIRM)
    assert [each["method"] for each in person.submissions()] == ["Half a name"]


def test_back_and_reload_work_after_a_refused_upload(stage):
    visitor = stage.logged_in(stage.portal.load().person("a"))
    visitor.open(UPLOAD)
    visitor.pick(steps.PICKER, file_of("p.zip", data.case("au")))
    visitor.sees("not accepted")
    visitor.page.reload()
    visitor.sees("not accepted")
    visitor.follow("Dashboard")
    visitor.page.go_back()
    visitor.sees("not accepted", "Check for free")


def test_sending_one_form_keeps_what_was_typed_into_another(stage):
    visitor = stage.logged_in(stage.portal.load().person("a"))
    visitor.open("/account")
    visitor.field("Token name").fill("Workstation")
    visitor.send("Save the profile", {"Institution": "Institute", "Country": "Chile"})
    visitor.sees("Your profile is saved.", "Not saved yet.")
    assert visitor.field("Token name").input_value() == "Workstation"
