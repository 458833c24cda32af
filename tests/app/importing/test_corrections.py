"""An organiser changes a running challenge, and nothing else changes unnoticed."""

import io
import random
import re
import shutil
import tarfile
from datetime import timedelta

import pytest

from app.core.errors import Conflict, Invalid
from tests.harness.data import case, emotions, files_in, video, zip_folder
from tests.harness.portal import BENCHMARK, CLOSES, OPENS, RELEASE, TWO_PHASES, text_of

ADMIN = "/admin/c/fera2011"
ONE_PHASE = TWO_PHASES.split("\n\n")[0]


def with_other_labels(portal, *tracks):
    folder = shutil.copytree(portal.dataset, portal.folder / "changed")
    for track in tracks:
        file = sorted((folder / track / "test").rglob("*.dat"))[0]
        text = file.read_text()
        other = "fear" if "joy" in text else "joy"
        file.write_text(other if track == "emotion" else str(1 - int(text[0])) + text[1:])
    return folder


def upload(organiser, folder):
    return organiser.post(f"{ADMIN}/data", {"file": ("data.zip", zip_folder(folder))})


def set_deadline(organiser, closes_at, **more):
    times = {"opens_at": OPENS.isoformat(), "closes_at": closes_at}
    organiser.do(f"{ADMIN}/phases/challenge/edit", slug="challenge", name="Open", **times, **more)


def rewrite(portal, old, new):
    file = portal.dataset / "challenge.toml"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    portal.load(folder=portal.dataset)


def phase_seen_by(person):
    return person.api("GET", "status").json()["tracks"][0]


def test_a_ranking_is_not_made_final_while_a_fix_waits(contest):
    person, organiser = contest.person("a"), contest.organiser()
    person.scored(emotions(3))
    person.scored(case("au"), "au")
    contest.now = CLOSES
    first = upload(organiser, with_other_labels(contest, "au", "emotion"))
    second = organiser.do(first.url.path)
    assert "Another label fix is waiting" in text_of(second)
    refusal = organiser.post(f"{ADMIN}/phases/challenge/finalise")
    assert "Label version 2 of Emotions is not in force" in text_of(refusal)
    organiser.do(f"{second.url.path}/aside")
    assert "not in force" not in organiser.text("/admin")
    organiser.do(f"{ADMIN}/phases/challenge/finalise")
    assert [organiser.board(track)["label_version"] for track in ("au", "emotion")] == [2, 1]


def test_importing_the_first_folder_again_does_not_undo_a_label_fix(contest):
    person, organiser = contest.person("a"), contest.organiser()
    person.scored(emotions(3))
    fixed = with_other_labels(contest, "emotion")
    preview = upload(organiser, fixed).url.path
    assert upload(organiser, fixed).url.path == preview
    organiser.do(preview)
    with pytest.raises(Conflict, match="version 1, while version 2 is in force"):
        contest.load(folder=contest.dataset)
    organiser.do(f"{preview[:-1]}1")
    with pytest.raises(Conflict, match="version 2, while version 1 is in force"):
        contest.load(folder=fixed)


def test_a_wrong_upload_before_any_submission_is_undone_by_the_right_one(contest):
    organiser, wrong = contest.organiser(), with_other_labels(contest, "emotion")
    next((wrong / "emotion/test").rglob("*.avi")).write_bytes(video(shade=77))
    for each in (wrong, contest.dataset):
        organiser.do(f"{ADMIN}/data", {"file": ("data.zip", zip_folder(each))})
    assert contest.person("a").scored(emotions(0))["result"]["score"] == 1


def test_an_import_cannot_make_phases_overlap(contest):
    rewrite(contest, 'name = "Benchmark"', 'name = "Benchmark"\nattempts = 3')
    file = contest.dataset / "challenge.toml"
    file.write_text(file.read_text().replace("attempts = 3", ""))
    edit = {"slug": "benchmark", "name": "Benchmark", "opens_at": BENCHMARK.isoformat()}
    contest.organiser().do(f"{ADMIN}/phases/benchmark/edit", **edit)
    with pytest.raises(Invalid, match="overlaps"):
        rewrite(contest, CLOSES.isoformat(), "2030-03-01T10:00:00Z")


