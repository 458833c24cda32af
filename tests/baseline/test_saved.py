"""`saved_by_1_0` holds two models that version 1.0 trained, and what its `apply` made of them."""

from pathlib import Path

import numpy as np
import pytest

import scorer
from baseline import video
from baseline.saved import SavedModels
from tests.baseline.support import fera

OLD = Path(__file__).parent / "saved_by_1_0"
CLIPS = sorted(OLD.glob("*.avi"))


@pytest.mark.parametrize("method", ["lbp", "cert"])
def test_a_model_of_version_1_0_gives_the_same_predictions(method, tmp_path):
    model = OLD / f"{method}-model.npz"
    assert fera("apply", model, *CLIPS, "--out", tmp_path, "--jobs", 1).exit_code == 0
    models = SavedModels.load(model).models
    assert [saved.track for saved in models] == ["au", "emotion"]
    for saved in models:
        before = OLD / f"{method}-{saved.track}.zip"
        manifest = scorer.load_truth(saved.rules, before).manifest
        old = scorer.read_predictions(manifest, before)
        new = scorer.read_predictions(manifest, tmp_path / f"{saved.track}.zip")
        np.testing.assert_array_equal(new.values, old.values)
        if saved.track == "au":
            assert new.confidences == pytest.approx(old.confidences, abs=1e-3)


@pytest.mark.parametrize("method", ["lbp", "cert"])
def test_apply_decodes_each_video_once(method, tmp_path, monkeypatch):
    opened, real = [], video.open_container
    monkeypatch.setattr(video, "open_container", lambda path: opened.append(path) or real(path))
    fera("apply", OLD / f"{method}-model.npz", *CLIPS, "--out", tmp_path, "--jobs", 1)
    assert opened == CLIPS


def test_apply_names_every_corrupt_video(tmp_path):
    for name in ("a.avi", "b.avi"):
        (tmp_path / name).write_bytes(b"junk")
    videos = [*CLIPS, *tmp_path.iterdir()]
    result = fera("apply", OLD / "lbp-model.npz", *videos, "--out", tmp_path, "--jobs", 1)
    assert (result.exit_code, result.stderr.count("cannot be read as a video")) == (1, 2)
