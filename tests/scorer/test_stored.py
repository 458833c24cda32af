"""What version 1.0 stored still opens, and gives the same digests and numbers."""

from base64 import b64decode

import pytest

import scorer
from tests.scorer.stored import STORED


@pytest.fixture(params=STORED)
def stored(request):
    return STORED[request.param]


@pytest.fixture
def result(stored):
    truth = scorer.Truth.from_bytes(b64decode(stored["truth"]))
    data = b64decode(stored["predictions"])
    return scorer.score(truth, scorer.Predictions.from_bytes(truth.manifest, data))


def test_bytes_and_digests_are_unchanged(stored, result):
    truth, predictions = result.truth, result.predictions
    assert truth.to_bytes() == b64decode(stored["truth"])
    assert predictions.to_bytes() == b64decode(stored["predictions"])
    assert truth.manifest.to_dict() == stored["manifest"]
    assert truth.manifest.digest == stored["manifest_digest"]
    assert predictions.digest == stored["digest"]
    assert predictions.labels_digest == stored["labels_digest"]


def test_every_number_is_unchanged(stored, result):
    assert result.to_dict() == scorer.described(stored["result"])
    assert result.per_video() == stored["per_video"]
    assert result.truth.census() == stored["census"]
    assert result.predictions.summary().items() >= stored["summary"].items()


def test_old_and_new_profiles_share_a_board(stored, result):
    old, truth = b64decode(stored["profile"]), result.truth
    perfect = scorer.score(truth, scorer.Predictions(truth.manifest, truth.values)).stored_profile()
    as_old, as_new = scorer.distances_from(perfect, [old, result.stored_profile()])
    assert as_old == pytest.approx(as_new, rel=0.25)
    assert scorer.distances_from(old, [result.stored_profile(), perfect]) == [0, as_old]
