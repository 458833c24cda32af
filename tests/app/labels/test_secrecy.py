"""Labels and other people's results stay where they are."""

import re
import shutil
from contextlib import closing

import numpy as np
import pytest

import scorer
from tests.harness.data import case, emotions, files_in, write_dataset
from tests.harness.portal import CLOSES, Portal
from tests.support import CASES


def everything_readable(portal, person):
    """Every GET route, for each choice of its parameters that might exist."""
    choices = {
        "slug": ["fera2011"],
        "track": ["au", "emotion"],
        "split": ["train", "test"],
        "table": ["leaderboard", "classes"],
        "form": ["csv", "json", "tex"],
    }
    for route in portal.app.routes:
        paths = [route.path] if "GET" in route.methods else []
        for name in re.findall(r"{(\w+)}", route.path):
            values = choices.get(name, ["1", "2"])
            paths = [path.replace(f"{{{name}}}", value) for path in paths for value in values]
        for path in paths:
            yield path, person.api("GET", path)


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
    """Scenario 12, for checks and errors and for every page and download besides."""

    def replies(portal):
        person = portal.person("a")
        found = {}
        for path in sorted(CASES.glob("*/*/*")):
            for track in ("au", "emotion"):
                would_score = path.parent.name == "same" and track == path.parent.parent.name
                for call in ("check",) if would_score else ("check", "submissions"):
                    found[path, track, call] = person.upload(
                        call, path.read_bytes(), track, path.name
                    )
        found |= dict(everything_readable(portal, person))
        session_bound = re.compile(rb'name="_csrf" value="\w+"')
        del found["/account/two-step"]
        return {
            key: (reply.status_code, dict(reply.headers), session_bound.sub(b"", reply.content))
            for key, reply in found.items()
        }

    swapped = with_other_labels(write_dataset(tmp_path / "swapped"))
    with closing(Portal(tmp_path / "other").load(folder=swapped)) as other:
        ours, theirs = replies(portal), replies(other)
        assert [key for key in ours if ours[key] != theirs[key]] == []
        assert {200, 422} <= {status for status, _, _ in ours.values()}
        scores = [each.person("b").scored(case("au"), "au")["result"] for each in (portal, other)]
    assert scores[0]["score"] != scores[1]["score"]
    assert scores[0]["signature"] == scores[1]["signature"]


def test_a_hidden_leaderboard_shows_nowhere(contest):
    """Scenario 13."""
    rival, person = contest.person("rival", name="Rival lab"), contest.person("a")
    rival.scored(case("emotion"), data={"method": "Secret sauce"})
    person.scored(emotions(1))
    organiser = contest.organiser()

    def leaks(viewer):
        texts = {path: reply.text for path, reply in everything_readable(contest, viewer)}
        texts |= {mail.subject: mail.body for mail in contest.mails(person.email)}
        del texts["/openapi.json"], texts["/docs"]
        secret = re.compile(r'Rival lab|Secret sauce|0\.556|"rank"|>Rank<')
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
    """Scenario 14."""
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
    assert list(test) == [f"emotion/test/test_{n:03d}/test_{n:03d}.avi" for n in range(1, 135)]
    assert len(train) == 5
    assert not [name for name, content in train.items() if b"test" in content + name.encode()]
    assert train["emotion/train/train_001/train_001-emotion.dat"] == b"joy\n"
    assert b"train_002,b,train" in train["emotion/subjects.csv"]


def test_the_paired_tests_inputs_reach_nobody(portal):
    person = portal.person("a")
    person.scored(emotions(1))
    person.scored(emotions(2))
    for path, reply in everything_readable(portal, person):
        is_listing = path.endswith(("/manifest", "/sample", "/test", "/format", "/submit", "/file"))
        assert is_listing or b"test_001" not in reply.content, path
    assert "test_001 0.00" in portal.organiser().text("/submissions/1")


@pytest.mark.parametrize("text", ["<script>alert(1)</script>", "[x](javascript:alert(1))"])
def test_organisers_markdown_runs_no_script(portal, text):
    organiser = portal.organiser()
    organiser.do("/admin/c/fera2011/texts", name="FERA", description=f"**Bold** {text}")
    page = portal.guest().get("/").text
    assert "<strong>Bold</strong>" in page
    assert "<script>alert" not in page
    assert 'href="javascript' not in page
