"""One walk that sends every form and every API write, from signing up to the final ranking."""

import re
import time
from datetime import UTC, datetime, timedelta

from tests.app.web.busy_portal import clips_and_sheet, other_training_set
from tests.harness.data import PDF, zip_folder, zipped
from tests.harness.forms import form_on
from tests.harness.portal import PASSWORD

HOME, ADMIN = "/c/fera2011", "/admin/c/fera2011"
DOCUMENT = {"file": ("a.pdf", PDF)}
PROFILE = {"name": "Name", "institution": "Institute", "country": "Country"}


def send_every_write(people, connect, organiser):
    """`connect` turns one of the harness's people into one who talks to the timed server."""
    portal = people.portal
    _an_account(portal, connect(portal.guest()), organiser)
    _a_chair(portal, connect, organiser)
    first, second = (connect(portal.person(handle)) for handle in ("first", "second"))
    _a_team(first, second, organiser)
    _entering(people, first, second, organiser)
    _another_challenge(people, organiser)
    _running_the_challenge(people, organiser)


def _after_job(organiser, page):
    while "data-progress" in page.text:
        time.sleep(0.1)
        page = organiser.get(page.url.path)
    return page


def _last_number(pattern, reply):
    return re.findall(pattern, reply.text)[-1]


def _an_account(portal, person, organiser):
    login = {"email": "new@example.org", "password": PASSWORD}
    person.do("/register", **login, **PROFILE)
    person.do(portal.mailed_path(login["email"]), password=PASSWORD)
    person.do("/reset", email=login["email"])
    person.do(portal.mailed_path(login["email"]), password=PASSWORD)
    person.do("/login", **login)
    person.do("/account/profile", **PROFILE)
    person.do("/account/password", current=PASSWORD, password=PASSWORD)
    person.do("/account/tokens", label="Token")
    token = re.search(r"/account/credentials/\d+/revoke", person.get("/account").text)[0]
    person.do(token)
    for decide in ("/admin/agreements/{}/rejected", "/admin/agreements/approve"):
        person.do(f"{HOME}/eula", DOCUMENT, version=1)
        agreement = _last_number(r"/agreements/(\d+)/file", person.get(f"{HOME}/eula"))
        organiser.do(decide.format(agreement), ids=[agreement], reason="Unsigned")
    person.do("/account/address", email="moved@example.org", password=PASSWORD)
    login["email"] = "moved@example.org"
    person.do(portal.mailed_path(login["email"]), password=PASSWORD)
    key = re.search(r'id="key">(\w+)', person.get("/account/two-step").text)[1]
    codes = person.do("/account/two-step", code=portal.code(key), password=PASSWORD)
    person.do("/logout")
    person.do("/login", **login)
    person.do("/login/code", code=_last_number(r"(?:\w{4}-){5}\w{4}", codes))
    person.do("/account/two-step/off", password=PASSWORD)
    person.do("/login", **login)
    person.do("/account/delete", password=PASSWORD)


def _a_chair(portal, connect, organiser):
    chair, stranger = portal.organiser_of("fera2011", "chair"), portal.person("stranger", False)
    connect(chair).do(f"{ADMIN}/agreements/paper", email=stranger.email)
    connect(stranger).do("/account/paper-eulas/fera2011")
    connect(chair).do(f"{ADMIN}/agreements/paper", email="mistyped@example.org")
    waiting = organiser.get(f"{ADMIN}/participants")
    organiser.do(_last_number(r'action="([^"]+/take-back)', waiting))
    organiser.do(f"{ADMIN}/organisers", email=stranger.email)
    organiser.do(f"{ADMIN}/organisers/{chair.id}/remove")


def _a_team(first, second, organiser):
    def invited_by_api():
        sent = first.api("POST", "team/invitations", json={"email": second.email}).json()["sent"]
        return f"team/invitations/{sent[0]['id']}"

    first.do(f"{HOME}/team", name="Team")
    first.do(f"{HOME}/team/name", name="Renamed")
    first.api("PATCH", "team", json={"name": "Team"})
    first.do(f"{HOME}/team/leave")
    first.api("POST", "team", json={"name": "Team"})
    second.api("DELETE", invited_by_api())
    second.api("POST", f"{invited_by_api()}/accept")
    second.api("DELETE", "team")
    first.do(f"{HOME}/team/invitations", email=second.email)
    second.do(f"{HOME}/{invited_by_api()}/drop")
    second.do(f"{HOME}/{invited_by_api()}/accept")
    account = organiser.get(f"/admin/c/fera2011/participants/{second.id}")
    organiser.do(_last_number(r"/admin/c/fera2011/participants/\d+/teams/\d+/remove", account))


