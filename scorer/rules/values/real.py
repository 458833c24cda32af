"""A number in a range for each target, as for valence or an AU's intensity."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.formatting import format_score
from scorer.rules.values.base import Overview, Values, sentences


class Real(Values):
    prediction_type = np.float64
    census_heading = "Videos annotated for it"

    @property
    def truth_type(self) -> type[np.generic]:
        return np.float64

    @property
    def class_heading(self) -> str:
        return "Action unit" if self.rules.aus else "Target"

    @property
    def _range(self) -> tuple[float, float]:
        assert self.rules.range
        return self.rules.range

    def _is_valid(self, values: NDArray[Any], is_truth: bool) -> NDArray[np.bool_]:
        low, high = self._range
        # A regression can overshoot, so predictions may pass either end by the range's width.
        slack = 0 if is_truth else high - low
        return (values >= low - slack) & (values <= high + slack)

    def _expected(self, is_truth: bool) -> str:
        return "a number from {} to {}".format(*self._range)

    def shown(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        return np.ones(values.shape, np.bool_)

    def overview(self, values: NDArray[Any]) -> Overview:
        low, high = self._range
        lowest, highest = values.min(axis=1), values.max(axis=1)
        constant = [self.rules.targets[at] for at in np.flatnonzero(lowest == highest)]
        warnings = sentences({"The same number throughout: {}.": constant})
        if outside := np.count_nonzero((values < low) | (values > high)):
            warnings.append(
                f"Values outside {low} to {high} are scored as they are:"
                f" {outside:,} of {values.size:,}."
            )
        return spread_of(values, low, high)._replace(warnings=warnings)

    def packed(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        return super().packed(values + 0.0)  # -0.0 becomes 0.0


def spread_of(values: NDArray[Any], low: float, high: float) -> Overview:
    """Gives each target's mean and range. A bar shows where the mean lies from `low` to `high`."""
    means = values.mean(axis=1)
    texts = [
        "{} ({} to {})".format(*map(format_score, numbers))
        for numbers in zip(means, values.min(axis=1), values.max(axis=1), strict=True)
    ]
    bars = ((means - low) / (high - low or 1)).clip(0, 1).tolist()
    return Overview("Mean (lowest to highest)", means.tolist(), texts, bars, [])
