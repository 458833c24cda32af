"""From zip to result against the plain scorer, with the truth already loaded on both sides.

Our side includes validation, the three partitions and their intervals.
"""

import io
import json
import math
import statistics
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
from sklearn.metrics import roc_auc_score

import scorer
from benchmarks import reference_scorer as plain
from benchmarks import scorer_inputs as inputs
from benchmarks.harness import Row, duration, race, seconds_of
from benchmarks.timing import cpu_race

PEAK_MEMORY = """
import pathlib, re, sys, scorer
scorer.score(scorer.load_truth(sys.argv[1], sys.argv[2]), sys.argv[3]).to_dict()
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


class Case:
    """One truth, loaded for both sides, and predictions for it."""

    def __init__(self, folder, frames):
        self.folder = folder
        actual, self.guess = inputs.make_labels(frames)
        self.truth_zip = inputs.write_zip(folder / "truth.zip", inputs.label_files(actual))
        self.truth = scorer.load_truth("au", self.truth_zip, inputs.subjects_for(actual))
        self.actual = actual

    def zip(self, *groups):
        return inputs.write_zip(self.folder / "pred.zip", *groups)

    def ours(self, path):
        return scorer.score(self.truth, path).to_dict()

    def race(self, what, *groups, target=None, repeats, reference=None):
        path, actual = self.zip(*groups), {v: t.astype(int) for v, t in self.actual.items()}
        reference = reference or plain_score
        found = self.ours(path)["partitions"]["overall"]
        for key, expected in reference(actual, path).items():
            if not math.isclose(found[key], expected):
                raise AssertionError(f"{what}: {key} is {found[key]}, not {expected}")
        return cpu_race(
            what, lambda: self.ours(path), lambda: reference(actual, path), target, repeats
        )


def plain_score(actual, path, load=plain.load):
    return {"score": statistics.mean(plain.f1_per_au(actual, load(path)).values())}


def load_tables(path, ending, **options):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(ending)]
        return {
            n.split("/")[0]: np.loadtxt(archive.open(n), delimiter=",", **options) for n in names
        }


def plain_indexed(actual, path):
    options = {"skiprows": 1, "usecols": range(1, 51), "dtype": int}
    return plain_score(actual, path, lambda path: load_tables(path, "-au.dat", **options))


def plain_with_confidences(actual, path):
    values = np.vstack(list(load_tables(path, "-scores.dat").values()))
    labels = np.vstack(list(actual.values()))
    areas = []
    for au in plain.AUS:
        keep = labels[:, inputs.SPEECH] == 0 if au in (25, 26) else slice(None)
        areas.append(roc_auc_score(labels[keep, au - 1], values[keep, au - 1]))
    return plain_score(actual, path) | {"two_afc": statistics.mean(areas)}


def alone(what, job, repeats):
    return Row(what, duration(statistics.median(seconds_of(job) for _ in range(repeats))))


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def peak_memory(track, truth, predictions):
    kibibytes = int(run(sys.executable, "-c", PEAK_MEMORY, track, truth, predictions))
    return f"{kibibytes * 1024 / 1e6:.0f} MB"


def without_libdeflate(case, path):
    def through_zipfile():
        with mock.patch("scorer.reading.archives.MOST_BYTES_AT_ONCE", 0):
            case.ours(path)

    what = "The same with `%.6f` confidences, against unpacking with zipfile alone"
    return cpu_race(what, lambda: case.ours(path), through_zipfile, repeats=21)


def real_size(folder):
    case = Case(folder, 4600)
    clean = list(inputs.label_files(case.guess))
    yield case.race("Score 71 videos, 4,600 frames", clean, target=8, repeats=41)
    noisy = inputs.label_files(inputs.flipped(case.guess))
    yield case.race("The same, a quarter of the labels flipped", noisy, target=5, repeats=41)
    what, indexed = "The same with pandas' header and index", inputs.indexed_files(case.guess)
    yield case.race(what, indexed, repeats=15, reference=plain_indexed)
    for fmt in ("%.6f", "%.18e"):
        what, values = (
            f"The same with `{fmt}` confidences",
            inputs.confidence_files(case.guess, fmt),
        )
        yield case.race(what, clean, values, target=6, repeats=9, reference=plain_with_confidences)

    yield without_libdeflate(case, case.zip(clean, inputs.confidence_files(case.guess, "%.6f")))
    path, fera = case.zip(clean), Path(sys.executable).with_name("fera")
    yield race(
        "Whole `fera score` process, 71 videos",
        lambda: run(fera, "score", "au", "--truth", case.truth_zip, "--pred", path),
        lambda: run(sys.executable, plain.__file__, case.truth_zip, path),
        target=3,
        repeats=5,
    )
    yield from statistics_rows(case, path)


def statistics_rows(case, path):
    manifest = case.truth.manifest
    stored = scorer.read_predictions(manifest, path).to_bytes()

    def rescore():
        result = scorer.score(case.truth, scorer.Predictions.from_bytes(manifest, stored))
        return result.to_dict(), result.per_video(), result.stored_profile()

    yield alone("Rescore stored predictions, with intervals and profile", rescore, 201)


def library_jobs(folder, times):
    """The other public calls, on a test set with `times` as many videos as the real one."""
    actual, guess = inputs.make_labels(4600 * times, 71 * times)
    words = inputs.make_words(134 * times)
    labels_zip = inputs.write_zip(folder / "truth.zip", inputs.label_files(actual))
    words_zip = inputs.write_zip(folder / "words.zip", inputs.word_files(words))
    faulty_zip = inputs.write_zip(folder / "faulty.zip", inputs.faulty_files(guess))
    truth = scorer.load_truth("au", labels_zip)
    emotions = scorer.make_truth("emotion", words, inputs.subjects_for(words))
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(truth.manifest.to_dict()))

    def refuse():
        try:
            scorer.read_predictions(scorer.load_manifest(manifest), faulty_zip)
        except scorer.Refused as refusal:
            return refusal
        raise AssertionError("Labels of -1 were accepted.")

    def compare():
        both = (scorer.make_predictions(truth.manifest, labels) for labels in (guess, actual))
        return scorer.compare(*(scorer.score(truth, predictions) for predictions in both))

    return {
        "Load AU labels, store them and open them again": lambda: scorer.Truth.from_bytes(
            scorer.load_truth("au", labels_zip).to_bytes()
        ),
        "Score a zip of emotions": lambda: scorer.score(emotions, words_zip).to_dict(),
        "Load a manifest and refuse AU files with a fault in every row": refuse,
        "Score and compare two sets of AU arrays": compare,
        "Write an AU submission": lambda: scorer.write_submission(io.BytesIO(), guess),
    }


def library(folder):
    for times, size in (1, "real size"), (10, "ten times the videos"):
        for what, job in library_jobs(folder, times).items():
            yield alone(f"{what}, {size}", job, 5)


def large(folder):
    case = Case(folder, 300_000)
    yield case.race("Score 300,000 frames", inputs.label_files(case.guess), target=12, repeats=5)
    wide = inputs.label_files(case.guess, "%.18e")
    yield case.race("The same as `%.18e` text", wide, target=4, repeats=3)
    files = inputs.label_files(case.guess), inputs.confidence_files(case.guess, "%.6f")
    what = "The same with `%.6f` confidences"
    yield case.race(what, *files, target=6, repeats=3, reference=plain_with_confidences)


def million(folder):
    case = Case(folder, 1_000_000)
    path = case.zip(inputs.label_files(case.guess))
    yield alone("Score 1,000,000 frames", lambda: case.ours(path), 3)
    if sys.platform == "linux":
        what = "Peak memory of a process that loads and scores them"
        yield Row(what, peak_memory("au", case.truth_zip, path), target="300 MB")


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for suite in (real_size, library, large, million):
            yield from suite(Path(folder))
