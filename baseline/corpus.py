"""The line between a data set and a method, which no test label crosses."""

from dataclasses import dataclass
from typing import Generic

from baseline.dataset import Track
from baseline.learning.examples import Example, Source


@dataclass(frozen=True)
class Corpus(Generic[Source]):
    """What a method gets of a track: labelled examples, and test videos without their labels."""

    examples: list[Example[Source]]
    test: dict[str, Source]

    @classmethod
    def of(
        cls, track: Track, train: dict[str, Source], test: dict[str, Source]
    ) -> "Corpus[Source]":
        labels = track.training_truth.labels
        examples = [
            Example(video, track.subjects.get(video, ""), labels(video), train[video])
            for video in track.train.ids
        ]
        return cls(examples, test)

    @property
    def splits(self) -> dict[str, dict[str, Source]]:
        return {"train": {e.video: e.source for e in self.examples}, "test": self.test}
