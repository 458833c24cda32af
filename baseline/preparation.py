"""Checking all of a data set's videos, and only then spending time on their features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from baseline.cache import Features, check_videos, compute_missing
from baseline.corpus import Corpus
from baseline.dataset import Split, Track
from baseline.errors import BaselineError
from baseline.settings import Extraction
from baseline.subjects.clustering import NO_FACE, guess_subjects
from baseline.subjects.looks import cached_look
from baseline.workers import Workers
from scorer.problems import listed


def prepare(
    tracks: Sequence[Track], settings: Extraction, cache: Path, folds: int, workers: Workers
) -> dict[str, Corpus[Features]]:
    for track in tracks:
        _require_videos(track)
        _require_subjects(track, folds)
    splits = [split for track in tracks for split in (track.train, track.test)]
    videos = [pair for split in splits for pair in _with_row_counts(split)]
    features = check_videos(videos, settings, cache, workers)
    compute_missing(features, workers)
    by_path = {path: entry for (path, _), entry in zip(videos, features, strict=True)}
    corpora = {}
    for track in _with_subjects(tracks, by_path, folds, workers):
        train, test = (
            {video: by_path[path] for video, path in split.videos.items()}
            for split in (track.train, track.test)
        )
        corpora[track.name] = Corpus.of(track, train, test)
        _require_faces(track.name, corpora[track.name])
    return corpora


def _with_subjects(
    tracks: Sequence[Track], features: Mapping[Path, Features], least: int, workers: Workers
) -> list[Track]:
    """Tracks without a subjects.csv get subjects by clustering their training faces together."""
    paths = [path for track in tracks if not track.subjects for path in track.train.videos.values()]
    looks = workers.map(cached_look, [features[path] for path in paths], "Telling subjects apart")
    guessed = dict(zip(paths, guess_subjects(looks, least=least), strict=True))
    return [
        track
        if track.subjects
        else replace(track, subjects={v: guessed[path] for v, path in track.train.videos.items()})
        for track in tracks
    ]


def _with_row_counts(split: Split) -> list[tuple[Path, int | None]]:
    rows = split.truth.manifest.frame_counts if split.truth else {}
    return [(path, rows.get(video)) for video, path in split.videos.items()]


def _require_videos(track: Track) -> None:
    for name, split in (("train", track.train), ("test", track.test)):
        if split.truth and not split.videos:
            others = f" Not taken for videos: {listed(split.ignored)}." if split.ignored else ""
            raise BaselineError(
                f"{track.name}/{name} has labels but no videos. Add the videos, or give another "
                f"tool's per-frame files with --channels.{others}"
            )


def _require_subjects(track: Track, folds: int) -> None:
    count = len(set(track.subjects.values()) - {NO_FACE} if track.subjects else track.train.ids)
    if count < folds:
        source = "subjects.csv names" if track.subjects else "its videos show at most"
        raise BaselineError(
            f"The {track.name} track has too few training subjects: {source} {count}, and {folds} "
            f"folds that never split a subject need {folds}. Add subjects, correct subjects.csv "
            "(`fera baseline subjects` proposes one), or lower --folds, to 3 at the least."
        )


def _require_faces(name: str, corpus: Corpus[Features]) -> None:
    seen = {example.subject for example in corpus.examples if example.source["found"].any()}
    if len(seen) < 3:
        raise BaselineError(
            f"A face was found for only {len(seen)} of the {name} track's training subjects, and "
            "3 are needed. The videos must show a nearly frontal face."
        )
