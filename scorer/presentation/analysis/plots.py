"""Plots of a result. Each draws on the axes that it is given, or on new ones, and returns them."""

from typing import TYPE_CHECKING, Any

import numpy as np

from scorer.presentation.analysis.thresholds import counts_by_cut
from scorer.presentation.tables.results import capital
from scorer.scoring.details import confusion_detail
from scorer.statistics.intervals import bootstrap_class_intervals, bootstrap_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from scorer.presentation.result import Result

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#b8bec6"  # told apart with any colour vision
_POINTS_PER_CURVE = 300
_MOST_NUMBERED_CLASSES = 20


def new_axes(width: float, height: float, for_a_file: bool = False) -> "Axes":
    """Makes axes, in inches. Those for a file leave pyplot and its windows alone."""
    try:
        if for_a_file:
            from matplotlib.figure import Figure as figure
        else:
            from matplotlib.pyplot import figure  # type: ignore[assignment]
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "Plots need matplotlib: pip install 'fera-portal[plots]'", name="matplotlib"
        ) from error
    return figure(figsize=(width, height), layout="constrained").subplots()


def height_for(result: "Result", inches_per_class: float = 0.25) -> float:
    return min(1.3 + inches_per_class * len(result.rules.classes), 40)


def plot_scores(result: "Result", axes: "Axes") -> "Axes":
    sums, metric = result.video_sums, result.metric
    names = [*map(capital, result.rules.classes), metric.total_title]
    scores = [*sums.class_scores(), sums.score()]
    # A formula is better than resampling for a class with few examples.
    intervals = [
        *(result.class_intervals(sums) or bootstrap_class_intervals(sums)),
        bootstrap_interval(sums),
    ]
    for row, (score, interval) in enumerate(zip(scores, intervals, strict=True)):
        colour = BLUE if row < len(names) - 1 else ORANGE
        if interval:
            axes.plot(interval, [row, row], color=colour, linewidth=1.5, clip_on=False)
        if score is None:
            names[row] += " (n/a)"
        else:
            axes.plot(score, row, "o", color=colour, clip_on=False)
    low, high = metric.bounds
    drawn = [*filter(None, scores), *(end for interval in intervals for end in interval or ())]
    axes.set_xlim(0 if min(drawn, default=0) >= 0 else low, high)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=f"{metric.class_title}, with 95% intervals", ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    return _tidied(axes)


def plot_confusion(result: "Result", axes: "Axes") -> "Axes":
    everyone = np.ones(len(result.truth.manifest.videos), np.bool_)
    counts = np.array(confusion_detail(result.truth, result.predictions, everyone).overall)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    if len(counts) <= _MOST_NUMBERED_CLASSES:
        for (row, column), count in np.ndenumerate(counts):
            ink = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count), color=ink, ha="center", va="center", fontsize=8)
    names = list(map(capital, result.rules.classes))
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Truth (shaded by the share of each column)", ylabel="Predicted")
    return axes


def plot_precision_recall(result: "Result", axes: "Axes") -> "Axes":
    """Draws a point for each class and, where there are confidences, the curve through it."""
    from matplotlib import colormaps

    truth, confidences = result.truth, result.predictions.confidences
    pairs = colormaps["tab20"](np.arange(20))
    colours: Any = [*pairs[0::2], *pairs[1::2]]
    for at, (name, precision, recall, *_) in enumerate(result.by_class().rows):
        if recall is None:
            continue
        colour = colours[at % len(colours)]
        point: Any = recall, precision or 0
        axes.plot(*point, "o", color=colour, label=name, clip_on=False, zorder=3)
        if confidences is not None:
            scored = truth.scored[at]
            _, hits, claimed = counts_by_cut(confidences[at][scored], truth.values[at][scored])
            shown = np.unique(np.linspace(0, len(hits) - 1, _POINTS_PER_CURVE).astype(int))
            axes.plot(hits[shown] / hits[0], (hits / claimed)[shown], color=colour, linewidth=1)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.01))
    if axes.lines:
        axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, fontsize=8)
    return _tidied(axes)


def plot_video(result: "Result", video: str, axes: "Axes") -> "Axes":
    """Draws a lane for each class: the truth as an area, and the prediction as a line."""
    truth, rules = result.truth, result.rules
    span = truth.manifest.spans[video]
    actual, predicted = truth.values[:, span], result.predictions.values[:, span]
    if rules.range:
        low, high = min(rules.range[0], predicted.min()), max(rules.range[1], predicted.max())
        actual, predicted = (actual - low) / (high - low), (predicted - low) / (high - low)
        axes.set_ylabel(f"Each from {low:.3g} to {high:.3g}")
    else:
        actual, predicted = rules.kind.shown(actual), rules.kind.shown(predicted)
    frames = truth.manifest.frame_numbers[span]
    scored = np.broadcast_to(truth.scored[:, span], actual.shape)
    # A blank after each stretch keeps lines from bridging frames that are not labelled.
    gaps = 2 * (np.flatnonzero(np.diff(frames) > 1) + 1)
    edges = np.add.outer(frames, [-0.5, 0.5]).ravel()
    times = np.insert(edges, gaps, edges[gaps - 1])
    for lane in range(len(actual)):
        floor = lane + 0.4
        heights = np.where(scored[lane], [actual[lane], predicted[lane]], np.nan)
        area, line = floor - 0.8 * np.insert(heights.repeat(2, axis=1), gaps, np.nan, axis=1)
        axes.fill_between(times, floor, area, color=GREY, linewidth=0, label="Truth")
        axes.plot(times, line, color=ORANGE, linewidth=0.9, label="Predicted")
    axes.set_yticks(range(len(actual)), list(map(capital, rules.classes)))
    axes.set(xlabel="Frame (blank where not scored)", xmargin=0, ylim=(len(actual) - 0.5, -0.5))
    axes.set_title(video, loc="left", fontsize=10, parse_math=False)
    handles = [axes.collections[-1], axes.lines[-1]]
    axes.legend(handles=handles, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
    return _tidied(axes)


def _tidied(axes: "Axes") -> "Axes":
    axes.spines[["top", "right"]].set_visible(False)
    return axes
