"""The ways to hand over predictions, and what does and does not spend an attempt."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.visitor import file_of
from tests.harness.data import case, emotions, expected
from tests.support import CASES

CLEAN = CASES / "au" / "same" / "clean.zip"


@pytest.fixture
def person(stage):
    return stage.portal.load().person("participant")


@pytest.fixture
def visitor(stage, person):
    visitor = stage.logged_in(person)
    visitor.open("/c/fera2011/tracks/au/submit")
    return visitor


def drop(visitor, paths):
    """Drags from the desktop: only that gives the page folders to look into."""
    box = visitor.page.get_by_role("heading", name="Drop a zip").bounding_box()
    dragged = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    browser = visitor.page.context.new_cdp_session(visitor.page)
    with visitor.page.expect_navigation():
        for kind in ("dragEnter", "dragOver", "drop"):
            event = {"type": kind, "x": box["x"] + 5, "y": box["y"] + 5, "data": dragged}
            browser.send("Input.dispatchDragEvent", event)


WAYS = {
    "zip": lambda visitor, folder: visitor.pick(steps.PICKER, CLEAN),
    "folder": lambda visitor, folder: visitor.pick("Or choose a folder", folder),
    "files": lambda visitor, folder: visitor.pick(steps.PICKER, list(folder.rglob("*.dat"))),
    "dropped zip": lambda visitor, folder: drop(visitor, [CLEAN]),
    "dropped folder": lambda visitor, folder: drop(visitor, [folder]),
    "dropped files": lambda visitor, folder: drop(visitor, folder.rglob("*.dat")),
}


@pytest.mark.parametrize("way", WAYS)
def test_picking_checks_and_only_confirming_spends(visitor, person, tmp_path, way):
    shutil.unpack_archive(CLEAN, tmp_path / "predictions")
    WAYS[way](visitor, tmp_path / "predictions")
    visitor.sees("Your file can be scored", "The check spent no attempt.")
    assert len(visitor.table("What was sent")) == 12
    assert (person.attempts_left("au"), person.submissions("au")) == (2, [])
    visitor.press(steps.CONFIRM)
    visitor.sees(f"{expected('au')['score']:.4f} F1")
    assert person.attempts_left("au") == 1


def test_a_refusal_says_why_and_takes_the_next_file(visitor, person):
    visitor.pick(steps.PICKER, CASES / "au" / "refused" / "one-row-short.zip")
    visitor.sees("no attempt was spent", "rows", within=visitor.page.get_by_role("alert"))
    sample = visitor.download("A valid sample submission")
    visitor.pick(steps.PICKER, file_of("sample.zip", sample))
    visitor.sees("Your file can be scored")
    assert person.attempts_left("au") == 2


def test_a_file_over_the_limit_is_stopped_before_it_is_sent(visitor, tmp_path):
    picker, huge = visitor.field(steps.PICKER), tmp_path / "huge.zip"
    with huge.open("wb") as file:
        file.truncate(int(picker.get_attribute("data-most-bytes")) + 1)
    picker.set_input_files(huge)
    assert "over the limit" in picker.evaluate("input => input.validationMessage")
    visitor.pick(steps.PICKER, CLEAN)
    visitor.sees("Your file can be scored")


def test_a_double_click_spends_one_attempt(visitor, person):
    steps.check(visitor, "Action units", case("au"))
    swallowed = []

    def lose_the_first_reply(route):
        swallowed.append(route.fetch(max_redirects=0).status)
        route.fulfill(status=204)

    # Browsers merge two quick clicks or send both. This makes sure that both reach the server.
    visitor.page.route("**/drafts/*", lose_the_first_reply, times=1)
    with visitor.page.expect_response("**/drafts/*"):
        visitor.find("button", steps.CONFIRM).click()
    with visitor.page.expect_navigation():
        visitor.find("button", steps.CONFIRM).dblclick()
    visitor.sees("Your submission is scored", "1 attempt left")
    assert (swallowed, len(person.submissions("au"))) == ([303], 1)


def test_a_confirmation_left_open_cannot_spend_a_third_attempt(visitor, person):
    steps.check(visitor, "Emotions", emotions(3))
    person.scored(emotions(1))
    person.scored(emotions(2))
    visitor.press(steps.CONFIRM)
    expect(visitor.page.get_by_role("alert")).to_contain_text("attempts")
    assert len(person.submissions()) == 2
