"""Data sets load whole or not at all, by command and by browser."""

import shutil
import tarfile

import numpy as np
import pytest

import scorer
from app.core.errors import PortalError
from tests.harness.data import (
    case,
    emotions,
    files_in,
    video,
    write_dataset,
    zip_folder,
    zip_of,
    zipped,
)
from tests.harness.in_process import invoke
from tests.harness.portal import TWO_PHASES, text_of

DATA = "/admin/c/fera2011/data"
OTHER_CHALLENGE = """
slug = "lab"
name = "Lab set"
eula = "Lab terms"
[au]
aus = [4, 9, 43]
masks = [{when = 45, drops = [43]}]
columns = 45
[emotion]
emotions = ["anger", "contempt", "disgust", "fear", "happy", "sad", "surprise"]
"""


@pytest.fixture
def folder(tmp_path):
    return write_dataset(tmp_path / "set")


def assert_untouched(portal):
    assert "No challenge is published" in portal.organiser().text("/")
    assert list((portal.settings.data_dir / "files").iterdir()) == []


def test_the_command_lists_every_fault_and_loads_nothing(empty_portal, folder):
    (folder / "emotion/test/test_004/test_004-emotion.dat").write_text("glee")
    (folder / "emotion/train/train_002/train_002.avi").unlink()
    au = folder / "au/test/test_002/test_002-au.dat"
    au.write_text(au.read_text().replace("0", "2", 1))
    run = empty_portal.command("import", folder)
    assert run.exit_code == 1
    for fault in ("au/test: ", "test_002 line 1", "glee", "no video file: train_002"):
        assert fault in run.stderr
    assert_untouched(empty_portal)


def test_the_commands_of_a_first_set_up(tmp_path, folder, database_url):
    environment = {"FERA_DATA_DIR": str(tmp_path / "new"), "FERA_DATABASE_URL": database_url or ""}

    def admin(*arguments, stdin=None):
        return invoke("admin", *arguments, environment=environment, stdin=stdin)

    assert "as fera2011" in admin("import", folder).stdout
    add = ("user", "add", "a@example.org", "--password-stdin")
    assert "too common" in admin(*add, stdin="password\n").stderr
    assert admin(*add, stdin="purple tractor sings\n").exit_code == 0
    assert admin("approve", "a@example.org").exit_code == 0
    assert admin("token", "a@example.org").stdout.strip().startswith("fera_")
    assert "/reset/" in admin("user", "rescue", "a@example.org").stdout
    missing = admin("token", "b@example.org")
    assert (missing.exit_code, missing.stdout) == (1, "")


def put_test_video_in_training(folder):
    shutil.copytree(folder / "emotion/test/test_001", folder / "emotion/train/test_001")


def train_on_a_copy(folder):
    shutil.copy(
        folder / "emotion/test/test_003/test_003.avi",
        folder / "emotion/train/train_001/train_001.avi",
    )


def name_videos_after_labels(folder):
    shutil.rmtree(folder / "emotion")
    (folder / "emotion/test").mkdir(parents=True)
    for word in ("joy", "fear"):
        (folder / f"emotion/test/{word}_01.dat").write_text(word)


def toml(text):
    return lambda folder: (folder / "challenge.toml").write_text(text)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (put_test_video_in_training, "is a test video"),
        (train_on_a_copy, "also among the training data"),
        (name_videos_after_labels, "named after their label"),
        (lambda folder: (folder / "au/subjects.csv").write_text("test_001,a,test"), "test_002"),
        (
            lambda folder: (folder / "au/train/train_001/train_001.avi").write_text("x"),
            "not decode",
        ),
        (
            lambda folder: (folder / "emotion/test/test_009/test_009.avi").write_text("no video"),
            "not decode: test_009",
        ),
        (lambda folder: (folder / "au/Training").mkdir(), "same split"),
        (toml('[tracks.va]\npreset = "abaw-va"\nmetrik = "ccc"'), r"tracks.va.*mean metric"),
        (toml('[tracks.media]\npreset = "abaw-va"'), "another meaning"),
        (toml("[au]\naus = [1]\n[tracks.au]"), "Keep one"),
        (toml("name = "), "not valid TOML"),
        (toml(TWO_PHASES.replace("closes_at", "deadline")), "phases.0.deadline"),
        (toml(TWO_PHASES.replace("T03", "T05")), "overlaps"),
        (toml(TWO_PHASES.replace("T03:00:00+00:00", "")), "time of day"),
        (toml("[au]\naus = [1, 1]"), "listed twice"),
    ],
)
def test_faulty_sets_are_refused_whole(empty_portal, folder, spoil, cause):
    spoil(folder)
    with pytest.raises((scorer.Refused, PortalError), match=cause):
        empty_portal.load(folder=folder)
    assert_untouched(empty_portal)


