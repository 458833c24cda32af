"""What `download` leaves in the folder."""

import io
from pathlib import Path

import pytest

import fera
import scorer
from app.challenges.lookup import list_challenges
from app.core.actor import COMMAND_LINE
from app.datasets.extras import NewLink, add_link, upload_extra
from app.models.challenges import MAIN_TEST_SET
from baseline.data.dataset import load_track
from fera.items import item_table
from fera.unpacking import unpack
from tests.harness.data import zip_of
from tests.harness.portal import OPENS, RELEASE


def test_the_folder_is_a_data_set(remote, server, tmp_path):
    data = remote.download("data")
    assert scorer.load_truth("emotion", "data/emotion/train").labels("train_002") == "fear"
    assert data.truth("au").manifest.videos == ("train_001", "train_002")
    assert len(data.manifest("au").videos) == 6
    track, _ = load_track(tmp_path / data / "emotion", scorer.preset("emotion"))
    assert len(track.predicted["test"].ids) == 134
    with pytest.raises(fera.PortalError, match="Only the organisers"):
        data.truth("emotion", "test")

    edited, lost = (tmp_path / "data/emotion/train").glob("*/*.avi")
    edited.write_text("mine")
    lost.unlink()
    server.line.ranges.clear()
    assert remote.download("data") == data
    assert (server.line.ranges, edited.read_text(), lost.exists()) == ([], "mine", True)


def test_what_comes_later_is_named(remote, contest):
    contest.now = OPENS
    data = remote.download("data")
    assert data.unreleased == {"fera2011-emotion-test.zip": RELEASE}
    with pytest.raises(fera.PortalError, match="Is it released"):
        data.manifest("emotion")
    with pytest.raises(fera.PortalError, match="released at 2030-03-01 02:00:00 UTC"):
        remote.download("data", "emotion", "test")


def test_a_new_zip_replaces_the_files_of_the_last_and_no_others(tmp_path):
    archive, folder = tmp_path / "test.zip", tmp_path / "test"
    archive.write_bytes(zip_of({"test/a/a.avi": "1", "test/b/b.avi": "1", "test/c/c.avi": "1"}))
    unpack(archive, "first", "test")
    (folder / "b/features.npy").write_text("mine")
    archive.write_bytes(zip_of({"test/c/c.avi": "2"}))
    unpack(archive, "second", "test")
    assert {path.name: path.read_text() for path in folder.glob("*/*")} == {
        "features.npy": "mine",
        "c.avi": "2",
    }
    assert not (folder / "a").exists()


def test_an_interrupted_unpacking_is_done_again(tmp_path):
    archive = tmp_path / "test.zip"
    archive.write_bytes(zip_of({"a.avi": "whole", "b.avi": "whole"}))
    (tmp_path / "b.avi").mkdir()
    with pytest.raises(IsADirectoryError):
        unpack(archive, "first", "test")
    (tmp_path / "a.avi").write_text("wh")
    (tmp_path / "b.avi").rmdir()
    unpack(archive, "first", "test")
    assert (tmp_path / "a.avi").read_text() == "whole"


def test_extra_files_are_fetched_and_links_only_named(remote, contest):
    with contest.site.session() as db:
        (challenge,) = list_challenges(db, COMMAND_LINE)
        upload_extra(db, COMMAND_LINE, challenge, "kit.zip", io.BytesIO(b"kit"), "")
        upload_extra(db, COMMAND_LINE, challenge, "late.npz", io.BytesIO(b"late"), MAIN_TEST_SET)
        add_link(db, COMMAND_LINE, challenge, NewLink(title="Videos", url="https://v.example/"))
    contest.now = OPENS
    data = remote.download()
    assert {name: path.read_bytes() for name, path in data.extras.items()} == {"kit.zip": b"kit"}
    assert (data.links, data.unreleased["late.npz"]) == ({"Videos": "https://v.example/"}, RELEASE)
    contest.now = RELEASE
    assert repr(remote.download(extra="late.npz")) == "data/extras/late.npz: SHA-256 matches"
    assert remote.download(track="au").extras == {}
    with pytest.raises(fera.PortalError, match=r"It has: .*kit\.zip"):
        remote.download(extra="kit")


def test_one_table_lists_each_clip_with_its_file(remote):
    table = remote.download().to_frame("emotion")
    train, test = (table[table.split == split] for split in ("train", "test"))
    assert (train.label.tolist(), train.label.cat.codes.tolist()) == (["joy", "fear"], [2, 1])
    assert (len(test), test.label.count(), test.subject.count()) == (134, 0, 0)
    assert [Path(path).stem for path in table.path if Path(path).is_file()] == list(table.video)


def test_a_frame_gets_its_own_image_where_there_is_one(tmp_path):
    for name in ("a/00001.jpg", "a/00003.jpg", "a.mp4", "a.wav", "b.wav", "b.mp4"):
        (tmp_path / "test" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "test" / name).touch()
    manifest = scorer.Manifest(scorer.preset("abaw-va"), ("a", "b"), (3, 1))
    paths = item_table(tmp_path, {"test": manifest}).path
    assert [Path(path).name for path in paths] == ["00001.jpg", "a.mp4", "00003.jpg", "b.mp4"]
