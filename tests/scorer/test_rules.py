import json
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorer

PAIN = {"unit": "video", "values": "real", "targets": ["pain"], "range": [0, 10], "metric": "mse"}


@pytest.mark.parametrize(
    ("keys", "phrase"),
    [
        ({"track": "intensity", "aus": [6, 12]}, "not of 'intensity'"),
        ({"aus": [6, 12], "levels": 5}, 'no key "levels"'),
        ({"preset": "abaw"}, "Choose from au, emotion, abaw-"),
        ({"preset": "abaw-va", "metrik": "mse"}, "Perhaps you mean metric"),
        ({"preset": "abaw-va", "metric": "f1"}, "must be ccc or icc"),
        ({"preset": "abaw-va", "missing": 0}, "labels themselves run from -1 to 1"),
        ({"preset": "abaw-va", "absent": "zero"}, "binary and class values only"),
        ({"preset": "abaw-va", "classes": ["a", "b"]}, "targets, not classes"),
        ({"preset": "abaw-expr", "missing": 7}, "from 0 to 7"),
        ({"preset": "disfa", "missing": 5}, "from 0 to 5"),
        ({"preset": "bp4d", "masks": [{"when": 50, "drops": [1]}]}, "need columns"),
        ({"preset": "emotiw", "average": "videos"}, 'needs unit = "frame"'),
        (PAIN | {"range": [10, 0]}, "lowest to the highest"),
        (PAIN | {"range": [0, float("inf")]}, "lowest to the highest"),
        (PAIN | {"targets": "pain"}, "as a list"),
        (PAIN | {"targets": ["AU1", "au01"]}, "listed twice"),
        (PAIN | {"numbered_from": 1}, "class values only"),
        ({"preset": "emotiw", "classes": [1, "01"]}, "listed twice"),
        ({"preset": "emotiw", "classes": [1, 2], "numbered_from": 1}, "take no numbered_from"),
        ({"preset": "emotiw", "numbered_from": 1, "missing": 7}, "from 0 to 7"),
        ({"preset": "abaw-va", "label_column": "y"}, "a single target"),
        ({"preset": "emotiw", "id_columns": "clip"}, "as a list"),
        (PAIN | {"unit": "clip"}, "frame or video"),
        (PAIN | {"active_from": 2}, "binary values only"),
    ],
)
def test_faulty_rules(keys, phrase):
    with pytest.raises(ValueError, match=phrase):
        scorer.rules_from_dict(keys)


SCALARS = st.none() | st.booleans() | st.integers(-2, 60) | st.floats() | st.text(max_size=3)
KEYS = st.sampled_from(
    [*(key.name for key in fields(scorer.Rules)), "aus", "emotions", "preset", "name"]
)
ANYTHING = SCALARS | st.lists(SCALARS | st.dictionaries(KEYS, SCALARS, max_size=2), max_size=3)


@given(st.sampled_from(list(scorer.presets().values())), KEYS, ANYTHING)
def test_any_value_gives_rules_that_survive_json_or_a_value_error(rules, key, value):
    try:
        changed = scorer.rules_from_dict(rules.to_dict() | {key: value})
    except ValueError:
        return
    again = scorer.rules_from_dict(json.loads(json.dumps(changed.to_dict())))
    assert {again} == {changed}
    assert again.keys_and_values() == changed.keys_and_values()


def test_names_and_titles_change_no_digest_and_no_stored_label():
    def truth(name="", **keys):
        rules = scorer.rules_from_dict(PAIN | keys)
        return scorer.Truth(scorer.Manifest(rules, ("a",), name=name), np.array([[3]]))

    named = truth("pain", title="Pain", range=[0.0, 10.0], outside_data="Allowed.")
    assert named.to_bytes() == truth().to_bytes() != truth(range=[0, 11]).to_bytes()
    restored = scorer.Manifest.from_dict(named.manifest.to_dict())
    assert (restored.track, restored.rules.title) == ("pain", "Pain")
    assert restored.signature == truth().manifest.signature


def test_a_metric_switches_nothing_but_the_score():
    fera = scorer.preset("emotion")
    changed = scorer.rules_from_dict({"preset": "emotion", "metric": "accuracy"})
    restored = scorer.rules_from_dict(changed.to_dict())
    assert restored.keys_and_values() == fera.keys_and_values() | {"metric": "accuracy"}
    assert restored.secret_subjects
    assert scorer.Manifest(restored, ("a",)).limits == scorer.Manifest(fera, ("a",)).limits
    assert scorer.rules_from_dict({"preset": "au", "missing": -1}).exact_frames


def test_the_layout_of_files_changes_no_digest_and_no_stored_label():
    keys = {"preset": "emotion", "id_columns": ["a", "b"], "file_suffix": ""}
    said, plain = (scorer.make_truth(track, {"a": "joy"}) for track in (keys, "emotion"))
    assert (said.to_bytes(), said.manifest.digest) == (plain.to_bytes(), plain.manifest.digest)
    assert scorer.Manifest.from_dict(said.manifest.to_dict()).rules.id_columns == ("a", "b")


def test_only_feras_own_classes_carry_its_rule_on_training_data():
    fera = scorer.preset("emotion")
    assert "forbidden" in scorer.EmotionProtocol(fera.classes).outside_data
    assert scorer.EmotionProtocol(("calm", "tense")).outside_data == ""


@pytest.mark.parametrize(
    "text",
    [
        'preset = "abaw-va"\nmetric = "mse"',
        '[tracks.va]\nname = "VA"\npreset = "abaw-va"\nmetric = "mse"',
        '{"preset": "abaw-va", "metric": "mse"}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_rules_file(tmp_path, text, encoding):
    (path := tmp_path / "rules").write_text(text, encoding, newline="\r\n")
    assert scorer.load_rules(path) == scorer.rules_from_dict({"preset": "abaw-va", "metric": "mse"})


@pytest.mark.parametrize("text", ["", "unit =", "{", "[tracks.a]\n[tracks.b]", "tracks = {a = 1}"])
def test_a_faulty_rules_file(tmp_path, text):
    (path := tmp_path / "rules").write_text(text)
    with pytest.raises(scorer.Refused, match="rules cannot be used"):
        scorer.load_rules(path)


@given(st.lists(st.sets(st.integers(0, 12), min_size=1), min_size=1, max_size=4))
def test_frame_numbers_survive_a_manifest(videos):
    numbers = np.concatenate([sorted(video) for video in videos])
    ids, rules = "abcd"[: len(videos)], scorer.preset("bp4d")
    manifest = scorer.Manifest.numbered(rules, ids, list(map(len, videos)), numbers)
    restored = scorer.Manifest.from_dict(json.loads(json.dumps(manifest.to_dict())))
    assert restored.frame_numbers.tolist() == numbers.tolist()
    assert restored.pick({"z": ids[-1]}).frame_numbers.tolist() == sorted(videos[-1])
    shifted = scorer.Manifest.numbered(rules, ids, manifest.frames, numbers + 1)
    assert restored.digest == manifest.digest != shifted.digest


@pytest.mark.parametrize(
    "video",
    [
        {"frames": 10**8},
        {"frames": 2, "numbers": [[1, 10**8]]},
        {"frames": 2, "numbers": [[5, 5], [3, 3]]},
        {"frames": 1, "numbers": [[10**12, 10**12]]},
    ],
)
def test_a_manifest_cannot_ask_for_the_impossible(video):
    with pytest.raises(ValueError, match="frame"):
        scorer.Manifest.from_dict({"track": "bp4d", "videos": [{"id": "a", **video}]})