def test_label_rows_are_checked_against_decoded_frames(empty_portal, folder):
    (folder / "au/train/train_001/train_001.avi").write_bytes(video(1))
    (folder / "au/train/train_002/train_002.avi").write_bytes(video(3, shade=99))
    with pytest.raises(scorer.Refused, match=r"train_002 \(1 rows, 3 frames\)"):
        empty_portal.load(folder=folder)
    (folder / "au/train/train_002/train_002.avi").write_bytes(video(1, shade=99))
    assert "Rows match the decoded frames" in empty_portal.load(folder=folder).organiser().text(
        DATA
    )


def test_importing_again_changes_only_what_changed(portal):
    person, organiser = portal.person("a"), portal.organiser()
    organiser.do("/admin/c/fera2011/texts", name="Edited")
    person.scored(emotions(0))
    before = person.api("GET", "status").json()
    portal.load(folder=portal.dataset)
    assert person.api("GET", "status").json() == before
    (portal.dataset / "emotion/test/test_001/test_001-emotion.dat").write_text("joy")
    portal.load(folder=portal.dataset)
    (receipt,) = person.submissions()
    assert (receipt["label_version"], receipt["result"]["score"] < 1) == (2, True)
    assert "Edited" in person.text("/")
    shutil.rmtree(portal.dataset / "emotion/test/test_134")
    with pytest.raises(PortalError, match=r"all 134 .* lack test_134"):
        portal.load(folder=portal.dataset)


def test_a_file_may_move_two_phases_at_once(contest):
    later = TWO_PHASES.replace("T04", "T07").replace("T03", "T06")
    (contest.dataset / "challenge.toml").write_text(later)
    assert "1 Mar 2030, 06:00 UTC" in contest.load(folder=contest.dataset).guest().text("/")


@pytest.mark.parametrize("form", ["zip", "tar", "parts"])
def test_a_challenge_is_set_up_in_the_browser(empty_portal, folder, tmp_path, form):
    organiser = empty_portal.organiser()
    organiser.do("/admin/new", name="FERA", slug="fera2011", tracks=["au", "emotion"])
    if form == "zip":
        wrapped = {f"My data\\{name}": data for name, data in files_in(zip_folder(folder)).items()}
        organiser.do(DATA, {"file": ("set.zip", zip_of(wrapped | {"../../escape.md": "x"}))})
    elif form == "tar":
        with tarfile.open(tmp_path / "set.tgz", "w:gz") as archive:
            archive.add(folder, "set")
        organiser.do(DATA, {"file": ("set.tgz", (tmp_path / "set.tgz").read_bytes())})
    else:
        parts = {
            split: ("x.zip", zip_folder(folder / "emotion" / split)) for split in ("train", "test")
        }
        subjects = ("Book1.csv", (folder / "emotion/subjects.csv").read_bytes())
        organiser.do(f"{DATA}/emotion", parts | {"subjects": subjects})
    assert not list(tmp_path.rglob("escape.md"))
    assert "Train Test, seen Test, unseen Total anger 0 13 14 27" in organiser.text(DATA)
    assert organiser.post("/admin/c/fera2011/published?published=true").status_code == 409
    organiser.do(
        "/admin/c/fera2011/phases/new", slug="open", name="Open", opens_at="2030-01-01T00:00"
    )
    person = empty_portal.person("a")
    assert person.get("/c/fera2011").status_code == person.submit(emotions(1)).status_code == 404
    organiser.do("/admin/c/fera2011/published?published=true")
    assert person.scored(case("emotion"))["result"]["score"] == pytest.approx(0.556, abs=5e-4)


