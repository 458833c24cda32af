"""The calls of a notebook, on arrays in memory, at FERA's size and at ABAW's, in CPU time."""

import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import scorer
from benchmarks.harness import Row, duration

SIZES = {"4,615 frames": (71, 65), "1,000,000 frames": (250, 4000)}
Tables = dict[str, Any]


def cpu_seconds(job: Callable[[], object], repeats: int = 7) -> float:
    def once() -> float:
        start = time.process_time()
        job()
        return time.process_time() - start

    return statistics.median(once() for _ in range(repeats))


def against(what: str, ours: Callable[[], object], plain: float, target: str = "") -> Row:
    fast = cpu_seconds(ours)
    return Row(what, duration(fast), duration(plain), f"{plain / fast:.1f}x", target)


def by_video(rows: Any, videos: int) -> Tables:
    return {f"s{n % 10}_v{n}": part for n, part in enumerate(np.split(rows, videos))}


def measure() -> Iterator[Row]:
    for size, (videos, frames) in SIZES.items():
        yield from action_units(size, videos, frames)
        yield from expressions(size, videos, frames)
    yield from many_clips()
    yield from leaderboard()


def action_units(size: str, videos: int, frames: int) -> Iterator[Row]:
    rng, is_large = np.random.default_rng(0), videos * frames >= 10**6
    actual = (rng.random((videos * frames // 5, 12)) < 0.25).repeat(5, axis=0).astype(int)
    chances = (0.3 * actual + 0.7 * rng.random(actual.shape)).astype(np.float32)
    guess = (chances > 0.5).astype(int)
    truth = scorer.make_truth("abaw-au", by_video(actual, videos))
    labels, confidences = by_video(guess, videos), by_video(chances, videos)
    tables = {
        v: pd.DataFrame(t, range(1, frames + 1), truth.rules.targets) for v, t in labels.items()
    }
    frame = pd.concat(tables, names=["video", "frame"]).reset_index()
    shuffled = frame.sample(frac=1, random_state=0)
    result = scorer.score(truth, labels)
    assert np.isclose(result.score, f1_score(actual, guess, average="macro"))

    plain = cpu_seconds(lambda: f1_score(actual, guess, average="macro"), 3)
    for form, given in ("arrays", labels), ("a data frame", frame), ("shuffled rows", shuffled):
        target = {"arrays": "20x", "shuffled rows": "8x"}.get(form, "") if is_large else ""
        what = f"Score 12 AUs from {form}, {size}, against `f1_score`"
        yield against(what, lambda given=given: scorer.score(truth, given), plain, target)  # type: ignore[misc]

    cuts = np.linspace(0.01, 0.99, 99)
    loop = cpu_seconds(lambda: [f1_score(actual, chances > c, average=None) for c in cuts], 1)
    what = f"Best thresholds of 12 AUs, {size}, against 99 calls of `f1_score`"
    yield against(what, lambda: scorer.best_thresholds(truth, confidences), loop, "50x")

    def subject(video: str) -> str:
        return video.split("_")[0]

    other = scorer.score(truth, confidences, threshold=0.55)
    calls: dict[str, Callable[[], object]] = {
        "Three folds, pooled and one by one": lambda: scorer.cross_validate(
            truth, scorer.subject_folds(truth, 3, subject), labels
        ),
        "Tables by class, subject and video": lambda: (
            result.by_class(),
            result.by_subject(subject),
            result.worst_videos(),
        ),
        "Permutation test of two systems": lambda: scorer.compare(result, other),
    }
    for what, call in calls.items():
        yield Row(f"{what}, {size}", duration(cpu_seconds(call, 3)))


def expressions(size: str, videos: int, frames: int) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    actual = rng.integers(8, size=videos * frames // 5).repeat(5)
    guess = np.where(rng.random(len(actual)) < 0.5, actual, rng.integers(8, size=len(actual)))
    truth, labels = (
        scorer.make_truth("abaw-expr", by_video(actual, videos)),
        by_video(guess, videos),
    )
    plain = cpu_seconds(lambda: f1_score(actual, guess, average="macro"), 3)
    what = f"Score 8 classes from arrays, {size}, against `f1_score`"
    target = "20x" if len(actual) >= 10**6 else ""
    yield against(what, lambda: scorer.score(truth, labels), plain, target)


def many_clips() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for clips in 5000, 100_000:
        actual, guess = (
            {f"clip{n}": answer for n, answer in enumerate(rng.integers(7, size=clips).tolist())}
            for _ in range(2)
        )
        result = scorer.score(scorer.make_truth("emotiw", actual), guess)
        tracemalloc.start()
        result.to_dict()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        ours = f"{duration(cpu_seconds(result.to_dict))}, {peak / 2**20:.0f} MiB"
        yield Row(f"Intervals and details of {clips:,} clips", ours)


def leaderboard() -> Iterator[Row]:
    rng = np.random.default_rng(0)

    def labels() -> Tables:
        return by_video(rng.random((71 * 65, 50)) < 0.3, 71)

    truth = scorer.make_truth("au", labels())
    results = sorted(
        (scorer.score(truth, labels(), accept_suspicions=True) for _ in range(2000)),
        key=lambda r: -r.score,
    )
    scores, profiles = [r.score for r in results], [r.stored_profile() for r in results]
    seconds = cpu_seconds(lambda: scorer.tied_with_leader(scores, profiles))
    yield Row("Test 2,000 AU entries against the leader", duration(seconds))
