"""What a data set holds, and whether it could be GEMEP-FERA."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

import scorer
from baseline.cache import Features
from baseline.data.corpus import Corpus
from baseline.data.dataset import HiddenLabels, Track
from baseline.data.split import Split
from baseline.subjects.clustering import MOST_VIDEOS
from baseline.tables import published
from baseline.tables.columns import Json
from scorer import listed

_MEASURES = {"recall": "classification rate", "accuracy": "accuracy", "pearson": "correlation"}


def census(track: Track, hidden: HiddenLabels, corpus: Corpus[Features] | None) -> dict[str, Any]:
    """Describe a track: what it asks for, and the videos of each split."""
    rules, videos = track.rules, corpus.splits if corpus else {}
    truths = hidden | {"train": track.training_truth}
    counts = {"train": 0, "test": 0} | {name: len(own.ids) for name, own in track.splits.items()}
    splits = {
        name: _split(count, truths.get(name), videos.get(name, {}).values())
        for name, count in counts.items()
    }
    as_published = track.name in published.VIDEOS and rules == scorer.preset(track.name)
    same_videos = as_published and counts == published.VIDEOS[track.name]
    same_classes = same_videos and all(
        count == int(published.VIDEOS_BY_CLASS[track.name][name][label])
        for name, split in splits.items()
        for label, count in split["classes"].items()
    )
    return {
        "title": track.title,
        "values": rules.values,
        "metric": rules.metric,
        "has_two_afc": rules.values == "binary" and not rules.ranked_by.needs_confidences,
        "measure": _MEASURES.get(rules.metric, rules.ranked_by.title),
        "class_heading": rules.kind.class_heading,
        "has_subjects": bool(track.subjects),
        **splits,
        "as_published": as_published,
        "has_gemep_video_counts": same_videos,
        "has_gemep_class_counts": same_classes,
    }


def verdict(results: Json) -> str:
    """Say whether the run's numbers can be held against the published ones."""
    tracks = results["tracks"].values()
    if not all(track["has_gemep_video_counts"] for track in tracks):
        counts = "The data does not have GEMEP-FERA's counts of videos"
    elif not all(track["has_gemep_class_counts"] for track in tracks):
        counts = "The data has GEMEP-FERA's counts of videos, but not its counts by class"
    elif not results["dataset"]["synthetic"]:
        return (
            "The data has GEMEP-FERA's counts of videos and classes. Numbers marked quoted are "
            "the papers'; the choices that the papers leave open can make ours differ."
        )
    else:
        counts = "The data has GEMEP-FERA's counts"
    drawn = "The videos and labels are synthetic. " if results["dataset"]["synthetic"] else ""
    return f"{drawn}{counts}: these results are no reproduction of the papers' numbers."


def data_notes(track: Track, corpus: Corpus[Features] | None) -> Iterator[str]:
    if ignored := [name for split in track.splits.values() for name in split.ignored]:
        yield f"Files in {track.name} that were not taken for videos or labels: {listed(ignored)}."
    if "test" not in track.predicted:
        yield f"{track.name}/test holds no videos, so no zip was written for it."
    if not corpus:
        return
    if not track.subjects:
        yield f"{track.name}/subjects.csv is absent, so the folds {_guessed_folds(corpus)}"
    for split, videos in corpus.splits.items():
        if faceless := [video for video, features in videos.items() if not features["found"].any()]:
            fate = "left out" if split == "train" else "given a default answer"
            yield f"No face was found in {track.name}/{split}, so {fate}: {listed(faceless, 20)}."
        if track.rules.unit == "frame" and (overrun := _overrun(track.splits[split], videos)):
            fate = "left out" if split == "train" else "given the last frame's answer"
            yield f"Rows run past the video in {track.name}/{split}, so {fate}: {listed(overrun)}."


def _overrun(split: Split, videos: Mapping[str, Features]) -> list[str]:
    """Name the videos that have rows past their end, each with how many."""
    counts = {v: np.sum(~split.rows_within(v, len(own["found"]))) for v, own in videos.items()}
    return [f"{video} ({count})" for video, count in counts.items() if count and split.manifest]


def _guessed_folds(corpus: Corpus[Features]) -> str:
    if not corpus.knows_subjects:
        return (
            "for tuning go by video, and nothing is cross-validated, as faces are not clustered "
            f"beyond {MOST_VIDEOS:,} videos."
        )
    count = len({example.subject for example in corpus.examples})
    return (
        f"use {count} subjects guessed by clustering faces. "
        "Check them with `fera baseline subjects`."
    )


def _split(videos: int, truth: scorer.Truth | None, features: Iterable[Features]) -> dict[str, Any]:
    found = [video["found"] for video in features]
    frames = sum(map(len, found))
    return {
        "videos": videos,
        "classes": truth.census()["overall"] if truth else {},
        "frames": frames or None,
        "share_with_face": sum(int(flags.sum()) for flags in found) / frames if frames else None,
    }
