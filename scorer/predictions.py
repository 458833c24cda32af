"""A submission after parsing. It is made from the manifest alone and knows no labels."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer import storage
from scorer.arrays import Labels, checked_confidences, checked_labels
from scorer.manifest import Manifest
from scorer.protocol import AuProtocol
from scorer.reading.sources import Source
from scorer.reading.submission import read_submission

_TAG = b"FERA-PRE"
MOST_IGNORED = 50


class Predictions:
    """`active` and `confidences` are classes x frames. An emotion video is one frame."""

    def __init__(
        self,
        manifest: Manifest,
        active: NDArray[np.bool_],
        confidences: NDArray[np.float64] | None = None,
        ignored: Sequence[str] = (),
        suspicions: Sequence[str] = (),
    ) -> None:
        self.manifest, self.active, self.confidences = manifest, active, confidences
        self.ignored, self.suspicions = list(ignored), list(suspicions)

    @property
    def has_confidences(self) -> bool:
        return self.confidences is not None

    @cached_property
    def _bits(self) -> NDArray[np.uint8]:
        return np.packbits(self.active)

    @cached_property
    def labels_digest(self) -> str:
        """Equal for the same scored labels, whatever form they came in."""
        return hashlib.sha256(self.manifest.digest.encode() + self._bits.tobytes()).hexdigest()

    @cached_property
    def digest(self) -> str:
        """Equal for the same scored labels and confidences."""
        if self.confidences is None:
            return self.labels_digest
        digest = hashlib.sha256(self.labels_digest.encode())
        for row in self.confidences:
            digest.update((row + 0.0).astype("<f8", copy=False).data)  # -0.0 becomes 0.0
        return digest.hexdigest()

    def summary(self) -> dict[str, Any]:
        """What was sent, so that a slip is seen before an attempt is spent."""
        manifest, total = self.manifest, self.active.shape[1]
        counts = dict(zip(manifest.protocol.classes, self.active.sum(axis=1).tolist(), strict=True))
        is_au = manifest.frames is not None
        ignored = self.ignored[:MOST_IGNORED]
        if len(self.ignored) > MOST_IGNORED:
            ignored.append(f"and {len(self.ignored) - MOST_IGNORED} more")
        return {
            "videos": len(manifest.videos),
            "frames": total if is_au else None,
            "confidences": self.has_confidences,
            "classes": {name: n / total if is_au else n for name, n in counts.items()},
            "ignored": ignored,
            "warnings": self._warnings(counts, total),
            "suspicions": self.suspicions,
        }

    def _warnings(self, counts: Mapping[str, int], total: int) -> list[str]:
        never = [name for name, count in counts.items() if count == 0]
        always = [name for name, count in counts.items() if count == total]
        if self.manifest.frames is None:
            found = {"No video is labelled {}.": never}
        else:
            found = {"Never active in any frame: {}.": never, "Active in every frame: {}.": always}
        if self.confidences is not None:
            rows = list(zip(counts, self.confidences, self.active, strict=True))
            found["Confidences never vary, so 2AFC will be 0.5: {}."] = [
                name for name, values, _ in rows if values.min() == values.max()
            ]
            found["Confidences are lower where the label is 1, so their sign may be wrong: {}."] = [
                name
                for name, values, on in rows
                if 0 < counts[name] < total and values[on].max() < values[~on].min()
            ]
        return [text.format(", ".join(names)) for text, names in found.items() if names]

    def to_bytes(self) -> bytes:
        header = {"manifest": self.manifest.digest, "confidences": self.has_confidences}
        floats = [] if self.confidences is None else [self.confidences.astype("<f8", copy=False)]
        return storage.pack(_TAG, header, *floats, self._bits)

    @classmethod
    def from_bytes(cls, manifest: Manifest, data: bytes) -> "Predictions":
        header, body = storage.unpack(_TAG, data)
        if header["manifest"] != manifest.digest:
            raise ValueError("These predictions were made for other videos or another protocol.")
        shape = len(manifest.protocol.classes), manifest.bounds[-1]
        cells = shape[0] * shape[1]
        split = 8 * cells * header["confidences"]
        if len(body) != split + (cells + 7) // 8:
            raise ValueError("The stored predictions are cut off.")
        active = np.unpackbits(body[split:], count=cells).view(np.bool_).reshape(shape)
        return cls(manifest, active, body[:split].view("<f8").reshape(shape) if split else None)


def read_predictions(manifest: Manifest, source: Source) -> Predictions:
    """The free check: returns what was sent, or raises `Refused` with every problem."""
    contents = read_submission(manifest, source)
    active = _active(manifest, contents.labels)
    return Predictions(
        manifest, active, contents.confidences, contents.ignored, contents.suspicions
    )


def make_predictions(
    manifest: Manifest, labels: Labels, confidences: Labels | None = None
) -> Predictions:
    """From words or arrays. Videos that the manifest lacks are left out, as for one fold."""
    protocol, frames = manifest.protocol, manifest.frame_counts
    active = _active(manifest, checked_labels(protocol, labels, manifest.videos, frames))
    if confidences is None:
        return Predictions(manifest, active)
    tables = checked_confidences(protocol, confidences, frames)
    return Predictions(manifest, active, np.concatenate(list(tables.values())).T.copy())


def _active(manifest: Manifest, labels: Mapping[str, Any]) -> NDArray[np.bool_]:
    protocol, ordered = manifest.protocol, [labels[video] for video in manifest.videos]
    if not isinstance(protocol, AuProtocol):
        return np.equal.outer(np.arange(len(protocol.classes)), ordered)
    columns = np.array(protocol.scored_columns)
    return np.concatenate([table.T[columns] for table in ordered], axis=1)
