from dataclasses import replace

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler

import scorer
from baseline.learning import ridge
from baseline.learning.linear_model import LinearModel
from baseline.learning.ridge import LabelledInputs, Ridge, Targets

BINARY = scorer.Rules(unit="frame", values="binary", targets=("a",), metric="f1")
REAL = scorer.Rules(unit="frame", values="real", targets=("a",), range=(-9, 9), metric="ccc")


def video(inputs, values, scored=None):
    scored = np.ones(values.shape, bool) if scored is None else scored
    targets = Targets(values.astype(float), scored, np.arange(len(values)))
    return LabelledInputs(inputs, np.ones(len(inputs), bool), targets)


def trained(rules, signals, noise):
    """Train on noisy copies of the signals, and predict further such copies."""
    rng = np.random.default_rng(1)
    videos = [video(s + rng.normal(0, noise, s.shape), s) for s in signals]
    model = LinearModel.train(videos, list("abcde" * 2), rules, 5)
    return model, np.array([model.predict(s + rng.normal(0, noise, s.shape)) for s in signals])


def test_each_column_is_scikit_learns_ridge_on_its_annotated_rows():
    rng = np.random.default_rng(0)
    inputs, values = rng.normal(3, 5, (50, 4)), rng.normal(size=(50, 3))
    scored = np.ones((50, 3), bool)
    scored[:20, 1], values[:20, 1] = False, 99
    squashed = np.arcsinh(StandardScaler().fit_transform(inputs))
    for penalty, ours in zip(
        (0.1, 3), Ridge.fit([video(inputs, values, scored)], (0.1, 3)), strict=True
    ):
        for column, rows in enumerate(scored.T):
            theirs = linear_model.Ridge(penalty * rows.sum()).fit(
                squashed[rows], values[rows, column]
            )
            assert ours.outputs(inputs)[:, column] == pytest.approx(theirs.predict(squashed))


def test_a_large_set_is_thinned_evenly_across_videos(monkeypatch):
    monkeypatch.setattr(ridge, "MOST_CELLS", 4)
    numbers = np.arange(12.0)[:, None]
    videos = [video(part, part) for part in np.split(numbers, [1, 2, 7])]
    assert Ridge.fit(videos, [1])[0].mean == np.mean([0, 3, 6, 9])


def test_only_slow_signals_are_smoothed():
    slow = np.sin(np.arange(3000) / 40).reshape(10, -1, 1)
    fast = np.random.default_rng(0).permuted(slow, axis=1)
    assert trained(REAL, slow, noise=1)[0].window >= 17
    assert trained(REAL, fast, noise=1)[0].window == 1


def test_outputs_are_stretched_for_ccc_but_not_for_mse():
    signals = np.random.default_rng(0).normal(size=(10, 200, 1))
    assert trained(REAL, signals, noise=2)[1].std() == pytest.approx(1, abs=0.1)
    assert trained(replace(REAL, metric="mse"), signals, noise=2)[1].std() < 0.6


def test_a_rare_target_gets_its_own_threshold():
    signals = np.random.default_rng(0).random((10, 300, 1)) < 0.05
    _, margins = trained(BINARY, signals, noise=0.35)
    assert f1_score(signals.ravel(), margins.ravel() > 0) > 0.6


def test_an_untaught_target_and_a_video_without_a_face_are_never_active():
    signals = np.random.default_rng(0).random((10, 20, 1)) < 0.9
    assert (trained(BINARY, signals, noise=1)[0].predict(np.full((3, 1), np.nan)) < 0).all()
    assert (trained(BINARY, np.zeros_like(signals), noise=1)[1] < 0).all()
