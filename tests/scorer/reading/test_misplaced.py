"""Columns in the wrong place: refused when beyond doubt, and otherwise a suspicion."""

import numpy as np
import pytest

import scorer
from tests.scorer.builders import (
    AU,
    FULL_NAMES,
    LABELS,
    MANIFEST,
    SCORED,
    au_files,
    only_problem,
    random_labels,
    text,
    zipped,
)
from tests.support import CASES

SECOND = "test_002/test_002-au.dat"
MISPLACED = {
    "shifted right": lambda table: np.roll(table, 1, axis=1),
    "shifted left": lambda table: np.roll(table, -1, axis=1),
    "packed": lambda table: np.c_[table[:, SCORED], np.zeros((len(table), 38), int)],
}
LONG = random_labels(frames=[60] * 20)
LONG_MANIFEST = scorer.make_truth("au", LONG).manifest


def suspicions(files, manifest=MANIFEST):
    predictions = scorer.read_predictions(manifest, zipped(files))
    assert predictions.summary()["suspicions"] == predictions.suspicions
    return predictions.suspicions


def noisy(table, rng):
    return table | (rng.random(table.shape) < 0.02)


def always(aus):
    row = np.isin(np.arange(1, 51), list(aus)).astype(int)
    return au_files(lambda table: text(np.tile(row, (len(table), 1))))


@pytest.mark.parametrize("kind", MISPLACED)
@pytest.mark.parametrize("header", [None, list(map(str, range(50)))])
def test_activity_solely_in_the_moved_columns_is_refused(kind, header):
    files = au_files(lambda table: text(MISPLACED[kind](table), header=header))
    everywhere, once = only_problem(files), only_problem(au_files() | {SECOND: files[SECOND]})
    assert (everywhere.videos, once.videos) == (tuple(LABELS), ("test_002",))
    assert kind in everywhere.message
    assert kind in once.message


@pytest.mark.parametrize("kind", MISPLACED)
def test_through_noise_it_is_a_suspicion_and_refused_in_the_truth(kind):
    rng = np.random.default_rng(0)
    right = au_files(lambda table: text(noisy(table, rng)), LONG)
    moved = au_files(lambda table: text(noisy(MISPLACED[kind](table), rng)), LONG)
    assert suspicions(right, LONG_MANIFEST) == []
    (everywhere,) = suspicions(moved, LONG_MANIFEST)
    (once,) = suspicions(right | {SECOND: moved[SECOND]}, LONG_MANIFEST)
    assert kind in everywhere
    assert "all 20 videos" in everywhere
    assert kind in once
    assert once.endswith(": test_002.")
    with pytest.raises(scorer.Refused, match=kind):
        scorer.load_truth("au", zipped(moved))


def test_the_reported_case():
    manifest = scorer.load_truth("au", CASES / "au/truth.zip").manifest
    path = CASES / "reported/au-shifted-with-noise.zip"
    (suspicion,) = scorer.read_predictions(manifest, path).suspicions
    assert "shifted left by one" in suspicion


@pytest.mark.parametrize("kind", MISPLACED)
def test_under_a_header_that_names_aus_nothing_is_guessed(kind):
    files = au_files(lambda table: text(MISPLACED[kind](table), header=FULL_NAMES))
    assert suspicions(files) == []
    assert scorer.load_truth("au", zipped(files)).manifest == MANIFEST


@pytest.mark.parametrize("aus", [[5, 9, 14], [3, 5, 8, 11], [1, 5, 6, 9, 14, 24, 25]])
def test_a_sparse_file_is_never_refused(aus):
    assert len(suspicions(always(aus))) >= 1


@pytest.mark.parametrize(
    "aus",
    [
        [],
        [12],
        [1, 2, 4, 6, 7],
        [1, 2, 4, 5, 6, 7, 9],
        [1, 2, 4, 5, 6, 9, 12, 15, 17, 20, 25, 26],
        [1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 20, 23, 25, 26, 28, 45],
        range(1, 51),
    ],
)
def test_a_system_with_other_aus_is_not_suspected(aus):
    summary = scorer.read_predictions(MANIFEST, zipped(always(aus))).summary()
    assert summary["classes"] == {f"AU{au}": au in aus for au in AU.aus}
    assert summary["suspicions"] == []


def test_sparse_noise_in_all_columns_is_not_taken_for_a_shift():
    rng = np.random.default_rng(0)
    labels = {f"v{n}": (rng.random((3, 50)) < 0.035).astype(int) for n in range(1000)}
    assert len(scorer.load_truth("au", zipped(au_files(labels=labels))).manifest.videos) == 1000
