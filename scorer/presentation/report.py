"""A result and its error analysis as one HTML page that needs no other file."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

from scorer.formatting import format_interval, format_score
from scorer.presentation import errors, plots
from scorer.presentation.description import describe
from scorer.presentation.page import Plot, drawn, render
from scorer.presentation.result_tables import breakdown_tables, capital, has_own_total, in_subtask
from scorer.presentation.table import Row, Table
from scorer.scoring.result_json import Json
from scorer.scoring.scoring import Scoring

_WORST_VIDEOS_PLOTTED = 3
_WIDTH, _FULL_WIDTH = 4.8, 10.0  # inches


def report_html(result: Scoring, name: str = "", source: str = "") -> str:
    """Lays out the page. `name` is the system's, and `source` the file of its predictions."""
    found, about = result.to_dict(), describe(result.rules)
    headline = f"{about.metric_title}: {format_score(result.score)}"
    if result.interval:
        headline += f" (95% interval {format_interval(result.interval)})"
    tables = [
        _class_table(result, found),
        *_partition_tables(result, found),
        *breakdown_tables(found),
    ]
    for subtask, own in result.by_subtask.items():
        tables.append(in_subtask(subtask, _class_table(own, own.to_dict())))
    if result.truth.subjects:
        tables.append(errors.subject_table(result, None))
    tables.append(errors.worst_videos(result, 10))
    texts = [
        about.scoring,
        *about.subtasks,
        *found["notes"],
        *result.predictions.summary()["warnings"],
    ]
    if not (can_plot := bool(find_spec("matplotlib"))):
        texts.append(plots.NO_MATPLOTLIB)
    track = result.rules.title or f"{about.metric_title} by {result.rules.unit}"
    return render(
        "scorer.presentation",
        "result.html",
        title=name or source or track,
        subtitle=", ".join(filter(None, [(name or source) and track, name and source])),
        headline=f"{headline}.",
        result=found,
        texts=texts,
        tables=[table for table in tables if table.rows],
        plots=list(_plots(result)) if can_plot else [],
    )


def _class_table(result: Scoring, found: Json) -> Table:
    """Gives the error analysis by class, and adds the ranking metric if its columns lack it."""
    table, overall = errors.class_table(result), found["partitions"]["overall"]
    titles = {detail["title"]: detail["key"] for detail in found["details"]}
    of_confidences = (
        [] if result.metric.needs_confidences else {"2AFC", "Average precision"} & set(titles)
    )
    extra = {title: titles[title] for title in of_confidences}
    if result.rules.average == "videos" and "Precision" in table.headings:  # precision is pooled
        extra[f"{result.metric.class_title}, mean of videos"] = "score"
    rows = [
        [*row, *(scores[key] for key in extra.values())]
        for row, scores in zip(table.rows, overall["classes"].values(), strict=True)
    ]
    others = [
        f"{title} {format_score(overall[key])}"
        for title, key in titles.items()
        if key != "confusion"
    ]
    note = f"{table.note} Over all of them: {', '.join(others)}." if others else table.note
    return replace(table, headings=[*table.headings, *extra], rows=rows, note=note)


def _partition_tables(result: Scoring, found: Json) -> Iterator[Table]:
    """Gives the scores of seen and unseen people, if there are both."""
    by_name = found["partitions"]
    partitions = [
        one for name, one in by_name.items() if name != "overall" and not one["breakdown"]
    ]
    if partitions and all(one["videos"] for one in partitions):
        rows: list[Row] = [
            [capital(name), *(one["classes"][name]["score"] for one in partitions)]
            for name in partitions[0]["classes"]
        ]
        total = [found["metric"]["total_title"], *(one["score"] for one in partitions)]
        intervals = (one["interval"] and tuple(one["interval"]) for one in partitions)
        footer: list[Row] = [total] if has_own_total(total[0], result.rules.classes) else []
        footer.append(["95% interval", *intervals])
        headings = [found["class_heading"], *(one["title"] for one in partitions)]
        yield Table(f"{found['metric']['class_title']} by partition", headings, rows, footer=footer)


def _plots(result: Scoring, prefix: str = "") -> Iterator[Plot]:
    def plot(title: str, draw: plots.Draw, width: float, height: float) -> Plot:
        caption = prefix + title
        return drawn(caption, caption, partial(draw, result), width, height)

    rules = result.rules
    yield plot("Scores", plots.plot_scores, _WIDTH, plots.height_for(result))
    if result.by_subtask:
        for name, subtask in result.by_subtask.items():
            yield from _plots(subtask, f"{capital(name)}: ")
        return
    if rules.values in ("binary", "class"):
        yield plot("Precision against recall", plots.plot_precision_recall, _WIDTH, 4)
    if rules.values == "class":
        side = max(_WIDTH, 1.5 + 0.35 * min(len(rules.classes), 40))
        yield plot("Confusion matrix", plots.plot_confusion, side, 0.9 * side)
    if rules.unit == "frame" or rules.has_events:
        for video, *_ in errors.worst_videos(result, _WORST_VIDEOS_PLOTTED).rows:
            draw = partial(plots.plot_video, video=str(video))
            yield plot("One of the worst videos", draw, _FULL_WIDTH, plots.lanes_height(result))
