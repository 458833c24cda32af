"""What an organiser is asked about, and what not."""

from datetime import timedelta

import pytest

from tests.app.importing.checks.sets import write_set
from tests.app.web.busy_portal import clips_and_sheet, other_training_set
from tests.harness.data import emotions, video, write_tracks, zip_folder, zip_of, zipped
from tests.harness.forms import form_on
from tests.harness.portal import CLOSES, RELEASE, text_of

ADMIN = "/admin/c/fera2011"
EDIT = f"{ADMIN}/phases/challenge/edit"
ASKED = "Nothing has changed yet"


@pytest.fixture
def organiser(contest):
    return contest.organiser()


def question_in(response):
    """The consequences that a page asks about, or nothing."""
    assert response.status_code in (200, 409), text_of(response)
    return text_of(response).partition("this would:")[2].partition(ASKED)[0]


def agree_to(person, question):
    return form_on(person, question, field="_confirmed").send()


def test_a_phase_asks_about_each_loss_and_saves_nothing(organiser):
    later = {"opens_at": "2030-03-01T02:30", "test_release_at": "2030-03-01T02:40"}
    before = form_on(organiser, EDIT).values["_stored"]
    for typed, words in [
        (later, "Stop “Challenge”, which is running. Nobody can submit until 1 Mar 2030, 02:40"),
        (later, "Stop serving the au training set, the emotion training set, the au test set"),
        ({"team_size": 2}, "Lower the team size in “Challenge” from no limit to 2."),
        ({"attempts": 1}, "Lower the attempts in “Challenge” from 2 to 1."),
        ({"attempts_per_day": 1}, "Lower the attempts per day"),
        ({"closes_at": "2030-03-01T02:30"}, "deadline of “Challenge” forward to 1 Mar 2030, 02:30"),
        ({"ranking": "last"}, "Change the ranking of “Challenge” from “best” to “last”."),
        ({"feedback": "full"}, "Change the feedback"),
        ({"slug": "other"}, "Change the short name"),
        ({"leaderboard": "public"}, "Publish the leaderboard"),
    ]:
        assert words in question_in(form_on(organiser, EDIT).send(**typed))
    assert form_on(organiser, EDIT).values["_stored"] == before


def test_each_button_that_takes_something_away_asks(contest, organiser):
    organiser.do(f"{ADMIN}/pages", title="Rules", body="Be fair")
    organiser.do(f"{ADMIN}/extras/files", {"file": ("kit.py", b"print()")})
    organiser.do(f"{ADMIN}/extras/links", title="Media", url="https://example.org")
    for action, words in {
        "published?published=false": "Hide the challenge",
        "phases/challenge/close": "Close “Challenge” at once",
        "phases/benchmark/delete": "Delete the phase “Benchmark”",
        "data/au/splits/train/remove": "Erase the au training set",
        "data/au/test-sets/main/remove": "Erase the au test set “main”",
        "rules/au/remove": "Remove the track au",
        "posts/1/delete": "Erase the page “Rules”",
        "extras/1/remove": "Erase the extra file kit.py",
        "extras/2/remove": "Remove the link Media",
    }.items():
        assert words in question_in(organiser.post(f"{ADMIN}/{action}"))
    contest.now = CLOSES
    assert "final" in question_in(organiser.post(f"{ADMIN}/phases/challenge/finalise"))
    assert "Reopen" in question_in(form_on(organiser, EDIT).send(closes_at="2030-03-01T03:30"))


def test_harmless_changes_are_saved_without_a_question(organiser):
    benchmark = form_on(organiser, f"{ADMIN}/phases/benchmark/edit")
    past = {"opens_at": "2029-01-01T00:00", "closes_at": "2029-02-01T00:00"}
    validation = {
        "val": ("val.zip", zip_of({"v.txt": "joy", "v.avi": video(9)})),
        "subjects": ("subjects.csv", "video,subject,split\nv,a,val"),
    }
    for answer in (
        form_on(organiser, EDIT).send(name="Main", attempts=5, closes_at="2030-03-01T03:30"),
        benchmark.send(leaderboard="hidden"),
        form_on(organiser, f"{ADMIN}/texts").send(summary="New", contact="us@example.org"),
        organiser.post(f"{ADMIN}/pages", title="Rules", body="Be fair"),
        organiser.post(f"{ADMIN}/posts/1", title="Rules", body="Be very fair"),
        organiser.post(f"{ADMIN}/extras/files", {"file": ("kit.py", b"print()")}),
        organiser.post(f"{ADMIN}/new-track?start=abaw-va", short_name="va"),
        organiser.post(f"{ADMIN}/phases/new", name="Past", slug="past", **past),
        organiser.post(f"{ADMIN}/data/emotion", validation),
    ):
        assert (answer.status_code, question_in(answer)) == (200, "")


