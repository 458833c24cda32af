"""Bad data sets are refused before any feature is extracted."""

import re
import shutil
import sys

import pytest

from baseline.errors import BaselineError
from baseline.faces import detection
from baseline.methods.registry import METHODS
from baseline.settings import Extraction
from baseline.synth.dataset import Size, synthesise
from baseline.video import Clip
from tests.baseline.support import BLANK, fera, hide_test_labels, load, write_video


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    synthesise(folder, Size((180, 144), (5, 6), (5, 1, 1), {"au": (5, 1, 1), "emotion": (5, 1, 1)}))
    return folder


@pytest.fixture
def root(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "data")


def refusal(root, *options):
    out = root.parent / "out"
    result = fera("run", root, "--out", out, "--jobs", 1, *options)
    assert result.exit_code == 1
    assert not [path for path in out.rglob("*") if path.is_file()]
    return result.stderr


def edit(path, pattern, replacement):
    path.write_text(re.sub(pattern, replacement, path.read_text()))


def test_corrupt_videos_and_wrong_row_counts_are_listed_together(root):
    (root / "emotion/test/test_002/test_002.avi").write_bytes(b"junk")
    write_video(root / "au/train/train_003/train_003.avi", [BLANK] * 9)
    message = refusal(root)
    assert "test_002.avi cannot be read as a video" in message
    assert re.search(
        r"train_003.avi decodes to 9 frames, but its label file has [56] rows", message
    )


def test_labels_that_count_dropped_frames_are_explained(root):
    video = root / "au/train/train_003/train_003.avi"
    rows = len(video.with_name("train_003-au.dat").read_text().splitlines())
    write_video(video, [BLANK] * 3, times=[0, 1, rows - 1])
    assert f"header claims {rows} frames, but {rows - 3} of them hold no picture" in refusal(root)


def test_files_that_are_not_taken_for_videos_are_named(root):
    for video in root.glob("emotion/train/*/*.avi"):
        video.rename(video.with_suffix(".braw"))
    assert "Not taken for videos: train_001.braw" in refusal(root)


def test_an_opencv_without_cascades_is_named(root, monkeypatch):
    monkeypatch.setattr(detection, "files", lambda package: root)
    detection._cascade_of_thread.cache_clear()
    assert "installed without its face cascades" in refusal(root)


def test_too_few_subjects(root):
    edit(root / "au/subjects.csv", "actor0[45]", "ACTOR01")
    assert "too few training subjects: subjects.csv names 3, and 5 folds" in refusal(root)


def test_too_few_subjects_without_a_table(root):
    (root / "au/subjects.csv").unlink()
    assert "its videos show at most 5" in refusal(root, "--folds", 6, "--track", "au")


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("au/train/train_002/*.dat", "has no labels: train_002"),
        ("emotion/test/test_001/*.dat", "has no labels: test_001"),
        ("emotion/train/*/*.avi", "emotion/train has labels but no videos"),
    ],
)
def test_missing_files(root, pattern, cause):
    for path in root.glob(pattern):
        path.unlink()
    assert cause in refusal(root)


def test_a_labelled_video_that_is_missing_is_not_dropped_silently(root):
    (root / "au/test/test_002/test_002.avi").unlink()
    assert "has no video file: test_002" in refusal(root)
    (root / "au/test/test_002/test_002.avi").symlink_to(root / "nowhere")
    assert "has no video file: test_002" in refusal(root)


def test_a_training_video_without_a_subject(root):
    edit(root / "au/subjects.csv", "train_004.*\n", "")
    assert "names no training subject for train_004" in refusal(root)


@pytest.mark.parametrize("text", ["{", "[]", '{"emotions": ["glad", "sad"]}'])
def test_a_bad_protocol(root, text):
    (root / "au/protocol.json").write_text(text)
    assert refusal(root).startswith("Download au/protocol.json again.")


def test_a_folder_that_is_no_data_set(root):
    assert "has no folder such as au/train or emotion/train" in refusal(root / "au")


def test_videos_without_faces(root):
    for video in root.glob("emotion/train/*/*.avi"):
        write_video(video, [BLANK] * 2)
    result = fera("run", root, "--out", root.parent / "out", "--track", "emotion", "--jobs", 1)
    assert "A face was found for only 0" in result.stderr


def test_synth_leaves_a_folder_in_use_alone(root):
    assert "is not empty" in fera("synth", root).stderr


@pytest.mark.parametrize(
    ("library", "extra", "options"),
    [("joblib", "baseline", ()), ("distributed", "cluster", ("--scheduler", "127.0.0.1:1"))],
)
def test_a_missing_extra_is_named(root, monkeypatch, library, extra, options):
    monkeypatch.delitem(sys.modules, "baseline.workers")
    monkeypatch.setitem(sys.modules, library, None)
    assert f'pip install "fera-portal[{extra}]"' in refusal(root, *options)


def test_a_malformed_scheduler_address(root):
    assert "such as tcp://HOST:8786" in refusal(root, "--scheduler", "tcp://127.0.0.1:port")


def test_the_same_seed_draws_the_same_data_set(tiny, tmp_path):
    def contents(folder):
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    size = Size((180, 144), (5, 6), (5, 1, 1), {"au": (5, 1, 1), "emotion": (5, 1, 1)})
    for seed in (0, 1):
        synthesise(tmp_path / str(seed), size, seed)
        assert (contents(tmp_path / str(seed)) == contents(tiny)) == (seed == 0)


@pytest.mark.parametrize("method", ["lbp", "cert"])
def test_the_papers_methods_cannot_pick_one_of_two_people(root, method):
    clip = Clip(root / "au/train/train_001/train_001.avi", side="left")
    with pytest.raises(BaselineError, match=r"two people.*--method landmarks"):
        METHODS[method].extractor(Extraction()).extract(clip)


@pytest.mark.parametrize("track", ["au", "emotion"])
def test_a_test_set_without_labels_is_no_fault(root, track):
    hide_test_labels(root)
    (root / track / "test/README.txt").write_text("The test videos.")
    loaded, hidden = load(root, track)
    assert (loaded.predicted["test"].ids, hidden) == (("test_001", "test_002"), {})
