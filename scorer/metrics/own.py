"""Metrics that other packages bring, as plain functions of one item's truth and answer.

A package lists each under the entry point group `fera.metrics`. A track's rules keep its
`MetricInfo`, so that manifests and stored results can be used where the package is not installed.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any, NamedTuple, TypeVar

import numpy as np

from scorer.metrics.base import Array, Labels, Ratio, divided
from scorer.problems import Problem, Refused

GROUP = "fera.metrics"
Function = TypeVar("Function", bound=Callable[[Any, Any], float])


class MetricFailed(Refused):
    """A metric's package is missing or has raised an error. The predictions may be fine."""

    def __init__(self, message: str) -> None:
        super().__init__([Problem("metric_failed", None, message)])


@dataclass(frozen=True)
class MetricInfo:
    """What is needed of a metric to show its scores and to rank by them."""

    name: str
    package: str
    title: str
    lowest: float | None = None
    highest: float | None = None
    higher_is_better: bool = True


class Installed(NamedTuple):
    info: MetricInfo
    version: str
    function: Callable[[Any, Any], float]
    check: Callable[[Any], object] | None


def item_metric(
    *,
    title: str = "",
    bounds: tuple[float | None, float | None] = (None, None),
    higher_is_better: bool = True,
    check: Callable[[Any], object] | None = None,
) -> Callable[[Function], Function]:
    """Gives a function `(truth, answer) -> float` a title, bounds and a direction. It is optional.

    `check` takes a text or JSON answer, and raises a ValueError that says what is wrong with it. It
    runs in the free check, and never sees the truth.
    """

    def describe(function: Function) -> Function:
        options = {"title": title, "bounds": bounds, "higher": higher_is_better, "check": check}
        vars(function)["fera_metric"] = options
        return function

    return describe


@cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    return {point.name: point for point in metadata.entry_points(group=GROUP)}


def own_metric_names() -> list[str]:
    """Lists the metrics that installed packages bring."""
    return sorted(_entry_points())


@cache
def load_metric(name: str, package: str = "") -> Installed:
    """Imports a metric, which must be that of `package` if one is named."""
    point = _entry_points().get(name)
    if not point or not point.dist or package not in ("", point.dist.name):
        raise MetricFailed(
            f"Install the package {package} and start the program again. This track is ranked by"
            f" its metric {name}, and it is not installed."
        )
    package, version = point.dist.name, point.dist.version
    try:
        function = point.load()
    except Exception as error:
        raise _failure(name, package, version, f"could not be imported ({error!r})") from error
    options = getattr(function, "fera_metric", {})
    title = options.get("title") or name.replace("_", " ").capitalize()
    lowest, highest = options.get("bounds", (None, None))
    info = MetricInfo(name, package, title, lowest, highest, options.get("higher", True))
    return Installed(info, version, function, options.get("check"))


def _failure(name: str, package: str, version: str, what: str) -> MetricFailed:
    return MetricFailed(f"Have the package {package} {version} mended. Its metric {name} {what}.")


class ItemMetric(Ratio):
    """The mean of a function over the items. With several targets, each has its own mean.

    In a track of classes, a class's score is the mean over the items that truly are of it.
    """

    is_linear = True

    def __init__(self, info: MetricInfo, values: str) -> None:
        self.info, self.name, self.title, self.values = info, info.name, info.title, values
        self.bounds, self.higher_is_better = (info.lowest, info.highest), info.higher_is_better
        self.is_class_mean = values != "class"

    @property
    def installed(self) -> Installed:
        return load_metric(self.name, self.info.package)

    def require_installed(self) -> None:
        load_metric(self.name, self.info.package)

    @property
    def source(self) -> str:
        return f"{self.info.package}=={self.installed.version}"

    def sums(self, truth: Labels, predicted: Array) -> Array:
        scores, answer_of = np.zeros(predicted.shape), truth.rules.kind.answer_of
        for own, right, given, scored in zip(
            scores, truth.values, predicted, truth.scored, strict=True
        ):
            pairs = list(zip(right[scored].tolist(), given[scored].tolist(), strict=True))
            known = {pair: self._score_of(*map(answer_of, pair)) for pair in dict.fromkeys(pairs)}
            own[scored] = [known[pair] for pair in pairs]
        if self.is_class_mean:
            return np.array([truth.sum_by_video(scores), truth.support])
        by_class = scores * truth.rules.kind.shown(truth.values)
        return np.array([truth.sum_by_video(by_class), truth.positives])

    def overall(self, totals: Array, zeros: int = 0) -> Array:
        if self.is_class_mean:
            return super().overall(totals, zeros)
        return divided(*totals.sum(axis=1))

    def _score_of(self, truth: Any, answer: Any) -> float:
        """Calls the function. A failure's own text may quote the truth, so it is left out."""
        info, version, function, _ = self.installed
        try:
            score = float(function(truth, answer))
        except Exception as error:
            what = f"raised {type(error).__name__}"
            raise _failure(info.name, info.package, version, what) from error
        lowest, highest = self.bounds
        is_low = lowest is not None and score < lowest - 1e-9
        is_high = highest is not None and score > highest + 1e-9
        if is_low or is_high or not math.isfinite(score):
            what = "gave a number that is not finite, or outside its bounds"
            raise _failure(info.name, info.package, version, what)
        return score