def test_a_hidden_challenge_asks_only_about_what_is_erased(organiser):
    organiser.do(f"{ADMIN}/published?published=false")
    assert not question_in(form_on(organiser, EDIT).send(attempts=1, slug="other"))
    assert not question_in(organiser.post(f"{ADMIN}/texts", name="Another name"))
    training = {"train": ("t.zip", other_training_set())}
    assert "erase its present zip" in question_in(organiser.post(f"{ADMIN}/data/emotion", training))


def test_an_answer_covers_only_the_consequences_that_were_shown(contest, organiser):
    contest.person("a")
    question = organiser.post(f"{ADMIN}/eula", text="New", requires_signing_again=True)
    assert "Cancel 1 approval and" in question_in(question)
    person = contest.person("b")
    again = agree_to(organiser, question)
    assert "Cancel 2 approvals and" in question_in(again)
    assert person.submit(emotions(1)).status_code == 201
    agree_to(organiser, again)
    assert person.submit(emotions(2)).status_code == 403


def test_the_same_eula_from_an_older_tab_cancels_no_approval_unasked(contest, organiser):
    first, second = (form_on(organiser, f"{ADMIN}/eula") for _ in range(2))
    agree_to(organiser, first.send(requires_signing_again="true"))
    person = contest.person("a")
    stale = second.send(requires_signing_again="true")
    assert "Version: It is now “2”" in text_of(stale)
    question = question_in(form_on(organiser, stale).send())
    assert "Cancel 1 approval" in question
    assert "version 3 of the EULA, with the same text" in question
    assert person.submit(emotions(1)).status_code == 201


def test_the_same_data_with_a_challenge_file_lists_all_that_it_changes(contest, organiser):
    organiser.do(EDIT, **form_on(organiser, EDIT).values | {"attempts": 10})
    organiser.do(f"{ADMIN}/phases/benchmark/delete")
    organiser.do(f"{ADMIN}/texts", name="FERA 2011", description="Hours of work")
    organiser.do(f"{ADMIN}/extras/files", {"file": ("Features", b"1, 2")}, test_set="second")
    (contest.dataset / "challenge.toml").write_text(f"""
        name = "Other"
        description = "Short"
        eula = "Other terms"
        links = [{{ title = "Features", url = "https://example.org" }}]
        [[phases]]
        slug = "challenge"
        name = "Challenge"
        attempts = 3
        opens_at = 2030-03-01T01:00:00
        test_release_at = {RELEASE.isoformat()}
        closes_at = {(CLOSES - timedelta(minutes=10)).isoformat()}
    """)
    home = contest.guest().text("/")
    question = organiser.post(f"{ADMIN}/data", {"file": ("set.zip", zip_folder(contest.dataset))})
    for words in (
        "Rename the challenge to “Other”",
        "Publish version 2 of the EULA",
        "forward to 1 Mar 2030, 02:50",
        "from 10 to 3",
        "Replace the extra file Features by a link",
        "Release at once Features",
        "written in the browser: the description",
    ):
        assert words in question_in(question)
    assert contest.guest().text("/") == home
    assert organiser.get("/c/fera2011/extras/1").content == b"1, 2"
    assert "checked and loaded" in text_of(agree_to(organiser, question))
    assert "Other" in contest.guest().text("/")


def test_a_zip_for_another_challenge_adds_no_track_unasked(contest, organiser, tmp_path):
    write_tracks(tmp_path / "other", {"abaw-va": "abaw-va"})
    (tmp_path / "other/challenge.toml").unlink()
    question = organiser.post(f"{ADMIN}/data", {"file": ("o.zip", zip_folder(tmp_path / "other"))})
    assert "Add the public track abaw-va, and serve its data under" in question_in(question)
    refusal = contest.command("import", tmp_path / "other", "--challenge", "fera2011")
    assert (refusal.exit_code, "Add the public track" in refusal.stderr) == (1, True)
    assert "valence" not in contest.guest().text("/")


