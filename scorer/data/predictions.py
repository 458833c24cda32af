"""A submission after parsing. It is made from the manifest alone and knows no labels."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data import storage
from scorer.data.manifest import Manifest
from scorer.metrics.matching import EventTable
from scorer.problems import Problem, Refused, counted
from scorer.rules.values.base import sentences
from scorer.rules.values.real import spread_of

_TAG = b"FERA-PRE"
MOST_IGNORED = 50


class Predictions:
    """`values` and `confidences` are targets x rows. A class is one row of class numbers.

    In a track of classes, `confidences` are each class's probabilities. In one that is ranked by
    confidences, `values` only say which are 0.5 or more.

    `suspicions` are warnings that must be acknowledged before anything is scored.
    """

    def __init__(
        self,
        manifest: Manifest,
        values: NDArray[Any],
        confidences: NDArray[np.float64] | None = None,
        ignored: Sequence[str] = (),
        warnings: Sequence[str] = (),
        suspicions: Sequence[str] = (),
    ) -> None:
        if manifest.rules.ranked_by.needs_confidences:
            confidences = values.astype(np.float64) if confidences is None else confidences
            values = confidences >= 0.5
        self.manifest, self.rules, self.confidences = manifest, manifest.rules, confidences
        self.values = np.ascontiguousarray(values, self.rules.kind.prediction_type)
        if self.values.shape != (len(self.rules.scored_columns), manifest.bounds[-1]):
            raise ValueError(f"Values of shape {values.shape} do not fit the manifest.")
        self.ignored = list(ignored)
        self.warnings, self.suspicions = list(warnings), list(suspicions)

    @classmethod
    def gathered(cls, manifest: Manifest, parts: Sequence["Predictions"]) -> "Predictions":
        """Picks the manifest's videos from predictions that were made for other sets of them."""
        holder = {video: part for part in parts for video in part.manifest.videos}
        places = [(holder[video], holder[video].manifest.spans[video]) for video in manifest.videos]
        values = np.hstack([part.values[:, span] for part, span in places])
        scores = [part.confidences[:, at] for part, at in places if part.confidences is not None]
        return cls(manifest, values, np.hstack(scores) if len(scores) == len(places) else None)

    @cached_property
    def by_subtask(self) -> dict[str, "Predictions"]:
        """Each subtask's predictions by themselves, in a track with subtasks."""
        found = {}
        subtasks = zip(self.manifest.by_subtask.items(), self.rules.subtask_spans, strict=True)
        for (name, manifest), span in subtasks:
            own = self.values[span]
            if manifest.rules.ranked_by.needs_confidences:
                found[name] = Predictions(manifest, own >= 0.5, own)
            else:
                found[name] = Predictions(manifest, own)
        return found

    def cut_at(self, thresholds: NDArray[np.float64]) -> "Predictions":
        """Decides again by a threshold for each target, or one for the second of two classes."""
        if self.confidences is None:
            raise ValueError("These predictions have no confidences, so they take no threshold.")
        values = self.confidences[-len(thresholds) :] >= thresholds[:, np.newaxis]
        remarks = self.ignored, self.warnings, self.suspicions
        return Predictions(self.manifest, values, self.confidences, *remarks)

    def refuse_suspicions(self) -> None:
        """Raises `Refused` if the predictions look like a slip."""
        way_out = "If it is as you meant it, pass accept_suspicions=True, or --accept-suspicions."
        if self.suspicions:
            raise Refused(Problem("suspicious", None, f"{s} {way_out}") for s in self.suspicions)

    def __repr__(self) -> str:
        videos, signature = len(self.manifest.videos), self.manifest.signature
        return f"Predictions(videos={videos}, signature={signature!r})"

    @property
    def has_confidences(self) -> bool:
        return self.confidences is not None

    def labels(self, video: str) -> Any:
        """Gives one video's predictions, in the shape that `make_predictions` takes."""
        return self.rules.kind.of_one_video(self.values[:, self.manifest.span_of(video)])

    @cached_property
    def _packed(self) -> NDArray[np.uint8]:
        return self.rules.kind.packed(self.values)

    @cached_property
    def labels_digest(self) -> str:
        """Equal for the same scored labels, whatever form they came in."""
        digest = hashlib.sha256(self.manifest.digest.encode())
        digest.update(self._packed.data)
        is_all_that_counts = self.rules.ranked_by.needs_confidences
        return (
            self._with_confidences(digest.hexdigest()) if is_all_that_counts else digest.hexdigest()
        )

    @cached_property
    def digest(self) -> str:
        """Equal for the same scored labels and confidences. Classes' probabilities do not count."""
        if self.rules.values != "binary" or self.rules.ranked_by.needs_confidences:
            return self.labels_digest
        return self._with_confidences(self.labels_digest)

    def _with_confidences(self, start: str) -> str:
        if self.confidences is None:
            return start
        digest = hashlib.sha256(start.encode())
        for row in self.confidences:
            digest.update((row + 0.0).astype("<f8", copy=False).data)  # -0.0 becomes 0.0
        return digest.hexdigest()

    def summary(self) -> dict[str, Any]:
        """Says what was sent, so that a slip is seen before an attempt is spent."""
        rules, overview = self.rules, self.rules.kind.overview(self.values)
        if rules.ranked_by.needs_confidences and self.confidences is not None:
            overview = spread_of(self.confidences, self.confidences.min(), self.confidences.max())
        frames = self.values.shape[1] if rules.unit == "frame" else None
        sent = [counted(len(self.manifest.videos), "video")]
        if frames:
            sent.append(counted(frames, "frame"))
        if rules.has_events:
            videos = EventTable.of(self.values[0]).videos
            sent.append(f"with {counted(len(videos), 'event')} in {len(set(videos))} of them")
        if rules.kind.takes_confidences:
            sent.append("with confidences" if self.has_confidences else "without confidences")
        elif self.has_confidences:
            sent.append("with probabilities")
        ignored = self.ignored[:MOST_IGNORED]
        if len(self.ignored) > MOST_IGNORED:
            ignored.append(f"and {len(self.ignored) - MOST_IGNORED} more")
        names = overview.names or rules.classes
        rows = zip(names, overview.texts, overview.bars, strict=True)
        return {
            "videos": len(self.manifest.videos),
            "frames": frames,
            "confidences": self.has_confidences,
            "classes": dict(zip(names, overview.numbers, strict=True)),
            "ignored": ignored,
            "warnings": [*self.warnings, *overview.warnings, *self._confidence_warnings()],
            "suspicions": self.suspicions,
            "description": ", ".join(sent),
            "headings": [rules.kind.class_heading, overview.heading],
            "rows": [{"name": name, "text": text, "bar": bar} for name, text, bar in rows],
        }

    def _confidence_warnings(self) -> list[str]:
        if self.confidences is None or self.rules.values != "binary":
            return []
        targets = zip(self.rules.targets, self.confidences, strict=True)
        constant = [name for name, scores in targets if scores.min() == scores.max()]
        return sentences({"Confidences never vary, so 2AFC will be 0.5: {}.": constant})

    def to_bytes(self) -> bytes:
        return b"".join(self.to_chunks())

    def to_chunks(self) -> Iterator[memoryview]:
        """Gives the bytes of `to_bytes` in chunks, without copying the arrays."""
        header = {"manifest": self.manifest.digest, "confidences": self.has_confidences}
        floats = [] if self.confidences is None else [self.confidences.astype("<f8", copy=False)]
        return storage.chunks(_TAG, header, *floats, self._packed)

    @classmethod
    def from_bytes(cls, manifest: Manifest, data: bytes) -> "Predictions":
        header, body = storage.unpack(_TAG, data)
        if header["manifest"] != manifest.digest:
            raise ValueError("These predictions were made for other videos or other rules.")
        rules, rows = manifest.rules, manifest.bounds[-1]
        confidence_bytes = 8 * len(rules.classes) * rows if header["confidences"] else 0
        try:
            values = rules.kind.unpacked(body[confidence_bytes:], rows)
        except ValueError as error:
            raise ValueError("The stored predictions are cut off.") from error
        if not confidence_bytes:
            return cls(manifest, values)
        return cls(manifest, values, body[:confidence_bytes].view("<f8").reshape(-1, rows))
