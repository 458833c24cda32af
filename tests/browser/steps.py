"""Errands that take several pages, shared by the journeys."""

from tests.browser.visitor import file_of
from tests.harness.portal import PASSWORD

PICKER = "Choose a zip or files"
CONFIRM = "Spend an attempt and score"


def registration(email, name):
    return {
        "Name": name,
        "Email address": email,
        "Institution": "Test institute",
        "Country": "Nowhere",
        "Password": PASSWORD,
    }


def register(visitor, portal, email, name):
    visitor.open("/")
    visitor.follow("Register to take part")
    visitor.send("Register", registration(email, name))
    visitor.open(portal.mailed_path(email))
    visitor.send("Confirm and log in", {"The password you registered with": PASSWORD})


def log_in(visitor, email):
    visitor.open("/login")
    visitor.send("Log in", {"Email address": email, "Password": PASSWORD})


def scan(visitor):
    """Any picture will do for a signed copy."""
    return file_of("signed.png", visitor.page.screenshot())


def hand_in_eula(visitor, file):
    visitor.send("Upload the signed copy", {"Signed copy": file})
    visitor.sees("An organiser will review")


def open_upload_page(visitor, track):
    visitor.follow("Dashboard")
    card = visitor.card(track)
    with visitor.page.expect_navigation():
        card.get_by_role("link", name="Check").click()


def check(visitor, track, content, has_script=True):
    open_upload_page(visitor, track)
    file = file_of("predictions.zip", content)
    if has_script:
        visitor.pick(PICKER, file)
    else:
        visitor.send("Check for free", {PICKER: file})


def submit(visitor, track, content, method="", has_script=True):
    check(visitor, track, content, has_script)
    visitor.send(CONFIRM, {"Method name (optional)": method})
    visitor.sees("Your submission is scored.")


def ranking(visitor):
    """Rank and name, without the mark for a statistical tie."""
    return [(row[0].split()[0], row[1]) for row in visitor.table("Leaderboard")]