def _entering(people, first, second, organiser):
    first.upload("check", people.predictions(), "au")
    entry = first.scored(people.predictions(), "au")["id"]
    first.api("PATCH", f"tracks/au/submissions/{entry}", json={"method": "Method"})
    for change in ("withdraw", "restore", "choose", "unchoose"):
        first.api("POST", f"tracks/au/submissions/{entry}/{change}")
    first.api("PUT", "paper", files=DOCUMENT, data={"title": "Paper"})
    draft = second.do(f"{HOME}/tracks/au/submit", {"file": ("au.zip", people.predictions())})
    result = second.do(draft.url.path).url.path
    second.do(f"{result}/details", method="Method", code_url="https://example.org/code")
    organiser.do(f"{result}/code?checked=true")
    for choice in ("choose", "unchoose"):
        second.do(f"{result}/{choice}")
    for status in ("withdrawn", "active"):
        second.do(f"{result}/status/{status}")
    for status in ("disqualified", "reinstated"):
        organiser.do(f"{result}/status/{status}", reason="In doubt")
    draft = second.do(f"{HOME}/tracks/au/submit", {"file": ("au.zip", people.predictions())})
    second.do(f"{draft.url.path}/discard")
    second.do(f"{result}/give-up")
    first.api("POST", "tracks/au/give-up")
    second.do(f"{HOME}/paper", DOCUMENT, title="Paper")
    account, other = f"/admin/accounts/{second.id}", people.portal.organiser("other")
    organiser.do(
        f"/admin/c/fera2011/participants/{second.id}/grant", round="au/benchmark", reason="A fault"
    )
    participant = organiser.get(f"{ADMIN}/participants/{second.id}")
    organiser.do(_last_number(r'action="([^"]+/take-back)', participant))
    organiser.do(f"{account}/reset-link")
    organiser.do(f"{account}/change/log-out")
    organiser.do(f"{account}/delete", password=PASSWORD)
    organiser.do(f"/admin/accounts/{other.id}/two-step-off")
    organiser.do("/admin/c/fera2011/agreements/paper", email=other.email)


def _another_challenge(people, organiser):
    base, phase = "/admin/c/other", {"slug": "p", "name": "P", "opens_at": "2030-01-01T00:00"}
    organiser.do("/admin/new", name="Other", slug="other", tracks=["au", "emotion"])
    organiser.do(f"{base}/texts", name="Another")
    organiser.do(f"{base}/rules/au", classes="1, 2", masks="")
    organiser.do(f"{base}/data", {"file": ("data.zip", zip_folder(people.portal.dataset))})
    organiser.do(f"{base}/phases/new", **phase)
    organiser.do(f"{base}/preview")
    organiser.text("/admin")
    organiser.do(f"{base}/published?published=true")
    organiser.do(f"{base}/phases/p/delete")
    organiser.do(f"{base}/data/emotion/test-sets/main/remove")
    organiser.do(f"{base}/data/au/splits/train/remove")
    organiser.do(f"{base}/data/au/remove")
    organiser.do(f"{base}/new-track?start=abaw-va", short_name="va")
    organiser.do(f"{base}/rules/va/remove")
    organiser.do(f"{base}/prepare", clips_and_sheet())
    organiser.do(f"{base}/extras/files", DOCUMENT)
    extras = organiser.do(
        f"{base}/extras/links", title="Kit", url="https://example.org", page=f"{base}/extras"
    )
    organiser.do(_last_number(r'action="([^"]+/remove)', extras))
    replacing = {"train": ("other.zip", other_training_set())}
    organiser.do(organiser.post(f"{base}/data/emotion", replacing).url.path + "/cancel")
    organiser.do(organiser.post(f"{base}/data/emotion", replacing).url.path)
    organiser.do(f"{base}/copy", name="Copy", slug="copy")
    organiser.do(f"{base}/remove", short_name="other")


def _running_the_challenge(people, organiser):
    track, phase = f"{ADMIN}/tracks/au", f"{ADMIN}/phases/benchmark"
    organiser.do(f"{ADMIN}/pages", title="Page", body="Text")
    organiser.do(f"{ADMIN}/announcements", title="News", body="Text", by_mail="true")
    organiser.do(f"{ADMIN}/posts/1", title="Page", body="Other text")
    organiser.do(f"{ADMIN}/posts/1/delete")
    organiser.do(_last_number(r"/admin/mail/\d+/discard", organiser.get("/admin/mail")))
    for action in ("retry", "delete"):
        organiser.do(f"/admin/mail/{action}")
    organiser.do(f"{track}/references", {"file": ("au.zip", people.predictions())}, name="LBP")
    organiser.do(f"{track}/quoted", name="Quoted", score=0.5)
    for removal in re.findall(r'action="([^"]+/remove)', organiser.get(f"{track}/results").text):
        organiser.do(removal)
    for video, decision in (("test_001", "/aside"), ("test_002", "")):
        labels = zipped(people.hidden["au"] | {video: ~people.hidden["au"][video]})
        preview = _after_job(
            organiser, organiser.do(f"{ADMIN}/data/au", {"test": ("labels.zip", labels)})
        )
        organiser.do(f"{preview.url.path}/score")
        _after_job(organiser, form_on(organiser, preview, preview.url.path + decision).send())
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    times = {"opens_at": "2020-01-01T00:00", "closes_at": tomorrow, "private_part": "on"}
    organiser.do(f"{phase}/edit", slug="benchmark", name="Benchmark", **times)
    for action in ("close", "leaderboard?public=true", "finalise"):
        organiser.do(f"{phase}/{action}")
    organiser.do(f"{ADMIN}/eula", text="New terms", requires_signing_again="true")
