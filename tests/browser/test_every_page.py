"""Every page is accessible and fits a phone: empty, full of awkward names, and refusing a form."""

import pytest

from app.web.rendering import TEMPLATES
from tests.browser import steps
from tests.browser.audit import Audit
from tests.browser.names import AWKWARD, LONG_WORD
from tests.browser.visitor import file_of
from tests.harness import data
from tests.harness.portal import CLOSES, PASSWORD, RELEASE, TWO_PHASES

HOME, SETTINGS = "/c/fera2011", "/admin/c/fera2011"
# By the other files of this folder.
AUDITED_ELSEWHERE = {
    f"{name}.html"
    for name in (
        "account/new_address",
        "admin/copy_challenge",
        "admin/data_splits",
        "admin/extras",
        "admin/job",
        "leaderboard/all_tracks",
        "admin/organisers",
        "admin/prepare",
        "admin/remove_challenge",
        "admin/texts",
        "admin/track",
        "admin/track_choice",
        "challenge/extras",
        "challenge/extras_table",
        "submission/choice",
    )
}
MARKDOWN = f"""# Rules
See [the workshop](https://example.org/{LONG_WORD}) and `{LONG_WORD}`.

| Opening | Training data | Test data | Deadline | Notification | Workshop |
|---|---|---|---|---|---|
| January | February | March | April | September | November |

```
fera submit au predictions.zip --method "{LONG_WORD}"
```
"""


class Tour:
    """Audits pages, and notes which templates made those very pages."""

    def __init__(self, stage, monkeypatch):
        self.stage, self.portal, self.audit = stage, stage.portal, Audit()
        self.audited, self._loaded = set(), set()
        load = TEMPLATES.get_template

        def noting(name, *arguments, **options):
            self._loaded.add(name)
            return load(name, *arguments, **options)

        monkeypatch.setattr(TEMPLATES, "get_template", noting)

    def look(self, visitor, name, path, status=200):
        self._loaded.clear()
        assert visitor.open(path).status == status, name
        self._check(visitor, name)

    def look_at_all(self, visitor, prefix, base, pages):
        for page in pages:
            self.look(visitor, f"{prefix}{page.replace('/', '-')}", base + page)

    def send(self, visitor, name, button, values, reply):
        self._loaded.clear()
        visitor.send(button, values)
        visitor.sees(reply)
        self._check(visitor, name)

    def _check(self, visitor, name):
        self.audited |= self._loaded
        # Of a list of folded cards, which are all alike, the first two stand for the rest.
        folded = visitor.page.locator("details:not(.call + .call + .call)")
        folded.evaluate_all("all => all.forEach(details => details.open = true)")
        self.audit.check(visitor.page, name)


@pytest.fixture
def tour(stage, monkeypatch):
    return Tour(stage, monkeypatch)


def test_every_page(tour):
    organiser = tour.portal.organiser()
    browser = tour.stage.logged_in(organiser)
    an_empty_installation(tour, browser)
    tour.portal.load(TWO_PHASES).now = RELEASE
    organiser.do(f"{SETTINGS}/texts", name="FERA 2011", summary=AWKWARD[0], description=MARKDOWN)
    organiser.do(f"{SETTINGS}/announcements", title=AWKWARD[1], body="The test videos are out.")
    organiser.do(f"{SETTINGS}/pages", title="Rules", body=MARKDOWN)
    joining(tour, browser)
    competing(tour)
    organising(tour, browser, organiser)
    securing_an_account(tour)
    assert not tour.audit.faults, "\n".join(tour.audit.faults)
    assert set(TEMPLATES.list_templates()) - tour.audited - AUDITED_ELSEWHERE == set()


def test_the_audit_notices_faults(browser):
    page, audit = browser.new_page(), Audit()
    page.set_content("""<html lang="en"><title>Faulty</title><input><p>Some words</p><style>
        p { width: 400px } @media (prefers-color-scheme: dark) { p { color: #eee } }</style>""")
    audit.check(page, "faulty")
    assert audit.faults == [
        "faulty, dark, 360 px: color-contrast: <p>Some words</p>",
        "faulty, dark, 360 px: scrolls 48 px sideways",
        "faulty, light, 1280 px: label: <input>",
    ]


def an_empty_installation(tour, organiser):
    tour.look(organiser, "no-challenges", "/")
    tour.look_at_all(organiser, "empty", "/admin", ("", "/agreements", "/submissions", "/new"))
    new = {"Name": AWKWARD[0], "Short name": "other"}
    tour.send(organiser, "new-settings", "Create the challenge", new, "Still to do")
    tour.look_at_all(organiser, "new", "/admin/c/other", ("/data", "/phases", "/papers"))
    tour.look(organiser, "new-home", "/c/other")
    organiser.follow("Settings")
    tour.send(organiser, "preview", "Preview as a participant", {}, "participant would see")
    organiser.follow("End the preview")


