"""What every benchmark returns, and how two ways of doing a job are timed against each other."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    what: str
    ours: str
    plain: str = ""
    ratio: str = ""
    target: str = ""


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def seconds_of(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def race(
    what: str,
    ours: Callable[[], object],
    plain: Callable[[], object],
    target: float | None = None,
    repeats: int = 9,
) -> Row:
    """Medians of alternating runs, so that a busy moment slows both sides alike."""
    pairs = [(seconds_of(ours), seconds_of(plain)) for _ in range(repeats)]
    fast, slow = (statistics.median(side) for side in zip(*pairs, strict=True))
    goal = f"{target:g}x" if target else ""
    return Row(what, duration(fast), duration(slow), f"{slow / fast:.1f}x", goal)