def test_data_is_not_offered_under_the_starter_eula_unasked(empty_portal, tmp_path):
    write_tracks(tmp_path / "set", {"va": "abaw-va"}, 'slug = "faces"\nname = "Faces"\n')
    refusal = empty_portal.command("import", tmp_path / "set")
    assert refusal.exit_code == 1
    assert "Offer the data at once under the starter EULA" in refusal.stderr
    assert empty_portal.guest().get("/c/faces").status_code == 404
    assert not [path for path in empty_portal.site.store.folder.rglob("*") if path.is_file()]
    file = tmp_path / "set/challenge.toml"
    file.write_text('eula = "Our terms"\n' + file.read_text())
    assert empty_portal.command("import", tmp_path / "set").exit_code == 0


@pytest.mark.parametrize("is_used", [False, True])
def test_dates_that_come_later_replace_the_default_phase_unless_it_is_used(
    empty_portal, tmp_path, is_used
):
    empty_portal.now, labels = None, {"a": "joy", "b": "fear"}
    folder = write_set(tmp_path / "set", {"test": labels})
    first = empty_portal.command("import", folder)
    assert "“Benchmark” is open to approved participants, with no deadline." in first.stdout
    person = empty_portal.person("a")
    if is_used:
        person.scored(zipped(labels), slug="lab")
    with (folder / "challenge.toml").open("a") as file:
        file.write('[[phases]]\nslug = "c"\nname = "Contest"\n')
        file.write("opens_at = 2099-04-01T09:00:00\ncloses_at = 2099-05-01T09:00:00\n")
    said = "This overlaps “Benchmark”" if is_used else "Delete the phase “Benchmark”"
    assert said in empty_portal.command("import", folder).stderr
    assert empty_portal.command("import", folder, "--yes").exit_code == int(is_used)
    phases = [each["phase"] for each in person.api("GET", "status", "lab").json()["tracks"]]
    assert phases == (["benchmark"] if is_used else ["c"])


def test_yes_does_not_accept_misaligned_labels(empty_portal, tmp_path):
    (folder := tmp_path / "set/abaw-va/test").mkdir(parents=True)
    (folder / "a.txt").write_text("valence,arousal\n0.1,0.2\n0.3,0.1\n0.2,0.4\n")
    (folder / "a.avi").write_bytes(video(4))
    refusal = empty_portal.command("import", tmp_path / "set", "--yes")
    assert refusal.exit_code == 1
    assert "a (3 rows, 4 frames)" in refusal.stderr
    assert "again with --accept-misaligned" in refusal.stderr
    assert empty_portal.command("import", tmp_path / "set", "--accept-misaligned").exit_code == 0


def test_labels_that_were_not_agreed_to_never_score_anything(portal):
    """A label version that is rolled back gives its id to the next one."""
    organiser, upload = portal.organiser(), f"{ADMIN}/data/emotion"
    assert "of 9 videos" in question_in(organiser.post(upload, {"test": ("a.zip", emotions(9))}))
    organiser.do(upload, {"test": ("b.zip", emotions(3))})
    assert portal.person("a").scored(emotions(3))["result"]["score"] == 1


@pytest.mark.parametrize("short_name", ["mood", "feeling"])
def test_clips_and_a_sheet_keep_an_empty_tracks_own_rules(portal, short_name):
    organiser, page = portal.organiser(), f"{ADMIN}/rules/{short_name}"
    rules = {"title": "Ours", "classes": "B, A", "metric": "f1", "outside_data": "None allowed"}
    organiser.do(f"{ADMIN}/new-track?start=class", short_name=short_name, **rules)
    organiser.do(f"{ADMIN}/prepare", clips_and_sheet())
    assert form_on(organiser, page, page).values.items() >= rules.items()
    assert "This track holds data" in organiser.text(page)


def test_a_sheet_that_does_not_fit_a_tracks_own_rules_is_refused(portal):
    organiser = portal.organiser()
    organiser.do(f"{ADMIN}/new-track?start=class", short_name="mood", classes="a, c")
    refusal = organiser.post(f"{ADMIN}/prepare", clips_and_sheet())
    assert "track mood do not allow b as a clip's label" in text_of(refusal)
