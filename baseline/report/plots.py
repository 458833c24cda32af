"""Drawing the report's figures, each for a light and for a dark page."""

import base64
import io
from dataclasses import dataclass

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from baseline.tables.section import Bars, Lines

WIDTH = 4.6  # Inches. Narrow enough to stay legible on a phone.
INKS = {"light": "#1f2328", "dark": "#e6edf3"}
RULE = "#8c959f"


@dataclass(frozen=True)
class Plot:
    caption: str
    alt: str
    images: dict[str, str]  # Data URIs, by colour scheme.


def plot(figure: Bars | Lines) -> Plot:
    ink, svg = INKS["light"], io.StringIO()
    with mpl.rc_context():
        mpl.rc("text", color=ink, parse_math=False)
        mpl.rc("xtick", color=ink)
        mpl.rc("ytick", color=ink)
        mpl.rc("axes", labelcolor=ink, edgecolor=ink)
        mpl.rc("font", size=9)
        mpl.rc("svg", hashsalt="fera")  # The same results give the same bytes.
        drawn = _bars(figure) if isinstance(figure, Bars) else _lines(figure)
        drawn.savefig(svg, format="svg", transparent=True, metadata={"Date": None})
    images = {
        scheme: data_uri("svg+xml", svg.getvalue().replace(ink, own).encode())
        for scheme, own in INKS.items()
    }
    return Plot(figure.caption, figure.alt, images)


def data_uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _bars(bars: Bars) -> Figure:
    series, rows = bars.series, list(bars.series[0].values)
    figure = Figure((WIDTH, 1 + len(rows) * (0.12 + 0.08 * len(series))), layout="constrained")
    axes = figure.subplots()
    height = 0.8 / len(series)
    for number, one in enumerate(series):
        places = np.arange(len(rows)) + (number + 0.5) * height - 0.4
        lengths = np.array([one.values[row] for row in rows], float)
        axes.barh(places, lengths, height, label=one.name, color=one.colour)
    undefined = {row for one in series for row in rows if one.values[row] is None}
    names = [f"{row} (n/a)" if row in undefined else row for row in rows]  # Or it would read as 0.
    axes.set_yticks(range(len(rows)), names)
    axes.set(xlabel=bars.label, xlim=bars.limits, ylim=(len(rows) - 0.5, -0.5))
    axes.locator_params(axis="x", nbins=5)
    axes.spines[["top", "right"]].set_visible(False)
    if len(series) > 1:
        figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def _lines(lines: Lines) -> Figure:
    """Draw a lane for each channel, scaled to its own range, which is printed beside it."""
    channels = lines.channels
    figure = Figure((WIDTH, 0.6 + 0.3 * len(channels)), layout="constrained")
    axes, ranges = figure.subplots(), []
    for lane, values in enumerate(channels.values()):
        signal = np.array(values, float)
        low, high = np.nanmin(signal), np.nanmax(signal)
        heights = lane + 0.4 - 0.8 * (signal - low) / (high - low or 1)
        axes.plot(lines.frames, heights, color=lines.colour, linewidth=1.2)
        axes.axhline(lane + 0.5, color=RULE, linewidth=0.3)
        ranges.append(f"{low:.1f} to {high:.1f}")
    axes.set_yticks(range(len(channels)), list(channels))
    axes.secondary_yaxis("right").set_yticks(range(len(channels)), ranges, fontsize=8)
    axes.set(xlabel="frame", xmargin=0, ylim=(len(channels) - 0.5, -0.5))
    return figure
