"""A track's videos as a method works on them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import scorer
from baseline.data.dataset import Track
from baseline.learning.examples import Example, Source

Other = TypeVar("Other")


@dataclass(frozen=True)
class Corpus(Generic[Source]):
    """Labelled examples, and the videos to be predicted without their labels."""

    track: Track
    examples: list[Example[Source]]
    unlabelled: dict[str, dict[str, Source]]  # By split, then video.

    @classmethod
    def of(cls, track: Track, sources: Mapping[str, Mapping[str, Source]]) -> "Corpus[Source]":
        """Pair the training videos with their labels, leaving out those that are not annotated."""
        truth = track.training_truth
        examples = [
            Example(video, track.subjects.get(video, ""), _labels_of(truth, video), source)
            for video, source in sources["train"].items()
            if truth.scored[:, truth.manifest.spans[video]].any()
        ]
        return cls(track, examples, {split: dict(sources[split]) for split in track.predicted})

    @classmethod
    def by_id(cls, track: Track, sources: Mapping[str, Source]) -> "Corpus[Source]":
        """Work like `of`, for a track whose splits share no id."""
        splits = track.splits.items()
        return cls.of(track, {name: {v: sources[v] for v in split.ids} for name, split in splits})

    @property
    def splits(self) -> dict[str, dict[str, Source]]:
        return {"train": {e.video: e.source for e in self.examples}, **self.unlabelled}

    @property
    def knows_subjects(self) -> bool:
        """Whether subjects were named or guessed. If not, a person could be in every fold."""
        guessed = any(example.subject not in ("", example.video) for example in self.examples)
        return bool(self.track.subjects) or guessed

    def with_sources(self, sources: Mapping[str, Mapping[str, Other]]) -> "Corpus[Other]":
        """Return the same videos with other sources, which are given by split and video."""
        train = sources["train"]
        examples = [Example(e.video, e.subject, e.labels, train[e.video]) for e in self.examples]
        return Corpus(self.track, examples, {s: dict(sources[s]) for s in self.unlabelled})

    def converted(self, convert: Callable[[Source], Other]) -> "Corpus[Other]":
        sources = {}
        for split, videos in self.splits.items():
            sources[split] = {video: convert(source) for video, source in videos.items()}
        return self.with_sources(sources)

    def with_subjects(self, subjects: Mapping[str, str]) -> "Corpus[Source]":
        examples = [replace(e, subject=subjects[e.video]) for e in self.examples]
        return replace(self, examples=examples)


def _labels_of(truth: scorer.Truth, video: str) -> Any:
    """Give a video's labels, with each frame's class as its index from 0."""
    if (truth.rules.unit, truth.rules.values) == ("frame", "class"):
        return truth.raw[0, truth.manifest.spans[video]].astype(int)
    return truth.labels(video)
