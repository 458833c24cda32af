"""The report's plots, each drawn for a light and for a dark page."""

import base64
import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from baseline.report.challenge_tables import MEASURES
from baseline.report.columns import Json, by_class, found
from baseline.report.table import Cell
from baseline.settings import METHOD_TITLES, TRACK_TITLES

WIDTH = 4.6  # Inches. Narrow enough to stay legible on a phone.
INKS = {"light": "#1f2328", "dark": "#e6edf3"}
COLOURS = {"LBP baseline": "#2f86c9", "CERT method": "#e07b1a", "Naive": "#8c959f"}


@dataclass(frozen=True)
class Plot:
    caption: str
    alt: str
    images: dict[str, str]  # Data URIs, by colour scheme.


def score_plots(results: Json) -> Iterator[Plot]:
    for track in results["tracks"]:
        kind = "test" if results["naive"][track]["test"] else "cross_validation"
        bars = {
            title: by_class(result)
            for method, title in METHOD_TITLES.items()
            if (result := found(results, method, track, kind))
        }
        if bars:
            bars["Naive"] = by_class(results["naive"][track][kind])
            where = "on the test set" if kind == "test" else "in cross-validation"
            caption = f"{TRACK_TITLES[track]}: {MEASURES[track]} {where}"
            alt = f"Bars by class for {', '.join(bars)}. The tables give the same numbers."
            yield _plot(caption, alt, partial(_bars, bars, MEASURES[track], 1))


def cert_plots(results: Json) -> Iterator[Plot]:
    weights = found(results, "cert", "emotion", "weights") or {}
    for key, what in (("by_channel", "channel"), ("by_kind", "kind of measure")):
        if sizes := weights.get(key):
            ranked = dict(sorted(sizes.items(), key=lambda item: -item[1]))
            draw = partial(_bars, {"CERT method": ranked}, "mean absolute weight", None)
            alt = f"Bars, from the largest weight to the smallest: {', '.join(ranked)}."
            yield _plot(f"Logistic regression weights by {what}", alt, draw)
    if example := found(results, "cert", "emotion", "example"):
        caption = f"The channels of {example['video']} ({example['emotion']}) over time"
        alt = f"One line over the frames for each of {', '.join(example['channels'])}."
        yield _plot(caption, alt, partial(_lines, example))


def data_uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _plot(caption: str, alt: str, draw: Callable[[], Figure]) -> Plot:
    ink, svg = INKS["light"], io.StringIO()
    with mpl.rc_context():
        mpl.rc("text", color=ink, parse_math=False)
        mpl.rc("xtick", color=ink)
        mpl.rc("ytick", color=ink)
        mpl.rc("axes", labelcolor=ink, edgecolor=ink)
        mpl.rc("font", size=9)
        mpl.rc("svg", hashsalt="fera")  # The same results give the same bytes.
        draw().savefig(svg, format="svg", transparent=True, metadata={"Date": None})
    inked = {scheme: svg.getvalue().replace(ink, own).encode() for scheme, own in INKS.items()}
    return Plot(caption, alt, {scheme: data_uri("svg+xml", s) for scheme, s in inked.items()})


def _bars(series: Mapping[str, Mapping[str, Cell]], label: str, limit: float | None) -> Figure:
    rows = list(next(iter(series.values())))
    figure = Figure((WIDTH, 0.9 + len(rows) * (0.12 + 0.08 * len(series))), layout="constrained")
    axes = figure.subplots()
    height = 0.8 / len(series)
    for number, (name, values) in enumerate(series.items()):
        places = np.arange(len(rows)) + (number + 0.5) * height - 0.4
        lengths = np.array([values[row] for row in rows], float)
        axes.barh(places, lengths, height, label=name, color=COLOURS[name])
    undefined = {row for values in series.values() for row in rows if values[row] is None}
    names = [f"{row} (n/a)" if row in undefined else row for row in rows]  # Or it would read as 0.
    axes.set_yticks(range(len(rows)), names)
    axes.set(xlabel=label, xlim=(0, limit), ylim=(len(rows) - 0.5, -0.5))
    axes.locator_params(axis="x", nbins=5)
    axes.spines[["top", "right"]].set_visible(False)
    if len(series) > 1:
        figure.legend(loc="outside upper center", ncols=len(series), frameon=False)
    return figure


def _lines(example: Json) -> Figure:
    """A lane for each channel, scaled to its own range, which is printed beside it."""
    channels = example["channels"]
    figure = Figure((WIDTH, 0.6 + 0.3 * len(channels)), layout="constrained")
    axes, ranges = figure.subplots(), []
    for lane, values in enumerate(channels.values()):
        signal = np.array(values, float)
        low, high = np.nanmin(signal), np.nanmax(signal)
        heights = lane + 0.4 - 0.8 * (signal - low) / (high - low or 1)
        axes.plot(example["frames"], heights, color=COLOURS["CERT method"], linewidth=1.2)
        axes.axhline(lane + 0.5, color=COLOURS["Naive"], linewidth=0.3)
        ranges.append(f"{low:.1f} to {high:.1f}")
    axes.set_yticks(range(len(channels)), list(channels))
    axes.secondary_yaxis("right").set_yticks(range(len(channels)), ranges, fontsize=8)
    axes.set(xlabel="frame", xmargin=0, ylim=(len(channels) - 0.5, -0.5))
    return figure
