"""The participant's path, and the approval in the middle of it, without a pointer."""

from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.visitor import file_of
from tests.harness.data import case
from tests.harness.portal import PASSWORD

EMAIL = "participant@example.org"
MOST_TABS = 40


def tab_to(visitor, target):
    for _ in range(MOST_TABS):
        visitor.page.keyboard.press("Tab")
        if target.first.evaluate("element => element === document.activeElement"):
            break
    expect(target.first).to_be_focused()
    expect(target.first).to_have_css("outline-style", "solid")


def enter(visitor, role, name):
    tab_to(visitor, visitor.find(role, name, visitor.page.get_by_role("main")))
    with visitor.page.expect_navigation():
        visitor.page.keyboard.press("Enter")


def type_in(visitor, values):
    for label, text in values.items():
        tab_to(visitor, visitor.field(label))
        visitor.page.keyboard.insert_text(text)


def choose(visitor, label, file):
    with visitor.page.expect_file_chooser() as opened:
        tab_to(visitor, visitor.field(label))
        visitor.page.keyboard.press("Space")
    opened.value.set_files(file)


def test_the_main_path_by_keyboard(stage):
    portal = stage.portal.load()
    participant, organiser = stage.guest(), stage.logged_in(portal.organiser())
    participant.open("/")
    enter(participant, "link", "Register to take part")
    type_in(participant, steps.registration(EMAIL, "Participant"))
    enter(participant, "button", "Register")
    participant.open(portal.mailed_path(EMAIL))
    type_in(participant, {"The password you registered with": PASSWORD})
    enter(participant, "button", "Confirm and log in")
    enter(participant, "link", "Sign the EULA")
    choose(participant, "Signed copy", steps.scan(participant))
    enter(participant, "button", "Upload the signed copy")

    organiser.open("/admin/agreements")
    enter(organiser, "link", "Review")
    enter(organiser, "button", "Approve")

    participant.open("/dashboard")
    enter(participant, "link", "Upload predictions: Action units")
    with participant.page.expect_navigation():
        choose(participant, steps.PICKER, file_of("au.zip", case("au")))
    enter(participant, "button", steps.CONFIRM)
    enter(participant, "link", "Leaderboard")
    enter(participant, "link", "AU12")
    assert steps.ranking(participant) == [("1", "Participant")]


def test_the_first_tab_offers_to_skip_the_navigation(stage):
    stage.portal.load()
    guest = stage.guest()
    guest.open("/")
    guest.page.keyboard.press("Tab")
    expect(guest.find("link", "Skip to the content")).to_be_in_viewport()
    guest.page.keyboard.press("Enter")
    guest.page.keyboard.press("Tab")
    expect(guest.find("link", "Register to take part")).to_be_focused()
