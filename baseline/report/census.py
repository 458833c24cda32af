"""What a data set holds, and whether it could be GEMEP-FERA."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import scorer
from baseline.cache import Features
from baseline.corpus import Corpus
from baseline.dataset import Split, Track
from baseline.report import published
from baseline.report.columns import Json
from baseline.synth.dataset import MARKER
from scorer.problems import listed


def is_synthetic(root: Path) -> bool:
    return (root / MARKER).exists()


def census(track: Track, corpus: Corpus[Features] | None) -> dict[str, Any]:
    videos = corpus.splits if corpus else {}
    splits = {
        name: _split(split, videos.get(name, {}).values())
        for name, split in (("train", track.train), ("test", track.test))
    }
    is_fera = track.protocol == scorer.default_protocol(track.name)
    real, by_class = published.VIDEOS[track.name], published.VIDEOS_BY_CLASS[track.name]
    same_videos = is_fera and all(s["videos"] == real[name] for name, s in splits.items())
    same_classes = same_videos and all(
        count == int(by_class[name][label])
        for name, split in splits.items()
        for label, count in split["classes"].items()
    )
    return {
        **splits,
        "is_fera": is_fera,
        "has_gemep_video_counts": same_videos,
        "has_gemep_class_counts": same_classes,
    }


def verdict(results: Json) -> str:
    """Whether the run's numbers can be held against the published ones."""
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
    if corpus and not track.subjects:
        count = len({example.subject for example in corpus.examples})
        yield (
            f"{track.name}/subjects.csv is absent, so the folds use {count} subjects "
            "guessed by clustering faces. Check them with `fera baseline subjects`."
        )
    if ignored := track.train.ignored + track.test.ignored:
        yield f"Files in {track.name} that were not taken for videos or labels: {listed(ignored)}."
    if not track.test.ids:
        yield f"{track.name}/test holds no videos, so no zip was written for it."
    for split, videos in corpus.splits.items() if corpus else ():
        if faceless := [video for video, entry in videos.items() if not entry["found"].any()]:
            fate = "left out" if split == "train" else "given a default answer"
            yield f"No face was found in {track.name}/{split}, so {fate}: {listed(faceless, 20)}."


def _split(split: Split, features: Iterable[Features]) -> dict[str, Any]:
    found = [entry["found"] for entry in features]
    frames = sum(map(len, found))
    return {
        "videos": len(split.ids),
        "classes": split.truth.census()["overall"] if split.truth else {},
        "frames": frames or None,
        "share_with_face": sum(int(flags.sum()) for flags in found) / frames if frames else None,
    }
