"""Where a system goes wrong, for whoever holds the truth."""

import numpy as np

from scorer.metrics import find_metric, metrics_for
from scorer.metrics.base import Array, divided, or_none
from scorer.presentation import events
from scorer.presentation.result_tables import capital
from scorer.presentation.subjects import SubjectsOf, videos_by_subject
from scorer.presentation.table import Table, Value
from scorer.problems import shortened
from scorer.scoring.scoring import Scoring


def class_table(result: Scoring) -> Table:
    rules, truth = result.rules, result.truth
    columns: dict[str, list[Value]]
    if rules.has_subtasks:
        return _subtask_table(result)
    if rules.has_events:
        return events.class_table(result)
    if rules.has_free_answers:
        columns, support, note = (
            {result.metric.title: [result.score]},
            truth.support.sum(axis=1),
            "",
        )
    elif result.metric.needs_confidences:
        metrics = [one for one in metrics_for(rules.values).values() if one.needs_confidences]
        columns = {metric.title: [*result.sums_of(metric).class_scores()] for metric in metrics}
        support = truth.positives.sum(axis=1)
        note = f"Support is the number of scored {rules.unit}s that show it."
    elif rules.values == "real":
        metrics = list(metrics_for(rules.values).values())
        columns = {metric.title: [*result.sums_of(metric).class_scores()] for metric in metrics}
        errors = ((result.predictions.values - truth.values) * truth.scored).sum(axis=1)
        support = truth.support.sum(axis=1)
        columns["Bias"] = _numbers(divided(errors, support))
        note = "Bias is the mean of prediction minus truth."
    else:
        hits, support, claimed = result.sums_by_video(find_metric(rules.values, "f1")).sum(axis=2)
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


def _subtask_table(result: Scoring) -> Table:
    rows = [
        (capital(subtask.name), own.metric.title, f"{subtask.weight:g}", own.score, own.interval)
        for subtask, own in zip(result.rules.parts, result.by_subtask.values(), strict=True)
    ]
    headings = ["Subtask", "Metric", "Weight", "Score", "95% interval"]
    return Table("By subtask", headings, rows, text_columns=2)


def subject_table(result: Scoring, subjects: SubjectsOf) -> Table:
    rows = []
    groups = videos_by_subject(result.truth, subjects)
    for subject in sorted(groups, key=lambda name: (len(name) if name.isdecimal() else 0, name)):
        videos = groups[subject]
        rows.append((subject, len(videos), _score_of(result, videos)))
    return Table("By subject", ["Subject", "Videos", result.metric.title], rows)


def _score_of(result: Scoring, videos: list[str]) -> float | None:
    """Gives the score that these videos would get alone."""
    return result.sums_of(result.metric, result.truth.manifest.mask_of(videos)).score()


def worst_videos(result: Scoring, count: int) -> Table:
    """Ranks videos by their mean error. Unlike F1 or CCC, that is defined for every video."""
    truth, rules = result.truth, result.rules
    if rules.has_free_answers:
        return _worst_answers(result, count)
    if rules.has_events:
        return events.worst_videos(result, count)
    predicted = result.predictions.values
    heading, errors = _errors(result)
    means = divided(truth.sum_by_video(errors).sum(axis=0), truth.support.sum(axis=0))
    wrong = np.flatnonzero(means > 0)
    confidence = _confidence_in_errors(result, errors)
    if confidence is not None:
        among_equals = -confidence[wrong]
    elif rules.unit == "video":
        among_equals = _interleaved(truth.values[:, wrong], predicted[:, wrong])
    else:
        among_equals = wrong
    worst = wrong[np.lexsort((among_equals, -means[wrong]))][:count].tolist()
    videos = [truth.manifest.videos[at] for at in worst]
    columns: dict[str, list[Value]] = {heading: _numbers(means[worst])}
    if rules.unit == "frame":
        if rules.targets:  # a class track's score by video is just the share that is right
            columns[result.metric.title] = [_score_of(result, [video]) for video in videos]
        columns["Frames"] = [truth.manifest.frame_counts[video] for video in videos]
    elif rules.values == "class":
        columns = {
            "Truth": list(map(truth.labels, videos)),
            "Predicted": list(map(result.predictions.labels, videos)),
        }
        if confidence is not None:
            columns["Confidence"] = _numbers(confidence[worst])
    rows = list(zip(videos, *columns.values(), strict=True))
    return Table("Worst videos", ["Video", *columns], rows)