def joining(tour, organiser):
    guest, email = tour.stage.guest(), f"{LONG_WORD.lower()[:60]}@example.org"
    tour.look_at_all(guest, "public", HOME, ("", "/format", "/eula", "/posts/2", "/leaderboard"))
    tour.look_at_all(guest, "guest", "", ("/docs", "/reset", "/login"))
    tour.look(guest, "dead-link", "/reset/expired", 410)
    tour.look(guest, "not-found", "/nowhere", 404)
    guest.open("/register")
    typed = steps.registration(email, AWKWARD[2])
    tour.send(guest, "register-refused", "Register", typed | {"Password": "password"}, "password")
    tour.send(guest, "mail-sent", "Register", typed, "does not send mail")
    tour.look(organiser, "admin-mail", "/admin/mail")
    tour.look(guest, "verify", tour.portal.mailed_path(email))
    password = {"The password you registered with": PASSWORD}
    tour.send(guest, "dashboard-unsigned", "Confirm and log in", password, "Sign the EULA")
    tour.look(guest, "forbidden", f"{HOME}/team", 403)
    guest.open(f"{HOME}/eula")
    signed = {"Signed copy": steps.scan(guest)}
    tour.send(guest, "eula-pending", "Upload the signed copy", signed, "will review")
    tour.look_at_all(organiser, "admin", "/admin/agreements", ("", "/1"))
    assert organiser.page.get_by_alt_text("The signed copy").evaluate("scan => scan.naturalWidth")
    organiser.send("Reject", {"Reason, which the participant reads": "The signature is missing."})
    tour.look(guest, "eula-rejected", f"{HOME}/eula")


def competing(tour):
    people = [tour.portal.person(f"entrant{n}", name=name) for n, name in enumerate(AWKWARD)]
    visitor = tour.stage.logged_in(people[0])
    tour.look(visitor, "team-none", f"{HOME}/team")
    people[1].do(f"{HOME}/team", name=AWKWARD[1])
    people[1].do(f"{HOME}/team/invitations", email=people[0].email)
    tour.look(visitor, "dashboard-new", f"{HOME}/dashboard")
    visitor.open(f"{HOME}/team")
    tour.send(visitor, "team", "Create the team", {"Team name": AWKWARD[0]}, "You are invited")
    for wrong, person in enumerate(people[1:], 1):
        person.scored(data.emotions(20 * wrong), data={"method": AWKWARD[-wrong]})
        person.scored(data.case("au"), "au", data={"method": AWKWARD[wrong - 1]})
    visitor.open(f"{HOME}/tracks/au/submit")
    for name, file, reply in (
        ("upload-refused", data.case("au", "nan.zip", "refused"), "not accepted"),
        ("confirm", data.case("au", "with-confidences.zip"), "can be scored"),
    ):
        # A copy has no listener, so that it is the button that sends the file.
        visitor.field(steps.PICKER).evaluate("input => input.replaceWith(input.cloneNode())")
        picked = {steps.PICKER: file_of(f"{LONG_WORD}.zip", file)}
        tour.send(visitor, name, "Check for free", picked, reply)
    tour.send(
        visitor, "result", steps.CONFIRM, {"Method name (optional)": AWKWARD[2]}, "95% interval"
    )
    paper = {"file": ("paper.pdf", data.PDF)}
    people[0].do(f"{HOME}/paper", paper, title=AWKWARD[0])
    tour.look(visitor, "dashboard", f"{HOME}/dashboard")


def organising(tour, browser, organiser):
    tour.portal.now = CLOSES
    emotion = f"{SETTINGS}/tracks/emotion"
    organiser.do(f"{emotion}/quoted", name="A published score", score="0.3")
    organiser.do(f"{emotion}/references", {"file": ("b.zip", data.emotions(90))}, name="Baseline")
    organiser.do(f"{SETTINGS}/data/emotion", {"test": ("fix.zip", data.emotions(40))}, note="Fix")
    tour.look(browser, "challenges", "/")
    tour.look(browser, "board-au", f"{HOME}/tracks/au/leaderboard")
    tour.look(
        browser, "board-emotion", f"{HOME}/tracks/emotion/leaderboard?partition=person_specific"
    )
    tour.look(browser, "board-empty", f"{HOME}/tracks/au/leaderboard?phase=benchmark")
    tour.look(browser, "result-for-organisers", "/submissions/1")
    lists = ("", "/accounts", "/submissions", "/audit", "/files", "/accounts/3")
    tour.look_at_all(browser, "admin", "/admin", lists)
    tour.send(browser, "reset-link", "Issue a reset link", {}, "works once")
    link = browser.page.locator("#link").inner_text()
    pages = ("/eula", "/data", "/labels/2/2", "/posts", "/posts/2", "/papers", "/phases")
    pages += ("/announcements", "/participants", "/participants/3")
    tour.look_at_all(browser, "settings", SETTINGS, (*pages, "/tracks/emotion/results"))
    tour.look(browser, "reset", link)
    browser.open(f"{SETTINGS}/phases/benchmark/edit")
    later = {"Opening": "2031-03-01T03:00"}
    tour.send(browser, "phase-question", "Save the phase", later, "Yes, go ahead")
    browser.open(f"{SETTINGS}/phases/challenge/edit")
    too_early = {"Deadline": "2029-01-01T00:00"}
    tour.send(browser, "phase-refused", "Save the phase", too_early, "must come after")


def securing_an_account(tour):
    person = tour.portal.person("careful")
    visitor = tour.stage.logged_in(person)
    tour.look(visitor, "account", "/account")
    tour.send(visitor, "token", "Make a token", {"Token name": "Workstation"}, "Copy it now")
    tour.look(visitor, "two-step", "/account/two-step")
    code = tour.portal.code(visitor.page.locator("#key").inner_text())
    typed = {"Code from the app": code, "Your password": PASSWORD}
    tour.send(visitor, "recovery-codes", "Turn on", typed, "recovery codes")
    visitor.press("Log out")
    visitor.open("/login")
    login = {"Email address": person.email, "Password": PASSWORD}
    tour.send(visitor, "code", "Log in", login, "Enter your code")