def test_a_preview_shows_a_participants_view_and_spends_nothing(contest):
    organiser = contest.organiser()
    assert "2 of 2 attempts left" in text_of(organiser.do("/admin/c/fera2011/preview"))
    assert "hidden until" in organiser.text("/c/fera2011/leaderboard")
    draft = organiser.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", emotions(1))})
    assert organiser.post(draft.url.path).status_code == 403
    assert organiser.post("/c/fera2011/team", name="Preview").status_code == 403
    organiser.text("/admin")
    assert "No entries yet" in organiser.text("/c/fera2011/leaderboard")


def test_a_damaged_or_oversized_archive_is_refused(portal, folder):
    organiser, whole = portal.organiser(), zip_folder(folder)
    assert "damaged" in text_of(organiser.post(DATA, {"file": ("set.zip", whole[:-99])}))
    portal.settings.max_data_bytes = 10_000
    assert organiser.post(DATA, {"file": ("set.zip", whole)}).status_code == 413


def test_classes_change_only_without_data(portal):
    organiser, rules = portal.organiser(), "/admin/c/fera2011/rules"
    assert organiser.post(f"{rules}/au", classes="1, 2", masks="").status_code == 409
    organiser.do(f"{DATA}/au/remove")
    assert organiser.post(f"{rules}/au", classes="1-4").status_code == 422
    organiser.do(f"{rules}/au", classes="AU1, AU2 12", masks="50: 12")
    assert "are not scored for AU12" in organiser.text("/")
    portal.person("a").scored(emotions(1))
    assert organiser.post(f"{DATA}/emotion/remove").status_code == 409


def test_two_challenges_share_a_server_and_nothing_else(portal, tmp_path):
    old_hand = portal.person("old")
    frames = np.zeros((4, 45), int)
    frames[:2, [3, 8, 42]] = frames[0, 44] = 1
    labels = {"au": {"clip_1": frames}, "emotion": {"clip_1": "contempt", "clip_2": "surprise"}}
    for track, videos in labels.items():
        (tmp_path / "lab" / track / "test").mkdir(parents=True)
        for clip, value in videos.items():
            name, content = scorer.label_file(clip, value)
            (tmp_path / "lab" / track / "test" / name).write_bytes(content)
    (tmp_path / "lab" / "challenge.toml").write_text(OTHER_CHALLENGE)
    portal.load(folder=tmp_path / "lab")
    guest, organiser = portal.person("guest", approved=False), portal.organiser()
    organiser.do("/admin/c/lab/agreements/paper", email=guest.email)

    guessed = frames.copy()
    guessed[0] = 0
    file = zip_of(dict([scorer.label_file("clip_1", guessed)]))
    classes = guest.scored(file, "au", slug="lab")["result"]["partitions"]["overall"]["classes"]
    assert {au: round(c["score"], 2) for au, c in classes.items()} == {
        "AU4": 0.67,
        "AU9": 0.67,
        "AU43": 1,
    }
    receipt = guest.scored(b"clip_1,contempt\nclip_2,happy", slug="lab", name="t.csv")
    assert len(receipt["result"]["partitions"]["overall"]["classes"]) == 7
    old_hand.scored(emotions(1))

    assert (guest.ranking(slug="lab"), guest.ranking()) == ([(1, "guest")], [(1, "old")])
    assert (
        guest.submit(emotions(1)).status_code
        == old_hand.submit(file, slug="lab").status_code
        == 403
    )
    assert guest.submit(zipped({"clip_1": "joy", "clip_2": "joy"}), slug="lab").status_code == 422
    assert organiser.api("GET", f"tracks/emotion/submissions/{receipt['id']}").status_code == 404
    assert organiser.get("/admin/c/lab/labels/1/1").status_code == 404
    assert "Lab terms" in guest.text("/c/lab/eula")
    assert all(name in guest.text("/") for name in ("FERA 2011", "Lab set"))


@pytest.mark.parametrize("split", ["train", "test"])
def test_labels_alone_never_displace_videos(portal, split):
    organiser, path = portal.organiser(), f"tracks/emotion/downloads/{split}"
    before = organiser.api("GET", path).content
    labels = {split: ("labels.zip", zipped({f"{split}_001": "joy"}))}
    assert "Upload the videos with it" in text_of(organiser.post(f"{DATA}/emotion", labels))
    assert organiser.api("GET", path).content == before
