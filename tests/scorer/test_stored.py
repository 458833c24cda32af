"""What version 1.0 stored still opens, and gives the same digests and numbers."""

from base64 import b64decode

import pytest

import scorer
from tests.scorer.stored import MIGRATION, STORED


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


def without_intervals(found):
    """Only the intervals are worked out in another way today."""
    if not isinstance(found, dict):
        return found
    return {key: without_intervals(value) for key, value in found.items() if key != "interval"}


def test_every_number_is_unchanged(stored, result):
    converted = MIGRATION["converted_result"](stored["result"])
    assert without_intervals(result.to_dict()) == without_intervals(converted)
    assert result.per_video() == stored["per_video"]
    assert result.truth.census() == stored["census"]
    assert result.predictions.summary().items() >= stored["summary"].items()


def test_a_converted_profile_is_the_one_that_is_stored_today(stored, result):
    old, today, counts = b64decode(stored["profile"]), result.stored_profile(), None
    if result.rules.values == "binary":
        both = b64decode(stored["truth"]), b64decode(stored["predictions"])
        counts = MIGRATION["au_counts"](*both)
        assert MIGRATION["au_counts"](both[0], both[1][:20]) is None
    converted = MIGRATION["converted_profile"](old, counts, is_final=False)
    truth = result.truth
    perfect = scorer.score(truth, scorer.Predictions(truth.manifest, truth.values)).stored_profile()
    as_converted, as_today = scorer.distances_from(perfect, [converted, today])
    assert as_converted == pytest.approx(as_today) != 0


def test_a_stored_0_for_no_score_stays_only_in_a_final_ranking(stored):
    result = MIGRATION["converted_result"](stored["result"]) | {"score": 0.0}
    result["partitions"] = {"overall": result["partitions"]["overall"] | {"score": None}}
    assert MIGRATION["converted_result"](result)["score"] is None
    assert MIGRATION["converted_result"](result, is_final=True)["score"] == 0
