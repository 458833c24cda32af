"""Runs on another tool's per-frame files, with no video at all."""

import shutil

import numpy as np
import pytest

import scorer
from tests.baseline.support import fera, hide_test_labels, tables

EMOTIONS = scorer.preset("emotion").classes
HEADER = "frame,AU01,AU04,AU12,AU15,AU26,anger,fear,happiness,sadness,input"


def py_feat_file(path, active):
    """Frames x 5 flags become noisy AU columns, and four of them emotion columns too."""
    rng = np.random.default_rng(list(path.name.encode()))
    values = 0.6 * active[:, [0, 1, 2, 3, 4, 0, 1, 2, 4]] + rng.uniform(0, 0.3, (len(active), 9))
    rows = [f"{n},{','.join(map(str, row))},{path.stem}.avi" for n, row in enumerate(values)]
    rows[3] = f"3{',' * 10}{path.stem}.avi"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([HEADER, *rows]))


@pytest.fixture
def root(tmp_path):
    subjects = ["video,subject,split"]
    for split, count in (("train", 15), ("test", 10)):
        for number in range(count):
            video, emotion = f"{split}_{number + 1:03d}", number % 5
            (folder := tmp_path / "data" / "emotion" / split / video).mkdir(parents=True)
            (folder / f"{video}-emotion.dat").write_text(EMOTIONS[emotion])
            py_feat_file(tmp_path / "tool" / f"{video}.csv", np.eye(5)[[emotion] * 20])
            subjects.append(f"{video},s{number // 5 + 2 * (split == 'test')},{split}")
    (tmp_path / "data" / "emotion" / "subjects.csv").write_text("\n".join(subjects) + "\n")
    return tmp_path / "data"


def run(root, *options):
    return fera(
        "run", root, "--channels", root.parent / "tool", "--out", root.parent / "out", *options
    )


def test_a_tools_files_give_the_tables_and_what_they_lack(root):
    result = run(root)
    assert result.exit_code == 0
    assert "of the paper's 25 channels, it lacks AU2, AU5" in result.stdout
    results = tables(root.parent / "out")
    assert results["methods"]["cert"]["emotion"]["test"]["score"] == 1
    found = {key: table["blocks"][0]["columns"] for key, table in results["tables"].items()}
    assert found["cert-II"]["average"]["Head"] is None
    assert found["cert-II"]["average"]["FACS+smile"] > 0.8
    assert found["cert-IV.A"]["anger"]["Emotions"] > 0.8
    assert "cert-VI" not in found


def test_without_labels_or_subjects_the_other_files_are_the_test_set(root):
    truth = scorer.load_truth("emotion", root / "emotion" / "test")
    hide_test_labels(root)
    (root / "emotion" / "subjects.csv").unlink()
    assert "nothing is cross-validated" in run(root).stdout
    assert scorer.score(truth, root.parent / "out" / "emotion.zip").score == 1


def test_a_folder_for_each_track_gives_both_zips(root):
    tool = root.parent / "tool"
    shutil.move(shutil.move(tool, root.parent / "emotion"), tool / "emotion")
    active = np.arange(20)[:, None] > np.arange(5, 10)
    labels = np.zeros((20, 50), bool)
    labels[:, [0, 3, 11, 14, 25]] = active
    for split in ("train", "test"):
        name, content = scorer.label_file(f"{split}_001", labels)
        (root / "au" / split).mkdir(parents=True)
        (root / "au" / split / name).write_bytes(content)
    py_feat_file(tool / "au" / "test_001.csv", active)
    assert "scored AUs the files lack" in run(root).stdout
    entries = tables(root.parent / "out")["methods"]["cert"]
    assert [entry["test"]["score"] for entry in entries.values()] == [1, 1]


def test_a_missing_file_and_a_missing_channel_are_refused(root):
    path = root.parent / "tool" / "test_004.csv"
    path.write_text(path.read_text().replace("AU12", "other"))
    assert "test_004 lacks AU12" in run(root).stderr
    path.unlink()
    assert "file for test_004" in run(root).stderr


def test_channels_are_not_for_the_lbp_baseline(root):
    assert run(root, "--method", "lbp").exit_code == 2


def test_a_pose_unit_is_not_ignored_without_channels(root):
    assert fera("run", root, "--out", root / "out", "--pose-unit", "degrees").exit_code == 2
