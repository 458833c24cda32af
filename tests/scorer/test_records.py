"""Protocols, manifests, digests, summaries and the stored forms."""

import json
import pickle

import numpy as np
import pytest

import scorer
from tests.scorer.builders import (
    AU,
    DIGEST,
    EMOTION,
    LABELS,
    MANIFEST,
    TRUTH,
    WORD_MANIFEST,
    WORDS,
    random_labels,
)


@pytest.mark.parametrize(
    ("fields", "phrase"),
    [
        ({"aus": []}, "at least one AU"),
        ({"aus": [1, 1]}, "listed twice"),
        ({"aus": [51]}, "from 1 to 50"),
        ({"aus": ["1"]}, "whole numbers"),
        ({"aus": [1], "columns": 0}, "number of columns"),
        ({"aus": [1], "masks": [{"when": 50, "drops": [2]}]}, "not among the scored"),
        ({"aus": [1], "masks": [{"when": 1, "drops": [1]}]}, "mask itself"),
        ({"aus": [1], "masks": [{"when": 50}]}, "'drops'"),
        ({"emotions": ["joy"]}, "between 2"),
        ({"emotions": "joy"}, "as a list"),
        ({"emotions": ["joy", "Joy"]}, "listed twice"),
        ({"emotions": ["joy", "a,b"]}, "cannot be a name"),
        ({}, "need a preset"),
    ],
)
def test_invalid_protocols(fields, phrase):
    with pytest.raises(ValueError, match=phrase):
        scorer.rules_from_dict(fields)


@pytest.mark.parametrize("manifest", [MANIFEST, WORD_MANIFEST])
def test_a_manifest_survives_json(tmp_path, manifest):
    path = tmp_path / "manifest.json"
    path.write_text(json.dumps(manifest.to_dict() | {"phase": "final"}), "utf-16")
    assert {scorer.load_manifest(path)} == {manifest}


@pytest.mark.parametrize(
    "content",
    [
        "<html>",
        "[]",
        '{"detail": "Not found"}',
        '{"track": "au", "videos": [{"id": "a"}]}',
        '{"track": "emotion", "videos": [{"id": "a"}, {"id": "A"}]}',
        '{"track": "emotion", "videos": [{"id": "../a"}]}',
    ],
)
def test_a_faulty_manifest_is_refused(tmp_path, content):
    (tmp_path / "manifest.json").write_text(content)
    with pytest.raises(scorer.Refused, match="manifest cannot be read"):
        scorer.load_manifest(tmp_path / "manifest.json")


def test_the_signature_follows_the_manifest_and_not_the_labels():
    def signature(protocol=AU, **options):
        return scorer.make_truth(protocol, random_labels(**options)).manifest.signature

    assert signature(seed=1) == signature(seed=2)
    others = signature(frames=(9, 14, 12)), signature(scorer.AuProtocol(AU.aus))
    assert len({signature(), *others}) == 3


def test_digests_cover_what_is_scored():
    def changed(column):
        labels = {video: table.copy() for video, table in LABELS.items()}
        labels["test_003"][-1, column] ^= 1
        return scorer.make_predictions(MANIFEST, labels).digest

    assert changed(49) == DIGEST != changed(25)
    zeros, negative_zeros, ones = (
        scorer.make_predictions(MANIFEST, LABELS, {v: t * x for v, t in LABELS.items()})
        for x in (0.0, -0.0, 1.0)
    )
    assert zeros.digest == negative_zeros.digest
    assert len({DIGEST, zeros.digest, ones.digest}) == 3
    assert ones.labels_digest == DIGEST


def test_the_summary_points_out_likely_slips():
    labels = {video: table.copy() for video, table in LABELS.items()}
    for table in labels.values():
        table[:, 0], table[:, 1] = 0, 1
    upside_down = {video: -table for video, table in labels.items()}
    summary = scorer.make_predictions(MANIFEST, labels, upside_down).summary()
    assert (summary["videos"], summary["frames"], summary["confidences"]) == (3, 34, True)
    assert summary["classes"]["AU4"] == np.vstack(list(labels.values()))[:, 3].mean()
    never, always, constant = summary["warnings"]
    assert (never[-4:], always[-4:], constant[-9:]) == ("AU1.", "AU2.", "AU1, AU2.")
    assert "lower wherever the label is 1: AU4" in summary["suspicions"][0]

    summary = scorer.make_predictions(WORD_MANIFEST, WORDS).summary()
    assert summary["classes"] == {word: word in WORDS.values() for word in EMOTION.classes}
    assert summary["warnings"] == ["You predict relief, sadness for no video."]


@pytest.mark.parametrize(
    ("track", "labels", "confidences"),
    [("au", LABELS, None), ("au", LABELS, random_labels(1)), ("emotion", WORDS, None)],
)
def test_stored_forms_give_the_same_result(track, labels, confidences):
    subjects = scorer.Subjects({"t": "test_001"}, {video: video for video in labels})
    truth = scorer.make_truth(track, labels, subjects)
    predictions = scorer.make_predictions(truth.manifest, labels, confidences)
    restored = scorer.Truth.from_bytes(truth.to_bytes(), truth.subjects)
    again = scorer.Predictions.from_bytes(restored.manifest, predictions.to_bytes())
    assert again.digest == predictions.digest
    assert scorer.score(restored, again).to_dict() == scorer.score(truth, predictions).to_dict()
    assert all(np.array_equal(restored.labels(video), labels[video]) for video in labels)


def test_stored_forms_are_not_taken_for_something_else():
    predictions = scorer.make_predictions(MANIFEST, LABELS)
    stored = predictions.to_bytes()
    other = scorer.make_truth("au", random_labels(frames=(14, 9, 11)))
    with pytest.raises(ValueError, match="other videos"):
        scorer.Predictions.from_bytes(other.manifest, stored)
    with pytest.raises(ValueError, match="other videos"):
        scorer.score(other, predictions)
    with pytest.raises(ValueError, match="cut off"):
        scorer.Predictions.from_bytes(MANIFEST, stored[:-1])
    with pytest.raises(ValueError, match="not stored by"):
        scorer.Predictions.from_bytes(MANIFEST, TRUTH.to_bytes())


def test_a_refusal_can_cross_from_a_worker_process():
    refusal = scorer.Refused([scorer.Problem("code", "video", "A message.")])
    assert pickle.loads(pickle.dumps(refusal)).to_dict() == refusal.to_dict()


def test_every_public_name_is_there():
    assert all(getattr(scorer, name) is not None for name in dir(scorer))
    assert {"score", "best_thresholds"} <= set(dir(scorer))
    assert not hasattr(scorer, "absent")


def test_confidences_that_are_upside_down_are_not_ranked_unasked():
    labels = {f"clip{at}": at % 2 for at in range(12)}
    truth = scorer.load_truth("muse-humor", labels)
    of_the_other_class = {clip: 0.9 - 0.8 * label for clip, label in labels.items()}
    with pytest.raises(scorer.Refused, match="lower wherever the label is 1: humor"):
        scorer.score(truth, labels, of_the_other_class)
    assert scorer.score(truth, labels, of_the_other_class, accept_suspicions=True).score == 0
