"""From file to result at ABAW's size, against pandas and scikit-learn, in CPU time.

The truth is already loaded on both sides. Our side includes validation and the intervals.
"""

import json
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score

import scorer
from benchmarks.bench_scorer import peak_memory
from benchmarks.harness import Row, duration
from benchmarks.reference_tracks import ccc
from benchmarks.timing import cpu_race, cpu_seconds
from tests.scorer import task_cases
from tests.scorer.track_cases import Cases

TARGETS = {"abaw-au": 25, "abaw-expr": 25, "abaw-va": 5}


def preset_rows(folder, preset, target):
    cases = Cases(seed=0, frames=4500, videos=228)
    cases.write(folder, preset)
    labels, path = folder / preset / "truth", folder / preset / "predictions.txt"
    truth = scorer.load_truth(preset, labels)
    expected = json.loads((folder / preset / "expected.json").read_text())["score"]
    if not math.isclose(found := scorer.score(truth, path).score, expected):
        raise AssertionError(f"{preset}: the score is {found}, not {expected}")

    def ours():
        return scorer.score(truth, path).to_dict()

    what = f"Score `{preset}`, {sum(truth.manifest.frames):,} frames"
    yield cpu_race(what, ours, lambda: cases.rescore(path), target, repeats=3)
    if sys.platform == "linux":
        what = "Peak memory of a process that loads and scores them"
        yield Row(what, peak_memory(preset, labels, path), target="500 MB")
    header, *lines = path.read_bytes().splitlines(keepends=True)
    np.random.default_rng(0).shuffle(lines)
    path.write_bytes(b"".join([header, *lines]))
    yield cpu_race("The same, rows shuffled", ours, lambda: cases.rescore(path), repeats=3)
    seconds = cpu_seconds(lambda: scorer.load_truth(preset, labels))
    yield Row("Load those labels", duration(seconds))


def auc_row(folder):
    """A million frames with one confidence each, in the manifest's order."""
    rng, videos, frames = np.random.default_rng(0), 250, 4000
    actual = rng.random(videos * frames) < 0.3
    ids = tuple(f"video{number:03}" for number in range(videos))
    rules = scorer.Rules(unit="frame", values="binary", targets=["humor"], metric="auc")
    truth = scorer.Truth(scorer.Manifest(rules, ids, (frames,) * videos), actual[np.newaxis])
    table, path = truth.manifest.to_frame(), folder / "humor.csv"
    labels = table.assign(actual=actual)
    table.assign(humor=(0.25 * actual + rng.uniform(0, 0.75, len(actual))).round(6)).to_csv(
        path, index=False
    )

    def plain():
        both = labels.merge(pd.read_csv(path), on=["video", "frame"], validate="1:1")
        return roc_auc_score(both.actual, both.humor)

    if not math.isclose(scorer.score(truth, path).score, plain()):
        raise AssertionError("The two ways give different areas.")
    return cpu_race(
        "AUC of 1,000,000 frames", lambda: scorer.score(truth, path).to_dict(), plain, 3, repeats=3
    )


def subtasks_row(folder):
    """ABAW's multi-task track: 220,000 selected frames of 5,500 videos."""
    task_cases.Cases(seed=0, items=220_000).write(folder, "abaw-mtl")
    labels, path = (folder / "abaw-mtl" / name for name in ("truth.txt", "predictions.txt"))
    truth, options = (
        scorer.load_truth("abaw-mtl", labels),
        {"header": None, "skiprows": 1, "index_col": 0},
    )
    table = pd.read_csv(labels, **options)

    def plain():
        right, given = table.to_numpy(), pd.read_csv(path, **options).loc[table.index].to_numpy()
        has_va, has_class, has_aus = right[:, 0] != -5, right[:, 2] != -1, right[:, 3] != -1
        return (
            np.mean([ccc(right[has_va, at], given[has_va, at]) for at in (0, 1)])
            + f1_score(right[has_class, 2], given[has_class, 2], average="macro")
            + f1_score(right[has_aus, 3:], given[has_aus, 3:], average="macro")
        )

    if not math.isclose(scorer.score(truth, path).score, plain()):
        raise AssertionError("The two ways give different sums.")
    what = "Score `abaw-mtl`, 220,000 frames"
    return cpu_race(what, lambda: scorer.score(truth, path).to_dict(), plain, 5, repeats=5)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for preset, target in TARGETS.items():
            yield from preset_rows(Path(folder), preset, target)
        yield auc_row(Path(folder))
        yield subtasks_row(Path(folder))
