"""Where a system goes wrong, for whoever holds the truth."""

from typing import TYPE_CHECKING

import numpy as np

from scorer.metrics import find_metric, metrics_for
from scorer.metrics.base import Array, divided, or_none
from scorer.presentation.analysis.subject_groups import SubjectsOf, videos_by_subject
from scorer.presentation.tables.results import capital
from scorer.presentation.tables.table import Table, Value

if TYPE_CHECKING:
    from scorer.presentation.result import Result


def class_table(result: "Result") -> Table:
    rules, truth = result.rules, result.truth
    columns: dict[str, list[Value]]
    if rules.values == "real":
        metrics = metrics_for(rules.values).values()
        columns = {metric.title: [*result.sums_of(metric).class_scores()] for metric in metrics}
        errors = ((result.predictions.values - truth.values) * truth.scored).sum(axis=1)
        support = truth.support.sum(axis=1)
        columns["Bias"] = _numbers(divided(errors, support))
        note = "Bias is the mean of prediction minus truth."
    else:
        hits, support, claimed = result.pooled_sums(find_metric(rules.values, "f1")).sum(axis=2)
        columns = {
            "Precision": _numbers(divided(hits, claimed)),
            "Recall": _numbers(divided(hits, support)),
            "F1": _numbers(divided(2 * hits, support + claimed, support > 0)),
            "Predicted": claimed.tolist(),
        }
        note = f"Support is the number of scored {rules.unit}s that show it."
    columns["Support"] = support.tolist()
    rows = list(zip(map(capital, rules.classes), *columns.values(), strict=True))
    heading = rules.kind.class_heading
    return Table(f"By {heading.lower()}", [heading, *columns], rows, note=note)


def subject_table(result: "Result", subjects: SubjectsOf) -> Table:
    place = result.truth.manifest.positions
    rows = []
    for subject, videos in sorted(videos_by_subject(result.truth, subjects).items()):
        sums = result.video_sums.only(np.array([place[video] for video in videos]))
        rows.append((subject, len(videos), sums.score()))
    return Table("By subject", ["Subject", "Videos", result.metric.title], rows)


def worst_videos(result: "Result", count: int) -> Table:
    """Ranks videos by their mean error. Unlike F1 or CCC, that is defined for every video."""
    truth, rules = result.truth, result.rules
    predicted = result.predictions.values
    if rules.values == "real":
        heading, errors = "Mean absolute error", np.abs(predicted - truth.values) * truth.scored
    else:
        heading, errors = "Share wrong", (predicted != truth.values) & truth.scored
    means = divided(truth.sum_by_video(errors).sum(axis=0), truth.support.sum(axis=0))
    worst = [at for at in np.argsort(-means, kind="stable")[:count].tolist() if means[at] > 0]
    videos = [truth.manifest.videos[at] for at in worst]
    columns: dict[str, list[Value]] = {heading: _numbers(means[worst])}
    if rules.unit == "frame":
        scores = result.per_video()
        columns[result.metric.title] = [scores[video] for video in videos]
        columns["Frames"] = [truth.manifest.frame_counts[video] for video in videos]
    elif rules.values == "class":
        columns = {
            "Truth": list(map(truth.labels, videos)),
            "Predicted": list(map(result.predictions.labels, videos)),
        }
    rows = list(zip(videos, *columns.values(), strict=True))
    return Table("Worst videos", ["Video", *columns], rows)


def _numbers(values: Array) -> list[Value]:
    return list(map(or_none, values.tolist()))
