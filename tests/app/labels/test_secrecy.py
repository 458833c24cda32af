"""Labels and other people's results stay where they are."""

import re
import shutil
from contextlib import closing

import numpy as np
import pytest

import scorer
from tests.app.labels.readable import comparable, differences, everything_readable
from tests.app.labels.steps import change_evaluations, give_up
from tests.harness.data import case, emotions, files_in, write_dataset
from tests.harness.portal import CLOSES, Portal
from tests.support import CASES


def with_other_labels(folder):
    rng = np.random.default_rng(0)
    for track in ("au", "emotion"):
        truth = scorer.load_truth(track, folder / track / "test")
        for video in truth.manifest.videos:
            labels = truth.labels(video)
            other = "relief" if track == "emotion" else rng.random(labels.shape) < 0.3
            name, content = scorer.label_file(video, other)
            (folder / track / "test" / video / name).write_bytes(content)
    return folder


def test_nothing_before_a_score_depends_on_the_labels(portal, tmp_path):
    """Checks, errors, pages and downloads are the same, byte for byte, under other labels."""

    def replies(portal):
        person = portal.person("a")
        found = {}
        for path in sorted([*CASES.glob("au/*/*"), *CASES.glob("emotion/*/*")]):
            for track in ("au", "emotion"):
                would_score = path.parent.name == "same" and track == path.parent.parent.name
                for call in ("check",) if would_score else ("check", "submissions"):
                    found[path, track, call] = person.upload(
                        call, path.read_bytes(), track, path.name
                    )
        return comparable(found | everything_readable(portal, person))

    swapped = with_other_labels(write_dataset(tmp_path / "swapped"))
    with closing(Portal(tmp_path / "other").load(folder=swapped)) as other:
        ours, theirs = replies(portal), replies(other)
        assert differences(ours, theirs) == []
        assert {200, 422} <= {status for status, _, _ in ours.values()}
        scores = [each.person("b").scored(case("au"), "au")["result"] for each in (portal, other)]
    assert scores[0]["score"] != scores[1]["score"]
    assert scores[0]["signature"] == scores[1]["signature"]


def test_a_hidden_leaderboard_shows_nowhere(contest):
    rival, person = contest.person("rival", name="Rival lab"), contest.person("a")
    rival.scored(case("emotion"), data={"method": "Secret sauce"})
    person.scored(emotions(1))
    organiser = contest.organiser()

    def leaks(viewer):
        texts = {path: reply.text for path, reply in everything_readable(contest, viewer).items()}
        texts |= {mail.subject: mail.body for mail in contest.mails(person.email)}
        del texts["/openapi.json"], texts["/docs"]
        secret = re.compile(r'Rival lab|Secret sauce|0\.55[56]|"rank": ?\d|>Rank<|ranked <strong>')
        return [place for place, text in texts.items() if secret.search(text)]

    assert leaks(organiser)
    for now in (contest.now, CLOSES):
        contest.now = now
        assert leaks(person) == leaks(contest.guest()) == []
    organiser.do("/admin/c/fera2011/phases/challenge/leaderboard?public=true")
    assert len(leaks(contest.guest())) > 10
    organiser.do("/admin/c/fera2011/phases/challenge/leaderboard?public=false")
    assert leaks(contest.guest()) == []


def test_downloads_hold_no_test_label_or_subject(empty_portal, tmp_path):
    folder = write_dataset(tmp_path / "messy")
    emotion = folder / "emotion"
    shutil.copy(CASES / "emotion" / "truth.zip", emotion / "train" / "backup.zip")
    shutil.copy(CASES / "emotion" / "truth.zip", emotion / "test" / "labels.zip")
    (emotion / "train" / "train_001" / "notes.md").write_text("test_001 is fear")
    (emotion / "train" / "train_001" / "train_001-emotion.dat").write_text("# test_001: fear\njoy")
    (emotion / "test" / "fear").mkdir()
    (emotion / "test" / "test_001").rename(emotion / "test" / "fear" / "test_001")
    (emotion / "test" / "test_002" / "test_002.avi").rename(
        emotion / "test" / "test_002" / "test_002_actor_a.avi"
    )
    person = empty_portal.load(folder=folder).person("a")
    train, test = (
        files_in(person.api("GET", f"tracks/emotion/downloads/{split}").content)
        for split in ("train", "test")
    )
    videos = {f"emotion/test/test_{n:03d}/test_{n:03d}.avi" for n in range(1, 135)}
    assert set(test) == videos | {"emotion/manifest.json"}
    assert len(train) == 5
    assert not [name for name, content in train.items() if b"test" in content + name.encode()]
    assert train["emotion/train/train_001/train_001-emotion.dat"] == b"joy\n"
    assert b"train_002,b,train" in train["emotion/subjects.csv"]


def test_profiles_and_scores_by_video_reach_no_participant(portal):
    """Reordering the videos leaves every paired test as it was, so nothing seen may change."""
    person, rival, organiser = portal.person("a"), portal.person("b"), portal.organiser()
    rival.scored(emotions(30))
    person.scored(emotions(20))
    give_up(person)

    def reorder(evaluation):
        start = len(evaluation.profile) - 4 * len(evaluation.per_video)
        header, shares = evaluation.profile[:start], evaluation.profile[start:]
        assert header.rstrip().endswith(b"}")
        evaluation.profile = header + np.frombuffer(shares, "<f4")[::-1].tobytes()
        videos = evaluation.per_video
        evaluation.per_video = dict(zip(videos, reversed(videos.values()), strict=True))

    def seen_by(viewer):
        return comparable(everything_readable(portal, viewer))

    before, organisers_before = seen_by(person), seen_by(organiser)
    change_evaluations(portal, reorder)
    assert differences(before, seen_by(person)) == []
    assert "/submissions/1" in differences(organisers_before, seen_by(organiser))


@pytest.mark.parametrize("text", ["<script>alert(1)</script>", "[x](javascript:alert(1))"])
def test_organisers_markdown_runs_no_script(portal, text):
    organiser = portal.organiser()
    organiser.do("/admin/c/fera2011/texts", name="FERA", description=f"**Bold** {text}")
    page = portal.guest().get("/").text
    assert "<strong>Bold</strong>" in page
    assert "<script>alert" not in page
    assert 'href="javascript' not in page
