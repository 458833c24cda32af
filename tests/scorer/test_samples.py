"""The sample submission and the example scripts, for every kind of track."""

import json
import subprocess
import sys

import numpy as np
import pytest

import scorer
from tests.scorer.builders import MANIFEST, TRUTH, upload
from tests.support import program

COMMANDS = {
    "Python": [sys.executable, "-I", "-S"],  # without any installed package
    "MATLAB": ["octave", "--no-gui", "--norc"],
    "R": ["Rscript"],
}
CLIPS = tuple(f"{number:03}" for number in range(200))
PAIN = scorer.Rules(unit="video", values="real", targets=("pain",), range=(0, 10), metric="mse")
STRETCHES = np.r_[31:60, 70:90, 1:21]
MANIFESTS = {
    "emotion": scorer.Manifest(scorer.preset("emotion"), CLIPS),
    "own words": scorer.Manifest(scorer.EmotionProtocol(("Hot anger", "calm")), CLIPS),
    "pain": scorer.Manifest(PAIN, CLIPS),
    "abaw-va": scorer.Manifest(scorer.preset("abaw-va"), ("46", "461"), (40, 1)),
    "parts": scorer.Manifest(scorer.preset("mer2023"), CLIPS),
    "parts by frame": scorer.Manifest(scorer.preset("abaw-mtl"), ("46", "461"), (200, 1)),
    "events": scorer.Manifest(scorer.preset("megc-strs"), CLIPS),
    "stretches": scorer.Manifest.numbered(scorer.preset("bp4d"), ("a", "b"), (49, 20), STRETCHES),
}


def run_example(folder, language, manifest):
    """Returns the predictions that the example writes from nothing but the track's manifest."""
    (folder / "manifest.json").write_text(json.dumps(manifest.to_dict(), indent=2))
    (folder / "example").write_text(scorer.examples(manifest.rules)[language])
    name, *options = COMMANDS[language]
    subprocess.run([program(name), *options, "example"], cwd=folder, check=True)
    (path,) = [*folder.glob("au.*"), *folder.glob("predictions.*")]
    return scorer.read_predictions(manifest, path)


@pytest.mark.parametrize("language", COMMANDS)
def test_the_examples_for_fera_aus(tmp_path, language):
    predictions = run_example(tmp_path, language, MANIFEST)
    assert np.array_equal(predictions.values, predictions.confidences > 0.5)
    assert 0.1 < scorer.score(TRUTH, predictions).score < 0.8


@pytest.mark.parametrize("language", COMMANDS)
@pytest.mark.parametrize("track", MANIFESTS)
def test_the_examples_for_other_tracks(tmp_path, language, track):
    summary = run_example(tmp_path, language, MANIFESTS[track]).summary()
    assert (summary["warnings"], summary["ignored"]) == ([], [])


@pytest.mark.parametrize("manifest", [MANIFEST, *MANIFESTS.values()], ids=["au", *MANIFESTS])
def test_the_sample_is_known_again(manifest):
    sample = scorer.read_predictions(manifest, upload(scorer.sample_submission(manifest)))
    assert scorer.is_sample(sample)
    changed = sample.values.copy()
    changed[0, -1] = b"" if manifest.rules.has_events else not changed[0, -1]
    assert not scorer.is_sample(scorer.Predictions(manifest, changed))
