"""Drawing the figures that the report's sections ask for."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from baseline.tables.section import Bars, Lines
from scorer.presentation.page import Plot, drawn
from scorer.presentation.plots import plot_lanes

WIDTH = 4.6  # Inches. Narrow enough to stay legible on a phone.


def plot(figure: Bars | Lines) -> Plot:
    if isinstance(figure, Bars):
        rows, series = len(figure.series[0].values), len(figure.series)
        draw, height = partial(_bars, figure), 1 + rows * (0.12 + 0.08 * series)
    else:
        draw, height = partial(_lines, figure), 0.6 + 0.5 * len(figure.channels)
    return drawn(figure.caption, figure.alt, draw, WIDTH, height)


def _bars(bars: Bars, axes: Axes) -> None:
    series, rows = bars.series, list(bars.series[0].values)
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
        axes.figure.legend(loc="outside upper center", ncols=2, frameon=False)


def _lines(lines: Lines, axes: Axes) -> None:
    """Draw a lane for each channel, scaled to its own range."""
    signals = np.array(list(lines.channels.values()), float)
    ends = list(zip(np.nanmin(signals, axis=1), np.nanmax(signals, axis=1), strict=True))
    plot_lanes(
        axes, np.array(lines.frames), list(lines.channels), signals, ends, colour=lines.colour
    )
