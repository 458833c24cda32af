"""The labels of a set of videos, held ready to score against."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer import storage
from scorer.arrays import Labels, checked_labels
from scorer.manifest import Manifest
from scorer.names import in_order
from scorer.protocol import AuProtocol, Protocol, as_protocol
from scorer.reading.sources import Source
from scorer.reading.submission import read_labels
from scorer.subjects import Subjects, load_subjects

_TAG = b"FERA-TRU"


class Truth:
    """Made by `load_truth` or `make_truth`, and never changed, so threads can share it."""

    def __init__(
        self,
        manifest: Manifest,
        codes: NDArray[np.uint8],
        partitions: Mapping[str, Sequence[str]],
        notes: Sequence[str] = (),
        ignored: Sequence[str] = (),
    ) -> None:
        self.manifest, self.protocol = manifest, manifest.protocol
        self.partitions = {name: tuple(videos) for name, videos in partitions.items()}
        self.notes, self.ignored = tuple(notes), tuple(ignored)
        # A row for each frame with its columns packed to bits, or for each video its emotion.
        self._codes = codes.reshape(manifest.bounds[-1], -1)

    def labels(self, video: str) -> Any:
        """AU: a bool array of frames x all columns. Emotion: the word."""
        codes = self._codes[self.manifest.spans[video]]
        if isinstance(self.protocol, AuProtocol):
            return np.unpackbits(codes, axis=1, count=self.protocol.columns).view(np.bool_)
        return self.protocol.emotions[codes.item()]

    def _column(self, au: int) -> NDArray[np.bool_]:
        byte, bit = divmod(au - 1, 8)
        return (self._codes[:, byte] & (128 >> bit)).astype(np.bool_)

    def _shown(self) -> NDArray[np.bool_]:
        if isinstance(self.protocol, AuProtocol):
            return np.array([self._column(au) for au in self.protocol.aus])
        return np.equal.outer(np.arange(len(self.protocol.classes)), self._codes[:, 0])

    @cached_property
    def scored(self) -> NDArray[np.bool_]:
        """Classes x frames: the cells that no mask drops."""
        scored = np.ones((len(self.protocol.classes), len(self._codes)), np.bool_)
        if isinstance(self.protocol, AuProtocol):
            for mask in self.protocol.masks:
                scored[list(map(self.protocol.aus.index, mask.drops))] &= ~self._column(mask.when)
        return scored

    @cached_property
    def positive(self) -> NDArray[np.bool_]:
        """Classes x frames: the scored cells that are active. An emotion video is one frame."""
        return self._shown() & self.scored

    @cached_property
    def positives(self) -> NDArray[np.int32]:
        return self.count_by_video(self.positive)

    @cached_property
    def members(self) -> dict[str, NDArray[np.bool_]]:
        """For each partition, which of the manifest's videos belong to it."""
        everyone = np.array(self.manifest.videos)
        return {name: np.isin(everyone, videos) for name, videos in self.partitions.items()}

    @cached_property
    def _starts(self) -> NDArray[np.intp]:
        return np.array(self.manifest.bounds[:-1], np.intp)

    def count_by_video(self, cells: NDArray[np.bool_]) -> NDArray[np.int32]:
        """From classes x frames to classes x videos."""
        return np.array([np.add.reduceat(row, self._starts, dtype=np.int32) for row in cells])

    def census(self) -> dict[str, dict[str, int]]:
        """For each partition, the number of videos that show each class, masked or not."""
        shows = self.count_by_video(self._shown()) > 0
        return {
            name: dict(zip(self.protocol.classes, shows[:, at].sum(axis=1).tolist(), strict=True))
            for name, at in self.members.items()
        }

    def subset(self, videos: Iterable[str], subjects: Subjects | None = None) -> "Truth":
        """The truth of one fold. With `subjects`, the videos left out count as its training."""
        labels = {video: self.labels(video) for video in videos}
        checked = checked_labels(self.protocol, labels, list(labels), {})
        return _assemble(self.protocol, checked, subjects, self.notes)

    def to_bytes(self) -> bytes:
        header = {
            "manifest": self.manifest.to_dict(),
            "partitions": self.partitions,
            "notes": self.notes,
        }
        return storage.pack(_TAG, header, self._codes)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Truth":
        header, codes = storage.unpack(_TAG, data)
        manifest = Manifest.from_dict(header["manifest"])
        return cls(manifest, codes, header["partitions"], header["notes"])


def load_truth(
    track_or_protocol: str | Protocol,
    source: Source,
    subjects: Source | Subjects | None = None,
    *,
    videos: Sequence[str] | None = None,
) -> Truth:
    """Reads labels in any form that predictions may take, or raises `Refused`.

    Without `videos`, the ids come from the files' names. Without `subjects`, the only
    partition is "overall".
    """
    protocol = as_protocol(track_or_protocol)
    contents = read_labels(protocol, source, videos)
    if subjects is not None and not isinstance(subjects, Subjects):
        subjects = load_subjects(subjects)
    return _assemble(protocol, contents.labels, subjects, contents.notes, contents.ignored)


def make_truth(
    track_or_protocol: str | Protocol, labels: Labels, subjects: Subjects | None = None
) -> Truth:
    """From words, or from arrays of frames x all columns or frames x scored AUs.

    >>> make_truth("emotion", {"a": "joy", "b": "Fear"}).labels("b")
    'fear'
    """
    protocol = as_protocol(track_or_protocol)
    return _assemble(protocol, checked_labels(protocol, labels, list(labels), {}), subjects)


def _assemble(
    protocol: Protocol,
    labels: Mapping[str, Any],
    subjects: Subjects | None,
    notes: Sequence[str] = (),
    ignored: Sequence[str] = (),
) -> Truth:
    videos = in_order(labels)
    if isinstance(protocol, AuProtocol):
        manifest = Manifest(protocol, videos, tuple(len(labels[video]) for video in videos))
        codes = np.concatenate([np.packbits(labels[video], axis=1) for video in videos])
    else:
        manifest = Manifest(protocol, videos)
        codes = np.array([labels[video] for video in videos], np.uint8)
    partitions = (subjects.partition(videos) if subjects else {}) | {"overall": videos}
    return Truth(manifest, codes, partitions, notes, ignored)