def test_moving_a_deadline_does_not_release_the_test_set(empty_portal):
    organiser, edit = empty_portal.load(ONE_PHASE).organiser(), f"{ADMIN}/phases/challenge/edit"
    set_deadline(organiser, "2030-06-01T00:00")
    empty_portal.now = RELEASE
    sooner = {"opens_at": OPENS.isoformat(), "closes_at": "2030-03-05T00:00"}
    assert "released at once" in text_of(organiser.post(edit, slug="challenge", name="C", **sooner))


def test_closing_a_benchmark_leaves_its_leaderboard_public(portal):
    portal.now = RELEASE
    portal.organiser().do(f"{ADMIN}/phases/benchmark/close")
    person = portal.person("a")
    assert (phase_seen_by(person)["state"], person.ranking()) == ("closed", [])


def test_a_grant_gives_an_attempt_also_after_the_limit_was_lowered(contest):
    person, organiser = contest.person("a"), contest.organiser()
    for wrong in (1, 2):
        person.scored(emotions(wrong))
    set_deadline(organiser, CLOSES.isoformat(), attempts=1)
    grant = {"round": "emotion/challenge", "reason": "A fault"}
    organiser.do(f"/admin/c/fera2011/participants/{person.id}/grant", **grant)
    assert person.attempts_left() == 1


def test_an_import_applies_only_what_changed_in_the_file(empty_portal):
    page = '\n[[pages]]\ntitle = "Rules"\nbody = "From the file"'
    portal = empty_portal.load(f'name = "First"\neula = "From the file"\n{ONE_PHASE}{page}')
    portal.now = RELEASE
    person, organiser = portal.person("a"), portal.organiser()
    set_deadline(organiser, "2030-03-01T09:00")
    organiser.do(f"{ADMIN}/texts", name="Second")
    organiser.do(f"{ADMIN}/eula", text="From the browser")
    organiser.do(f"{ADMIN}/posts/1", title="Rules", body="From the browser")
    rewrite(portal, 'name = "Challenge"', 'name = "Challenge"\nattempts = 3')
    phase = phase_seen_by(person)
    assert (phase["closes_at"], phase["attempts_allowed"]) == ("2030-03-01T09:00:00Z", 3)
    for path in ("eula", "posts/1"):
        assert "From the browser" in person.text(f"/c/fera2011/{path}")
    assert "Second" in person.text("/c/fera2011")
    rewrite(portal, "From the file", "Newer")
    rewrite(portal, CLOSES.isoformat(), "2030-03-01T10:00:00Z")
    assert "Newer" in person.text("/c/fera2011/posts/1")
    assert phase_seen_by(person)["closes_at"] == "2030-03-01T10:00:00Z"


def test_extending_a_deadline_does_not_take_the_test_set_back(empty_portal):
    portal = empty_portal.load(ONE_PHASE)
    portal.now = RELEASE
    set_deadline(portal.organiser(), (CLOSES + timedelta(days=30)).isoformat())
    assert phase_seen_by(portal.person("a"))["state"] == "open"


def test_clearing_a_deadline_does_not_publish_the_leaderboard(empty_portal):
    portal = empty_portal.load(ONE_PHASE)
    portal.now = RELEASE
    person = portal.person("a")
    person.scored(emotions(3))
    set_deadline(portal.organiser(), "")
    assert phase_seen_by(person)["closes_at"] is None
    assert person.api("GET", "tracks/emotion/leaderboard").status_code == 403


@pytest.mark.parametrize(("relabelled", "status"), [((), 200), (("emotion",), 409)])
def test_a_video_can_be_repaired_but_not_swapped_for_another(contest, relabelled, status):
    person = contest.person("a")
    person.scored(emotions(3))
    folder = with_other_labels(contest, *relabelled)
    next((folder / "emotion/test").rglob("*.avi")).write_bytes(video(shade=77))
    organiser, download = contest.organiser(), "tracks/emotion/downloads/test"
    before, answer = files_in(person.api("GET", download).content), upload(organiser, folder)
    assert answer.status_code == status
    if status == 200:
        assert "Replace the media of 1 video" in text_of(answer)
        organiser.do(answer.url.path)
    after = files_in(person.api("GET", download).content)
    assert sum(before[name] != after[name] for name in before) == (1 if status == 200 else 0)


