"""A result and its error analysis as one HTML page that needs no other file."""

import base64
import html
import io
from collections.abc import Iterator
from typing import TYPE_CHECKING

from scorer.formatting import format_interval, format_score
from scorer.presentation.description import describe
from scorer.presentation.tables.results import result_tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from scorer.presentation.result import Result

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1f2328; background: white;
  max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
main { display: flex; flex-wrap: wrap; gap: 2rem 3rem; align-items: start }
section, figure { margin: 0; max-width: 100%; overflow-x: auto }
img { max-width: 100%; height: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
caption, figcaption { font-weight: 600; text-align: left; white-space: nowrap; padding: .3rem 0 }
th, td { padding: .15rem .6rem; white-space: nowrap }
thead, tbody { border-bottom: 1px solid #8c959f }
"""
_WORST_VIDEOS_PLOTTED = 3


def report_html(result: "Result") -> str:
    found, about = result.to_dict(), describe(result.rules)
    scores, *details = result_tables(found)
    tables = [scores, result.by_class(), result.worst_videos(), *details]
    if result.truth.subjects:
        tables.insert(2, result.by_subject())
    score = (
        f"{about.metric_title}: {format_score(result.score)}"
        f" (95% interval {format_interval(found['interval'])})"
    )
    texts = [about.scoring, *found["notes"], *result.predictions.summary()["warnings"]]
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{html.escape(about.title)}</title><style>{_STYLE}</style>",
        f"<h1>{html.escape(about.title)}</h1><h2>{html.escape(score)}</h2>",
        *(f"<p>{html.escape(text)}</p>" for text in texts),
        "<main>",
        *(f"<section>{table.to_html()}</section>" for table in tables if table.rows),
        *_figures(result),
        f"</main><p><small>Signature: {html.escape(result.signature)}</small></p></html>",
    ]
    return "\n".join(parts)


def _figures(result: "Result") -> list[str]:
    try:
        return [_figure(caption, axes) for caption, axes in _plots(result)]
    except ModuleNotFoundError as error:
        return [f"<p>{html.escape(str(error))}</p>"]


def _plots(result: "Result") -> Iterator[tuple[str, "Axes"]]:
    from scorer.presentation.analysis.plots import height_for, new_axes

    yield "Scores", result.plot(new_axes(5, height_for(result), for_a_file=True))
    if result.rules.values != "real":
        axes = new_axes(5, 4, for_a_file=True)
        yield "Precision against recall", result.plot_precision_recall(axes)
    if result.rules.values == "class":
        yield "Confusion matrix", result.plot_confusion(new_axes(5, 4.3, for_a_file=True))
    if result.rules.unit == "frame":
        for video, *_ in result.worst_videos(_WORST_VIDEOS_PLOTTED).rows:
            axes = new_axes(10, max(height_for(result), 3), for_a_file=True)
            yield "One of the worst videos", result.plot_video(str(video), axes)


def _figure(caption: str, axes: "Axes") -> str:
    figure, image = axes.get_figure(root=True), io.BytesIO()
    assert figure
    figure.savefig(image, format="png", dpi=150)
    source = f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
    return (
        f"<figure><figcaption>{caption}</figcaption>"
        f'<img alt="{caption}" width="{figure.get_figwidth() * 100:.0f}" src="{source}"></figure>'
    )
