"""Plots of a result. Each draws on the axes that it is given, or on new ones, and returns them."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from scorer.metrics import find_metric
from scorer.metrics.base import Array
from scorer.metrics.matching import EventTable, matched
from scorer.metrics.thresholds import counts_by_cut
from scorer.presentation.result_tables import capital, has_own_total
from scorer.scoring.details import confusion_detail
from scorer.scoring.scoring import Scoring

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Draw = Callable[[Scoring, "Axes"], "Axes"]

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#8c959f80"  # told apart with any colour vision
NO_MATPLOTLIB = "Plots need matplotlib: pip install 'fera-portal[plots]'"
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
        raise ModuleNotFoundError(NO_MATPLOTLIB, name="matplotlib") from error
    return figure(figsize=(width, height), layout="constrained").subplots()


def height_for(result: Scoring, inches_per_class: float = 0.25) -> float:
    return min(1.3 + inches_per_class * len(result.rules.classes), 40)


def lanes_height(result: Scoring) -> float:
    if result.rules.has_events:
        return max(height_for(result, 0.45), 2.2)
    return max(height_for(result, 0.9 if result.rules.range else 0.25), 2.5)


def plot_scores(result: Scoring, axes: "Axes") -> "Axes":
    sums, metric = result.video_sums, result.metric
    names = list(map(capital, result.rules.classes))
    scores, intervals = sums.class_scores(), list[Any](result.class_intervals(sums))
    if has_own_total(metric.total_title, names):
        names.append(metric.total_title)
        scores.append(sums.score())
        intervals.append(result.interval)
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
    whom = "new people" if result.unit() == "subjects" else "these people only"
    label = f"{metric.class_title}, with 95% intervals for {whom}"
    axes.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    return _tidied(axes)


def plot_confusion(result: Scoring, axes: "Axes") -> "Axes":
    everyone = np.ones(len(result.truth.manifest.videos), np.bool_)
    counts = np.array(confusion_detail(result.truth, result.predictions, everyone).overall)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    if len(counts) <= _MOST_NUMBERED_CLASSES:
        for (row, column), count in np.ndenumerate(counts):
            ink = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count), color=ink, ha="center", va="center", fontsize=8)
    names = list(map(capital, result.rules.classes))
    # Predictions are in rows, as in the FERA paper. scikit-learn has them in columns, so every
    # tick says which it is.
    places, size = range(len(names)), min(9, 360 / len(names))
    truths = [f"True {name}" for name in names]
    axes.set_xticks(places, truths, rotation=45, ha="right", rotation_mode="anchor", size=size)
    axes.set_yticks(places, [f"Predicted {name}" for name in names], size=size)
    axes.set_xlabel("Shaded by share of the column")
    return axes


def plot_precision_recall(result: Scoring, axes: "Axes") -> "Axes":
    """Draws a point for each class and, where there are confidences, the curve through it."""
    from matplotlib import colormaps

    truth, confidences = result.truth, result.predictions.confidences
    pairs = colormaps["tab20"](np.arange(20))
    colours: Any = [*pairs[0::2], *pairs[1::2]]
    hits, positives, claimed = result.sums_by_video(find_metric(result.rules.values, "f1")).sum(
        axis=2
    )
    for at in np.flatnonzero(positives):
        colour, name = colours[at % len(colours)], capital(result.rules.classes[at])
        point: Any = hits[at] / positives[at], hits[at] / max(claimed[at], 1)
        if result.metric.needs_confidences:
            point = [], []  # such a track has no threshold
        axes.plot(*point, "o", color=colour, label=name, clip_on=False, zorder=3)
        if confidences is not None:
            positive = truth.values[at] if result.rules.targets else truth.values[0] == at
            scored = truth.scored[at if result.rules.targets else 0]
            _, found, all_found = counts_by_cut(confidences[at][scored], positive[scored])
            shown = np.unique(np.linspace(0, len(found) - 1, _POINTS_PER_CURVE).astype(int))
            curve = found[shown] / found[0], (found / all_found)[shown]
            axes.plot(*curve, color=colour, linewidth=1)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.01))
    if axes.lines:
        columns = 1 + len(result.rules.classes) // 21
        axes.legend(loc=(1.04, 0), ncols=columns, frameon=False, fontsize=8)
    return _tidied(axes)


def plot_video(result: Scoring, axes: "Axes", video: str) -> "Axes":
    """Draws a lane for each class: the truth as an area, and the prediction as a line."""
    truth, rules = result.truth, result.rules
    if rules.has_events:
        return plot_events(result, axes, video)
    span = truth.manifest.spans[video]
    actual, predicted = truth.values[:, span], result.predictions.values[:, span]
    ends = None
    if rules.range:
        ends = [
            (min(rules.range[0], row.min()), max(rules.range[1], row.max())) for row in predicted
        ]
    else:
        actual, predicted = rules.kind.shown(actual), rules.kind.shown(predicted)
    if (
        result.metric.needs_confidences
        and (confidences := result.predictions.confidences) is not None
    ):
        lowest, spread = confidences.min(axis=1), np.ptp(confidences, axis=1)
        predicted = ((confidences[:, span].T - lowest) / np.where(spread, spread, 1)).T
    areas, lines = (np.where(truth.scored[:, span], each, np.nan) for each in (actual, predicted))
    names, frames = list(map(capital, rules.classes)), truth.manifest.frame_numbers[span]
    plot_lanes(axes, frames, names, lines, ends, areas)
    axes.set_xlabel("Frame (blank where not scored)")
    axes.set_title(video, loc="left", fontsize=10, parse_math=False)
    handles = [axes.collections[0], axes.lines[0]]
    corner: Any = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}
    axes.legend(handles, ["Truth", "Predicted"], ncols=2, frameon=False, **corner)
    return axes


def plot_events(result: Scoring, axes: "Axes", video: str) -> "Axes":
    """Draws a time line with the true events above the predicted ones, in a lane for each class.

    Without predicted classes, all predictions share a last lane.
    """
    from matplotlib.patches import Patch

    span = result.truth.manifest.spans[video]
    true = EventTable.of(result.truth.values[0, span])
    predicted = EventTable.of(result.predictions.values[0, span])
    names = list(map(capital, result.rules.classes))
    lanes = predicted.classes
    if not result.metric.needs_classes:
        names, lanes = [*names, "Predicted"], np.full(len(lanes), len(names))
    found, used = matched(true, predicted)
    shift = 0.2 if result.metric.needs_classes else 0
    kinds = [
        (true, true.classes - shift, found, {"True, spotted": "#57606a", "True, missed": "white"}),
        (predicted, lanes + shift, used, {"Match": BLUE, "False alarm": ORANGE}),
    ]
    handles = []
    for events, heights, matches, colours in kinds:
        is_matched = np.isin(np.arange(len(heights)), matches)
        for (label, colour), at in zip(colours.items(), (is_matched, ~is_matched), strict=True):
            # An edge keeps a short event in a long video visible.
            style: Any = {"facecolor": colour, "edgecolor": "#57606a" if events is true else colour}
            handles.append(Patch(label=label, **style))
            for height in np.unique(heights[at]):
                own = at & (heights == height)
                onsets, offsets = events.onsets[own], events.offsets[own]
                bars: Any = np.column_stack([onsets - 0.5, offsets - onsets + 1])
                axes.broken_barh(bars, (height - 0.17, 0.34), label=label, linewidth=0.8, **style)
    for border in np.arange(len(names) - 1) + 0.5:
        axes.axhline(border, color=GREY, linewidth=0.6)
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(axis="y", length=0)
    last = max(true.offsets.max(initial=1), predicted.offsets.max(initial=1))
    axes.set(xlabel="Frame", xlim=(0, 1.03 * last + 1), ylim=(len(names) - 0.5, -0.5))
    axes.locator_params(axis="x", integer=True)
    axes.set_title(video, loc="left", fontsize=10, parse_math=False)
    corner: Any = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}
    is_narrow = axes.bbox.width < 6 * axes.figure.dpi
    axes.legend(handles=handles, ncols=2 if is_narrow else 4, frameon=False, fontsize=8, **corner)
    return _tidied(axes)


def plot_lanes(
    axes: "Axes",
    frames: Array,
    names: Sequence[str],
    lines: Array,
    ends: Sequence[tuple[float, float]] | None,
    areas: Array | None = None,
    colour: str = ORANGE,
) -> None:
    """Draws lanes x frames over time, with areas that rise or fall from a zero line.

    `ends` are each lane's lowest and highest value, which get ticks. Without them, values are
    0 or 1.
    """
    # A blank after each stretch keeps lines from bridging frames that are not there.
    steps = np.diff(frames)
    step = steps.min() if len(steps) else 1
    gaps = 2 * (np.flatnonzero(steps > step) + 1)
    edges = np.add.outer(frames, [-step / 2, step / 2]).ravel()
    times = np.insert(edges, gaps, edges[gaps - 1])
    room = 0.7 if ends else 0.8
    ticks: dict[float, str] = {}

    def heights(values: Any, lane: int) -> Any:
        low, high = ends[lane] if ends else (0, 1)
        return lane + room / 2 - room * (values - low) / (high - low or 1)

    def stepped(values: Array, lane: int) -> Any:
        return heights(np.insert(values.repeat(2), gaps, np.nan), lane)

    for lane, (low, high) in enumerate(ends or [(0, 1)] * len(names)):
        floor = heights(min(max(0, low), high), lane)
        if areas is not None:
            area = stepped(areas[lane], lane)
            axes.fill_between(times, floor, area, color=GREY, linewidth=0, rasterized=True)
        axes.plot(times, stepped(lines[lane], lane), color=colour, linewidth=0.9)
        if ends:
            if low <= 0 <= high:
                axes.axhline(floor, color=GREY, linewidth=0.6, zorder=1)
            has_room_for_zero = min(-low, high) > (high - low) / 4
            values = (low, 0, high) if has_room_for_zero else (low, high)
            ticks |= {heights(value, lane): f"{value + 0:.3g}" for value in values}
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(axis="y", length=0)
    if ticks:
        axes.secondary_yaxis("right").set_yticks(list(ticks), list(ticks.values()), fontsize=7)
    axes.set(xlabel="Frame", xmargin=0, ylim=(len(names) - 0.5, -0.5))
    axes.locator_params(axis="x", integer=True)
    _tidied(axes)


def _tidied(axes: "Axes") -> "Axes":
    axes.spines[["top", "right"]].set_visible(False)
    return axes
