"""The landmarks method on seven real actors, each of whom acts six emotions.

Two of their four sentences keep this quick. benchmarks/accuracy.py uses all.
"""

import shutil
from functools import partial

import numpy as np
import pytest

import scorer
from baseline.data.preparation import Preparation
from baseline.methods.interface import RunContext
from baseline.methods.registry import METHODS
from baseline.run import run
from baseline.settings import Options
from baseline.workers import ALONE
from benchmarks import accuracy
from benchmarks.accuracy import actors
from tests.baseline.support import fera, hide_test_labels, load

pytestmark = pytest.mark.slow

acted_set = partial(accuracy.acted_set, sentences=2)


@pytest.fixture
def rerun(face_model, cache, tmp_path):
    options = Options(method="landmarks", compare=False, per_person=True, cache=cache)
    return partial(run, out=tmp_path / "out", options=options)


def rate(root, cache):
    """Score the method on the test set, without the time that a report takes."""
    track, hidden = load(root, "emotion")
    job = RunContext(Options(), ALONE, Preparation(cache, 5, ALONE), frozenset(["emotion"]), None)
    answers = METHODS["landmarks"].run([track], job)["emotion"].answers["test"]
    return answers.score(hidden["test"])["score"]


def test_an_unseen_actor_scores_far_above_chance(shared, face_model, cache, tmp_path):
    rates = [rate(acted_set(shared, tmp_path / one, [one]), cache) for one in actors(shared)]
    assert np.mean(rates) >= 0.35  # Chance is 0.17.


def test_shuffled_training_labels_give_chance(shared, face_model, cache, tmp_path):
    root, rates = acted_set(shared, tmp_path / "data", ["01", "02"]), []
    files = sorted(root.glob("emotion/train/*/*.dat"))
    for seed in range(6):
        words = np.random.default_rng(seed).permutation([path.read_text() for path in files])
        for path, word in zip(files, words, strict=True):
            path.write_text(word)
        rates.append(rate(root, cache))
    assert np.mean(rates) == pytest.approx(1 / 6, abs=0.08)


def test_test_labels_and_names_never_reach_the_method(shared, rerun, tmp_path):
    def zips():
        return [path.read_bytes() for path in sorted(tmp_path.glob("out/landmarks-*.zip"))]

    root = acted_set(shared, tmp_path / "data", ["01", "02"])
    results, with_labels = rerun(root).results, zips()
    assert len(set(with_labels)) == 2
    assert results["methods"]["landmarks-centred"]["emotion"]["people"]["test"] == 2
    assert (tmp_path / "out/emotion.zip").read_bytes() == with_labels[1]
    page = (tmp_path / "out/report.html").read_text()
    assert "MediaPipe Face Landmarker, which was trained on outside data" in page

    video = next(root.glob("emotion/test/*/*.mp4"))
    truth = scorer.load_truth(load(root, "emotion")[0].rules, tmp_path / "out/emotion.zip")
    model = shutil.copy(tmp_path / "out/landmarks-model.npz", tmp_path)
    applied = fera("apply", model, video, "--out", tmp_path / "applied")
    assert f"{video.stem}: {truth.labels(video.stem)}" in applied.stdout

    hide_test_labels(root)
    assert rerun(root).results["methods"]["landmarks"]["emotion"]["test"] is None
    assert zips() == with_labels
