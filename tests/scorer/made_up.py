"""Random labels and predictions for any rules, by video and as one data frame."""

import numpy as np
import pandas as pd

import scorer

VIDEOS = ["46", "461", "video45", "video45_1", *(f"clip{number}" for number in range(20))]


def each_subtask(rules):
    return list(rules.by_subtask.values()) or [rules]


def events(rules, rng):
    """Gives one video's events. Those of two draws often overlap, and one video in 8 has none."""
    onsets = (100 * np.flatnonzero(rng.random(3) < 0.5) + rng.integers(1, 12)).tolist()
    return [(onset, onset + 20, str(rng.choice(rules.classes))) for onset in onsets]


def values(rules, rng, rows, is_truth):
    if rules.has_events:
        given = {f"v{number:05}": events(rules, rng) for number in range(rows)}
        return scorer.make_predictions(scorer.Manifest(rules, tuple(given)), given).values.T
    if rules.has_subtasks:
        return np.hstack([values(own, rng, rows, is_truth) for own in rules.by_subtask.values()])
    shape = rows, rules.width if is_truth else len(rules.scored_columns)
    if rules.range:
        return rng.uniform(*rules.range, shape).round(3)
    if not rules.targets:
        return rng.integers(len(rules.classes), size=shape)
    return rng.integers(6 if is_truth and rules.active_from else 2, size=shape)


def by_video(rules, seed, is_truth=False):
    """Gives the same videos and frame counts for every seed, as rows x columns."""
    rng, tables = np.random.default_rng(seed), {}
    if rules.has_events:
        return {video: events(rules, rng) for video in VIDEOS}
    for number, video in enumerate(VIDEOS):
        table = values(rules, rng, 8 + number if rules.unit == "frame" else 1, is_truth)
        table += rules.numbered_from
        for own, span in zip(
            each_subtask(rules), rules.subtask_spans or [slice(None)], strict=True
        ):
            if is_truth and own.missing is not None:
                table[:, span][rng.random(table[:, span].shape) < 0.08] = own.missing
        tables[video] = table
    return tables


def truth_for(rules, seed=0):
    return scorer.make_truth(rules, by_video(rules, seed, is_truth=True))


def long_frame(rules, tables):
    if rules.has_events:
        rows = [(video, *row) for video, own in tables.items() for row in own or [[None] * 3]]
        return pd.DataFrame(rows, columns=["video", "onset", "offset", "label"])
    names = list(rules.targets) or ["label"]
    if next(iter(tables.values())).shape[1] == rules.columns:
        names = [f"AU{au}" for au in range(1, rules.columns + 1)]
    first = 0 if rules.frame_seconds else 1
    parts = {v: pd.DataFrame(t, range(first, first + len(t)), names) for v, t in tables.items()}
    frame = pd.concat(parts, names=["video", "frame"]).reset_index()
    return frame if rules.unit == "frame" else frame.drop(columns="frame")
