"""Axes that fit any metric. They come from the rounded scores, so they reveal no further digit."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from app.core.tables import Json

Bounds = Sequence[float | None]


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def percent(self, value: float) -> float:
        """Gives a value's place along the axis."""
        return round(100 * (value - self.low) / (self.high - self.low), 1)

    def line(self, interval: Sequence[float], score: float) -> tuple[float, float]:
        """Places an interval's ends. It has fewer decimals than its score, but must reach it."""
        return self.percent(min(*interval, score)), self.percent(max(*interval, score))


def interval_axis(bounds: Bounds, values: Iterable[float]) -> Axis:
    """Fits closely around the values, and ends on whole hundredths."""
    values = list(values) or [0, 1]
    low, high = (math.floor(100 * min(values)) - 1) / 100, (math.ceil(100 * max(values)) + 1) / 100
    least, most = bounds
    return Axis(
        low if least is None else max(low, least), high if most is None else min(high, most)
    )


def bar_axis(bounds: Bounds, scores: Iterable[float | None]) -> Axis:
    """Takes in 0, the metric's upper bound if it has one, and all the scores."""
    values = [0.0, *(score for score in scores if score is not None)]
    most = bounds[1]
    high = _round_up(max(values)) if most is None else max(most, 0)
    low = -_round_up(-min(values))
    return Axis(low, high if high > low else low + 1)


def result_axis(result: Json) -> Axis:
    """Gives the axis for the bars of a result's class scores."""
    partitions = [each for each in result["partitions"].values() if not each["breakdown"]]
    scores = [found["score"] for each in partitions for found in each["classes"].values()]
    # The bounds of a sum are not those of its subtasks.
    return bar_axis((None, None) if "parts" in result else result["metric"]["bounds"], scores)


def _round_up(value: float) -> float:
    """Rounds up to one significant digit."""
    if value <= 0:
        return 0
    unit = 10.0 ** math.floor(math.log10(value))
    return float(f"{math.ceil(value / unit) * unit:.1g}")
