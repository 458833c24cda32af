import io

import numpy as np
import pytest

import scorer
from tests.scorer.builders import (
    EMOTION,
    LABELS,
    MANIFEST,
    SCORED,
    WORD_MANIFEST,
    WORDS,
    text,
    upload,
)


def written(*arguments, **options):
    file = io.BytesIO()
    scorer.write_submission(file, *arguments, **options)
    return upload(file.getvalue())


@pytest.mark.parametrize("columns", [slice(None), SCORED])
@pytest.mark.parametrize("dtype", [bool, np.float32])
def test_arrays_read_back_exactly(columns, dtype):
    rng = np.random.default_rng(0)
    values = {video: rng.normal(size=table.shape) for video, table in LABELS.items()}
    source = written(
        {video: table[:, columns].astype(dtype) for video, table in LABELS.items()},
        {video: table[:, columns] for video, table in values.items()},
    )
    expected = scorer.make_predictions(MANIFEST, LABELS, values)
    assert scorer.read_predictions(MANIFEST, source).digest == expected.digest


def test_words_read_back():
    assert scorer.score(scorer.make_truth("emotion", WORDS), written(WORDS)).score == 1


@pytest.mark.parametrize(
    ("labels", "confidences", "phrase"),
    [
        ({"a": np.full((2, 50), 0.7)}, None, 'probability.*AU1 is "0.7" in row 1'),
        ({"a": np.full((2, 50), np.nan)}, None, "NaN"),
        ({"a": [[0] * 50, [0] * 49]}, None, "wrong shape.*rows differ in length"),
        ({"a": np.zeros((50, 2))}, None, "wrong shape"),
        ({"a": np.zeros((2, 50))}, {"a": np.zeros((3, 50))}, "3 rows for 2 frames"),
        ({"a": np.zeros((2, 50))}, {"a": np.full((2, 50), np.inf)}, "not a finite number"),
        ({"a": np.zeros((2, 50))}, {}, "Confidences are missing"),
        ({"a": "happy"}, None, "anger, fear"),
    ],
)
def test_nothing_is_written_from_faulty_values(tmp_path, labels, confidences, phrase):
    with pytest.raises(scorer.Refused, match=phrase):
        scorer.write_submission(tmp_path / "out.zip", labels, confidences)
    assert not list(tmp_path.iterdir())


def test_label_file_is_the_clean_form():
    table = LABELS["test_001"]
    assert scorer.label_file("a", table) == ("a-au.dat", text(table).encode())
    scored_only = table * np.isin(range(50), SCORED)
    assert scorer.label_file("a", table[:, SCORED])[1] == text(scored_only).encode()


@pytest.mark.parametrize(
    "manifest",
    [
        MANIFEST,
        WORD_MANIFEST,
        scorer.Manifest(scorer.AuProtocol((12,)), ("a",), (20,)),
        scorer.Manifest(scorer.AuProtocol((1,), columns=1), ("1", "2"), (20, 1)),
        scorer.Manifest(scorer.AuProtocol((2, 1), columns=2), ("au", "scores"), (20, 1)),
        scorer.Manifest(scorer.AuProtocol((64, 3), columns=64), ("a.b", "a"), (1, 9)),
        scorer.Manifest(scorer.EmotionProtocol(("Hot anger", "\u559c")), ("x", "x emotion")),
        scorer.Manifest(EMOTION, ("notes", "readme")),
    ],
)
def test_the_sample_is_valid_and_repeatable(manifest):
    sample = scorer.sample_submission(manifest)
    assert sample == scorer.sample_submission(manifest)
    summary = scorer.read_predictions(manifest, upload(sample)).summary()
    assert (summary["videos"], summary["ignored"]) == (len(manifest.videos), [])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("track", ["abaw-va", "bp4d"])
def test_many_floats_are_written_as_arrays(track, dtype):
    rules, frames = scorer.preset(track), (100_000, 20)
    manifest = scorer.Manifest.numbered(rules, ("46", "46_au1"), frames, np.arange(5, 100_025))
    floats = np.random.default_rng(0).random((len(rules.targets), 100_020), dtype).astype(float)
    values = (floats, None) if track == "abaw-va" else (floats > 0.5, floats)
    predictions = scorer.Predictions(manifest, *values)
    source = written(predictions)
    assert len(source.file.getvalue()) < (np.dtype(dtype).itemsize + 1.1) * floats.size
    assert scorer.read_predictions(manifest, source).digest == predictions.digest
