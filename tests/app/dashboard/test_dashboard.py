"""The next step, and reminders of files that were only checked."""

import io
from datetime import timedelta

from app.challenges.lookup import get_challenge
from app.core.actor import COMMAND_LINE
from app.datasets.extras import upload_extra
from app.submissions import drafts
from tests.app.teams.steps import set_phase
from tests.harness.data import PDF, case, emotions
from tests.harness.forms import form_on
from tests.harness.portal import BENCHMARK, CLOSES, PASSWORD, text_of

DASHBOARD = "/c/fera2011/dashboard"


def step(person):
    return person.api("GET", "status").json()["next_step"]


def check(person, content, track="emotion"):
    action = f"/c/fera2011/tracks/{track}/submit"
    return person.do(action, {"file": (f"{track}.zip", content)}).url.path


def test_the_steps_of_someone_who_enters_one_track(contest):
    person = contest.person("a")
    assert "upload your test predictions" in step(person)
    person.scored(emotions(1))
    assert "Upload predictions: Emotions" in person.text(DASHBOARD)
    person.scored(emotions(2))
    assert "Describe your approach" in step(person)
    person.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="Paper")
    assert "Thank you" in step(person)
    contest.now = BENCHMARK
    assert "upload your test predictions" in step(person)


def test_someone_who_withdrew_everything_is_not_thanked(contest):
    person = contest.person("a")
    person.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="Paper")
    entry = person.scored(emotions(1))["id"]
    person.do(f"/submissions/{entry}/status/withdrawn")
    assert "Restore the one that you withdrew, or submit another." in step(person)
    contest.now = CLOSES
    assert step(person).endswith("Restore the one that you withdrew.")
    contest.organiser().do(f"/submissions/{entry}/status/disqualified", reason="Late")
    assert step(person) == "None of your entries counts at present."


def test_an_organiser_is_not_told_to_sign_and_compete(portal):
    assert "You organise this challenge" in step(portal.organiser())


def test_each_unconfirmed_check_has_a_reminder_until_it_is_settled(contest):
    person = contest.person("a")
    paths = check(person, emotions(1)), check(person, case("au"), "au")
    page = person.get(DASHBOARD)
    assert all(page.text.count(f'href="{path}"') == 1 for path in paths)
    assert "No submissions yet" not in page.text
    person.do(paths[1])
    assert "You checked emotion.zip for Emotions" in step(person)
    contest.now += timedelta(seconds=1)
    person.scored(emotions(2))
    assert "/drafts/" not in person.get(DASHBOARD).text
    check(person, emotions(3))
    contest.now = CLOSES
    assert "/drafts/" not in person.get(DASHBOARD).text


def test_an_old_confirm_page_leads_to_its_result(portal):
    person = portal.person("a")
    confirmed, dropped = check(person, emotions(1)), check(person, emotions(2))
    result = person.do(confirmed).url.path
    page = person.get(confirmed)
    assert f'href="{result}"' in page.text
    assert "no attempt" not in text_of(page).lower()
    assert "Your submission is scored" in text_of(person.do(confirmed))
    portal.now += timedelta(hours=25)
    with portal.site.session() as db:
        drafts.forget_expired(db)
    person.do("/login", email=person.email, password=PASSWORD)
    assert person.get(confirmed).url.path == person.do(confirmed).url.path == result
    assert portal.person("b").get(confirmed).status_code == 404
    gone = person.get(dropped)
    assert (gone.status_code, "no attempt" in gone.text) == (404, False)


def test_the_rank_is_shown_only_where_the_leaderboard_is(contest):
    a, b = contest.person("a"), contest.person("b")
    a.scored(emotions(5))
    b.scored(emotions(1))

    def ranks():
        return [each["rank"] for each in a.api("GET", "status").json()["tracks"] if each["rank"]]

    assert (ranks(), "ranked" in a.text(DASHBOARD)) == ([], False)
    set_phase(contest, "challenge", leaderboard="public")
    assert (ranks(), "You are ranked 2 of 2" in a.text(DASHBOARD)) == ([2], True)
    contest.now = BENCHMARK
    assert "In Challenge, you are ranked 2 of 2 for Emotions" in a.text(DASHBOARD)


def test_further_files_are_offered_to_the_approved(portal):
    person, waiting = portal.person("a"), portal.person("b", approved=False)
    with portal.site.session() as db:
        challenge = get_challenge(db, COMMAND_LINE, "fera2011")
        upload_extra(db, COMMAND_LINE, challenge, "kit.py", io.BytesIO(b"print()"), "")
    (extra,) = person.api("GET", "status").json()["extras"]
    assert person.api("GET", f"extras/{extra['id']}").content == b"print()"
    assert "further files and links : kit.py" in person.text(DASHBOARD)
    assert waiting.api("GET", "status").json()["extras"] == []
    assert waiting.api("GET", f"extras/{extra['id']}").status_code == 403


def test_a_check_of_the_sample_hides_no_step_and_any_other_can_be_discarded(contest):
    person = contest.person("a")
    first_step = step(person)
    check(person, person.api("GET", "tracks/emotion/sample").content)
    assert step(person) == first_step
    _, latest = check(person, emotions(1)), check(person, emotions(2))
    assert contest.person("b").post(f"{latest}/discard").status_code == 404
    form_on(person, DASHBOARD, f"{latest}/discard").send()
    assert (step(person), person.attempts_left()) == (first_step, 2)


def test_the_commands_name_the_challenge(portal):
    shown = portal.person("a").text(DASHBOARD)
    assert "fera download --challenge fera2011 fera submit au au.zip --challenge fera2011" in shown


def test_an_organiser_finds_the_challenge_that_they_entered(portal):
    portal.organiser().do("/admin/new", name="Other", slug="other", tracks=["au"])
    chair = portal.organiser_of("other", "chair")
    assert DASHBOARD not in chair.get("/dashboard").text
    chair.do("/c/fera2011/eula", {"file": ("s.pdf", PDF)}, version=1)
    assert f'href="{DASHBOARD}"' in chair.get("/dashboard").text
