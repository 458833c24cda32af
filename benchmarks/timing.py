"""Races in CPU time, which counts the work of every thread and no wait for a busy machine."""

import statistics
import time

from benchmarks.harness import Row, duration


def cpu_seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def cpu_race(what, ours, plain, target=None, repeats=9):
    """Returns the row for the medians of alternating runs."""
    pairs = [(cpu_seconds(ours), cpu_seconds(plain)) for _ in range(repeats)]
    fast, slow = map(statistics.median, zip(*pairs, strict=True))
    goal = f"{target:g}x" if target else ""
    return Row(what, duration(fast), duration(slow), f"{slow / fast:.1f}x", goal)