def _worst_answers(result: Scoring, count: int) -> Table:
    scores, sign = result.per_video(), 1 if result.metric.higher_is_better else -1
    videos = sorted(scores, key=lambda video: sign * (scores[video] or 0))[:count]
    sides = result.truth, result.predictions
    rows = [(v, *(shortened(str(side.labels(v))) for side in sides), scores[v]) for v in videos]
    headings = ["Video", "Truth", "Predicted", result.metric.title]
    return Table("Worst videos", headings, rows, text_columns=3, has_long_text=True)


def _errors(result: Scoring) -> tuple[str, Array]:
    """Gives what a mean of errors is called, and each cell's error."""
    truth, predicted = result.truth, result.predictions.values
    if result.by_subtask:
        subtasks = result.by_subtask.values()
        shares = [
            _errors(subtask)[1] / np.ptp(subtask.rules.range or (0, 1)) for subtask in subtasks
        ]
        return "Mean error, as a share of the range", np.vstack(shares)
    if result.rules.values == "real":
        return "Mean absolute error", np.abs(predicted - truth.values) * truth.scored
    if result.metric.needs_confidences:
        return "Share of pairs in the wrong order", _misordered(result)
    return "Share wrong", (predicted != truth.values) & truth.scored


def _misordered(result: Scoring) -> Array:
    """Gives, for each cell, the share of its positive-negative pairs that are misordered."""
    truth, confidences = result.truth, result.predictions.confidences
    assert confidences is not None
    errors = np.zeros(confidences.shape)
    for row, values, positive, scored in zip(
        errors, confidences, truth.values, truth.scored, strict=True
    ):
        negative = scored & ~positive
        for own, others, sign in (positive, negative, -1), (negative, positive, 1):
            beaten = np.sort(sign * values[others]).searchsorted(sign * values[own], "right")
            row[own] = beaten / max(others.sum(), 1)
    return errors


def _confidence_in_errors(result: Scoring, errors: Array) -> Array | None:
    """Gives how sure a system was of its mistakes in each clip, if it sent confidences."""
    predictions = result.predictions
    confidences = predictions.confidences
    if confidences is None or result.rules.unit != "video":
        return None
    if result.rules.values == "class":
        chosen = predictions.values[0]
        return np.asarray(confidences[chosen, np.arange(len(chosen))])
    # A binary answer's certainty is its distance from the nearest confidence of the other answer.
    nearest = [
        np.where(active, row[~active].max(initial=row.min()), row[active].min(initial=row.max()))
        for row, active in zip(confidences, predictions.values, strict=True)
    ]
    return np.asarray((np.abs(confidences - nearest) * errors).sum(axis=0))


def _interleaved(actual: Array, predicted: Array) -> Array:
    """Gives a sort key that interleaves the true classes, and the predicted ones within each."""
    true_class = np.unique(actual, axis=1, return_inverse=True)[1]
    confusion = np.unique(np.vstack([actual, predicted]), axis=1, return_inverse=True)[1]
    order = np.argsort(_counted_within(confusion), kind="stable")
    return _counted_within(true_class[order])[np.argsort(order)]


def _counted_within(groups: Array) -> Array:
    """Counts from 0 within each group, in the order given."""
    order = np.argsort(groups, kind="stable")
    counts = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return np.asarray(counts[np.argsort(order)])


def _numbers(values: Array) -> list[Value]:
    return list(map(or_none, values.tolist()))
