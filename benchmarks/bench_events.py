"""From a file of events to its result, against pandas and scikit-learn, in CPU time.

The truth is already loaded on both sides. Our side includes validation and the intervals.
"""

import io
import math
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import scorer
from benchmarks.harness import Row, duration
from benchmarks.timing import cpu_race, cpu_seconds
from scorer.limits import MOST_EVENT_ROWS, MOST_TRUE_EVENTS_AT_ONCE
from tests.scorer.task_cases import MICRO, Cases, spot_then_recognise


def usual_row(folder):
    Cases(seed=0, items=80_000).write(folder, "megc-strs")
    labels, path = (folder / "megc-strs" / name for name in ("truth.csv", "predictions.csv"))
    truth, table = scorer.load_truth("megc-strs", labels), pd.read_csv(labels).dropna()

    def plain():
        return spot_then_recognise(table, pd.read_csv(path), MICRO)[1]

    if not math.isclose(scorer.score(truth, path).score, plain()):
        raise AssertionError("The two ways give different scores.")
    what = f"STRS of {len(table):,} events in {len(truth.manifest.videos):,} videos"
    return cpu_race(what, lambda: scorer.score(truth, path).to_dict(), plain, 3)


def crowded_rows():
    """One video, in which every prediction could match as many true events as the limit allows."""
    true = [(100 + at, 1100 + at) for at in range(MOST_TRUE_EVENTS_AT_ONCE)]
    rules = {"unit": "video", "values": "events", "metric": "spotting_f1"}
    truth, rng = scorer.load_truth(rules, {"clip": true}), np.random.default_rng(0)
    for count in (MOST_EVENT_ROWS // 100, MOST_EVENT_ROWS // 10, MOST_EVENT_ROWS):
        ends = rng.integers((0, 1000), (200, 1200), (count, 2))
        text = pd.DataFrame(ends, ["clip"] * count).to_csv(header=False).encode()
        upload = scorer.Upload("predictions.csv", io.BytesIO(text))
        seconds = cpu_seconds(lambda upload=upload: scorer.score(truth, upload).to_dict())
        yield Row(f"{count:,} predicted events that all overlap", duration(seconds))


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield usual_row(Path(folder))
    yield from crowded_rows()