def test_a_removed_baseline_ties_nothing_and_leaves_no_score_behind(portal):
    organiser, references = portal.organiser(), f"{ADMIN}/tracks/emotion/references"
    person = portal.person("a")
    for wrong in (30, 0):
        organiser.do(references, {"file": ("b.zip", emotions(wrong))}, name="Trial")
        (row,) = person.board()["references"]
        assert row["partitions"]["overall"]["score"] == row["score"]
        assert organiser.post(f"{ADMIN}/data/emotion/remove").status_code == 409
        organiser.do(f"{references}/{row['submission_id']}/remove")
    organiser.do(f"{ADMIN}/data/emotion/remove")
    entry = person.scored(case("au"), "au")
    assert organiser.post(f"{ADMIN}/tracks/au/references/{entry['id']}/remove").status_code == 404


def test_uploads_that_would_load_less_than_was_meant_are_refused(portal):
    organiser, folder = portal.organiser(), with_other_labels(portal)

    def refusal_of(name, content):
        return text_of(organiser.post(f"{ADMIN}/data", {"file": (name, bytes(content))}))

    noise = random.Random(1).randbytes(300_000)
    next((folder / "emotion/test").rglob("*.avi")).write_bytes(noise)
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as tar:
        tar.add(folder, "data")
    damaged = bytearray(file.getvalue())
    damaged[damaged.index(noise[150_000:150_016])] ^= 255
    assert "damaged" in refusal_of("data.tgz", damaged)
    (folder / "emotion/test").rename(folder / "emotion/test_old")
    assert "not that of a split" in refusal_of("data.zip", zip_folder(folder))


def test_a_deadline_cannot_be_set_before_a_submission(contest):
    person, organiser = contest.person("a"), contest.organiser()
    contest.now = RELEASE + timedelta(minutes=30, microseconds=5)
    entry = person.scored(emotions(3))
    early = {"opens_at": OPENS.isoformat(), "closes_at": "2030-03-01T02:30"}
    refusal = organiser.post(f"{ADMIN}/phases/challenge/edit", slug="challenge", name="C", **early)
    assert "A submission arrived after this time" in text_of(refusal)
    organiser.do(f"{ADMIN}/phases/challenge/close")
    assert phase_seen_by(person)["closes_at"] == "2030-03-01T02:30:01Z"
    organiser.do(f"/submissions/{entry['id']}/status/disqualified", reason="Late")
    set_deadline(organiser, early["closes_at"])
    assert phase_seen_by(person)["state"] == "closed"


def test_a_test_release_that_was_left_empty_is_shown_empty(contest):
    def shown(phase):
        form = contest.organiser(phase).get(f"{ADMIN}/phases/{phase}/edit").text
        return re.search(r'name="test_release_at"[^>]* value="(.*?)"', form)[1]

    assert (shown("challenge"), shown("benchmark")) == ("2030-03-01T02:00", "")


def test_a_label_fix_shows_what_it_changes_and_tells_entrants(contest):
    person, idle, organiser = contest.person("a"), contest.person("b"), contest.organiser()
    person.scored(emotions(3))
    folder = with_other_labels(contest, "emotion") / "emotion/test"
    one = {"test": ("test_001-emotion.dat", b"joy")}
    assert "labels of all 134" in text_of(organiser.post(f"{ADMIN}/data/emotion", one))
    all_of_them = {"test": ("test.zip", zip_folder(folder))}
    preview = organiser.do(f"{ADMIN}/data/emotion", all_of_them, note="It is joy")
    assert "labels of 1 video: test_001." in text_of(preview)
    organiser.do(preview.url.path)
    mail = contest.mails(person.email)[-1]
    assert ("rescored" in mail.subject, "joy" in mail.body) == (True, False)
    assert not [mail for mail in contest.mails(idle.email) if "rescored" in mail.subject]
