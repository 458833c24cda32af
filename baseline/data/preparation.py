"""Checking all of a data set's videos, and only then spending time on their features."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from baseline.cache import CachedVideo, Extractor, Features, compute_missing
from baseline.data.corpus import Corpus
from baseline.data.dataset import Track
from baseline.errors import BaselineError
from baseline.subjects.clustering import MOST_VIDEOS, NO_FACE
from baseline.subjects.looks import subjects_by_face
from baseline.video import Clip
from baseline.workers import Workers
from scorer import listed


@dataclass
class Preparation:
    """Makes the corpus for each method of a run. The videos are checked only once."""

    cache: Path
    folds: int
    workers: Workers
    _checked: dict[Clip, CachedVideo] = field(default_factory=dict)
    _guessed: dict[str, dict[str, str]] = field(default_factory=dict)  # Subjects, by track.

    def corpora(self, tracks: Sequence[Track], extractor: Extractor) -> list[Corpus[Features]]:
        for track in tracks:
            _require_videos(track)
            _require_subjects(track, self.folds)
        self._check(tracks)
        corpora = [self._corpus(track, extractor) for track in tracks]
        videos = [v for corpus in corpora for s in corpus.splits.values() for v in s.values()]
        compute_missing(videos, self.workers)
        corpora = self._with_subjects(corpora)
        for corpus in corpora:
            _require_faces(corpus)
        return corpora

    def _check(self, tracks: Sequence[Track]) -> None:
        """Refuse, in one message, all videos that do not decode or do not fit their rows."""
        unchecked = [
            (split, video, clip)
            for track in tracks
            for split in track.splits.values()
            for video, clip in split.clips.items()
            if clip not in self._checked
        ]
        clips = [clip for _, _, clip in unchecked]
        counted = self.workers.attempt(partial(_counted, self.cache), clips, "Checking videos")
        problems = []
        for (split, video, clip), result in zip(unchecked, counted, strict=True):
            try:
                if isinstance(result, BaselineError):
                    raise result
                split.check_length(video, result[1])
                self._checked[clip] = result[0]
            except BaselineError as error:
                problems.append(str(error))
        if problems:
            raise BaselineError("\n".join(problems))

    def _corpus(self, track: Track, extractor: Extractor) -> Corpus[Features]:
        sources = {
            name: {video: Features(self._checked[c], extractor) for video, c in split.clips.items()}
            for name, split in track.splits.items()
        }
        return Corpus.of(track, sources)

    def _with_subjects(self, corpora: list[Corpus[Features]]) -> list[Corpus[Features]]:
        """Give tracks without a subjects.csv subjects, by clustering their faces together."""
        unnamed = [c for c in corpora if not c.track.subjects and c.track.name not in self._guessed]
        examples = [(corpus.track.name, e) for corpus in unnamed for e in corpus.examples]
        if len(examples) <= MOST_VIDEOS:
            people = subjects_by_face([e.source for _, e in examples], self.workers, self.folds)
        else:
            people = [example.video for _, example in examples]
        for (track, example), person in zip(examples, people, strict=True):
            self._guessed.setdefault(track, {})[example.video] = person
        return [c.with_subjects(c.track.subjects or self._guessed[c.track.name]) for c in corpora]


def _counted(cache: Path, clip: Clip) -> tuple[CachedVideo, int]:
    video = CachedVideo.of(clip, cache)
    return video, video.frame_count()


def _require_videos(track: Track) -> None:
    for name, split in track.splits.items():
        if len(split.clips) < len(split.ids):
            others = f" Not taken for videos: {listed(split.ignored)}." if split.ignored else ""
            raise BaselineError(
                f"{track.name}/{name} has labels but no videos. Add the videos, or give per-frame "
                f"files with --channels.{others}"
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


def _require_faces(corpus: Corpus[Features]) -> None:
    seen = {example.subject for example in corpus.examples if example.source["found"].any()}
    if len(seen) < 3:
        raise BaselineError(
            f"A face was found for only {len(seen)} of the {corpus.track.name} track's training "
            "subjects, and 3 are needed. The videos must show a nearly frontal face."
        )
