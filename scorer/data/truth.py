"""The labels of a set of videos, held ready to score against."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data import storage
from scorer.data.answer_columns import answer_columns, event_columns
from scorer.data.manifest import Manifest
from scorer.data.partitions import partitions_of
from scorer.data.subjects import Subjects
from scorer.data.video_rows import VideoRows
from scorer.metrics.matching import EventTable
from scorer.names import as_ids, in_order, words
from scorer.problems import listed
from scorer.rules.tracks import rules_from_dict

_TAG = b"FERA-TRU"


class Truth:
    """The labels of a set of videos, from `load_truth`. It never changes, so threads can share it.

    `raw` holds the labels as they were given, as `rules.width` x rows. A row is a frame, or a
    whole video in a track by video. `decoys` are further videos, which need a prediction and have
    no label. They are in `asked`, and not in `manifest`.
    """

    def __init__(
        self,
        manifest: Manifest,
        labels: NDArray[Any],
        notes: Sequence[str] = (),
        ignored: Sequence[str] = (),
        *,
        partitions: Mapping[str, Sequence[str]] | None = None,
        subjects: Subjects | None = None,
        decoys: Sequence[str] = (),
    ) -> None:
        self.manifest, self.rules, self.subjects = manifest, manifest.rules, subjects
        self.decoys = tuple(decoys)
        # The manifest for participants, whose order and digest tell nothing of the decoys.
        self.asked = manifest
        if decoys:
            self.asked = replace(manifest, videos=in_order([*manifest.videos, *decoys]))
        self.raw = labels.astype(self.rules.kind.truth_type, copy=False)
        if self.raw.shape != (self.rules.width, manifest.bounds[-1]):
            raise ValueError(f"Labels of shape {labels.shape} do not fit the manifest.")
        partitions = partitions or {"overall": manifest.videos}
        self.partitions = {name: tuple(videos) for name, videos in partitions.items()}
        self.notes, self.ignored = tuple(notes), tuple(ignored)

    def __repr__(self) -> str:
        return f"Truth(videos={len(self.manifest.videos)}, signature={self.manifest.signature!r})"

    def labels(self, video: str) -> Any:
        """Gives one video's labels as they were given, in the shape that `make_truth` takes."""
        return self.rules.kind.of_one_video(self.raw[:, self.manifest.span_of(video)])

    @cached_property
    def by_subtask(self) -> dict[str, "Truth"]:
        """Each subtask's labels as a truth of their own, in a track with subtasks."""
        subtasks = zip(self.manifest.by_subtask.items(), self.rules.subtask_spans, strict=True)
        return {
            name: Truth(own, self.raw[span], partitions=self.partitions, subjects=self.subjects)
            for (name, own), span in subtasks
        }

    @property
    def each_subtask(self) -> list["Truth"]:
        """The subtasks' truths or, in a track without subtasks, just this one."""
        return list(self.by_subtask.values()) or [self]

    @property
    def _target_labels(self) -> NDArray[Any]:
        rules = self.rules
        return np.ascontiguousarray(self.raw[rules.scored_columns] if rules.columns else self.raw)

    @property
    def _annotated(self) -> NDArray[np.bool_]:
        if self.rules.missing is None:
            return np.ones((len(self.rules.scored_columns), self.raw.shape[1]), np.bool_)
        annotated: NDArray[np.bool_] = self._target_labels != self.rules.missing
        return annotated

    @cached_property
    def scored(self) -> NDArray[np.bool_]:
        """Targets x rows: the cells that are annotated and that no rule drops."""
        if self.rules.has_subtasks:
            return np.vstack([subtask.scored for subtask in self.by_subtask.values()])
        rules, scored = self.rules, self._annotated
        if rules.missing_drops == "row":
            scored &= scored.all(axis=0)
        for mask in rules.masks:
            labels = self.raw[mask.when - 1]
            is_masked = rules.kind.from_labels(labels)
            if rules.missing is not None:
                is_masked = is_masked & (labels != rules.missing)
            scored[[rules.aus.index(au) for au in mask.drops]] &= ~is_masked
        return scored

    @cached_property
    def values(self) -> NDArray[Any]:
        """Targets x rows: the right predictions, with 0 in the cells that are not scored."""
        if self.rules.has_subtasks:
            return np.vstack(
                [subtask.values for subtask in self.by_subtask.values()], dtype=np.float64
            )
        values: NDArray[Any] = self.rules.kind.from_labels(self._target_labels) * self.scored
        return values

    @cached_property
    def events(self) -> EventTable:
        """The events of all videos as columns, in a track of events."""
        return EventTable.of(self.raw[0])

    @property
    def positive(self) -> NDArray[np.bool_]:
        """Classes x rows: the scored cells that show each class."""
        if self.rules.has_subtasks:
            return np.array([subtask.scored.any(axis=0) for subtask in self.by_subtask.values()])
        return self.rules.kind.shown(self.values) & self.scored

    @cached_property
    def positives(self) -> NDArray[Any]:
        """Classes x videos: how many scored cells show each class."""
        return self.sum_by_video(self.positive)

    @cached_property
    def support(self) -> NDArray[Any]:
        """Targets x videos: how many cells are scored."""
        return self.sum_by_video(self.scored)

    @cached_property
    def members(self) -> dict[str, NDArray[np.bool_]]:
        """For each partition, which of the manifest's videos belong to it."""
        return {name: self.manifest.mask_of(videos) for name, videos in self.partitions.items()}

    @cached_property
    def subject_numbers(self) -> NDArray[np.intp] | None:
        """Each video's subject as a number, counted in the order of the videos, if known."""
        if self.subjects is None:
            return None
        numbers: dict[str, int] = {}
        names = self.subjects.subject_of(self.manifest.videos).values()
        return np.array([numbers.setdefault(name, len(numbers)) for name in names])

    @cached_property
    def subject_masks(self) -> list[NDArray[np.bool_]]:
        """For each subject, a mask of their videos. It is empty if subjects are unknown."""
        numbers = self.subject_numbers
        return [] if numbers is None else [numbers == one for one in np.unique(numbers)]

    @cached_property
    def _rows(self) -> VideoRows:
        return VideoRows(self.manifest.bounds)

    def by_row(self, by_video: NDArray[Any]) -> NDArray[Any]:
        """Repeats each video's value for each of its rows."""
        return self._rows.by_row(by_video)

    def sum_by_video(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Adds up targets x rows to targets x videos."""
        return self._rows.sum_by_video(cells)

    @cached_property
    def _video_of_row(self) -> NDArray[np.int32]:
        """Each scored row's video, counting from 1, and 0 for the other rows."""
        numbers = np.arange(1, len(self.manifest.videos) + 1, dtype=np.int32)
        videos: NDArray[np.int32] = self.by_row(numbers) * self.scored[0]
        return videos

    def count_by_video(self, codes: NDArray[Any], size: int) -> NDArray[np.int32]:
        """Counts each code below `size` in the scored rows of a class track, as codes x videos."""
        cells = self._video_of_row * size
        cells += codes
        counts = np.bincount(cells, minlength=size * (len(self.manifest.videos) + 1))
        return counts[size:].reshape(-1, size).T.astype(np.int32)

    def census(self) -> dict[str, dict[str, int]]:
        """Counts, for each partition, the videos that show each class, masked or not."""
        kind = self.rules.kind
        if self.rules.has_subtasks:
            shown = self.positive
        else:
            shown = kind.shown(kind.from_labels(self._target_labels)) & self._annotated
        shows = self.sum_by_video(shown) > 0
        return {
            name: dict(zip(self.rules.classes, shows[:, at].sum(axis=1).tolist(), strict=True))
            for name, at in self.members.items()
        }

    def changed_videos(self, other: "Truth") -> list[str]:
        """Lists the videos whose labels differ in `other`, or that only one of the two has."""
        ours, theirs = self.manifest, other.manifest
        if ours == theirs:
            changes = self.sum_by_video((self.raw != other.raw).any(axis=0, keepdims=True))
            return [ours.videos[at] for at in np.flatnonzero(changes[0])]

        def is_same(video: str) -> bool:
            here, there = ours.spans[video], theirs.spans[video]
            return np.array_equal(self.raw[:, here], other.raw[:, there]) and np.array_equal(
                ours.frame_numbers[here], theirs.frame_numbers[there]
            )

        same = set(filter(is_same, ours.spans.keys() & theirs.spans.keys()))
        return list(in_order({*ours.videos, *theirs.videos} - same))

    def split_by(self, subjects: Subjects | None, breakdowns: Sequence[str] = ()) -> "Truth":
        """Gives the same labels with the partitions and breakdowns that `subjects` imply."""
        if subjects:  # without subjects, skip the rules' breakdowns rather than refuse
            breakdowns = [*self.rules.breakdowns, *breakdowns]
        partitions = partitions_of(self.manifest.videos, subjects, breakdowns)
        notes, ignored = self.notes, self.ignored
        return Truth(
            self.manifest,
            self.raw,
            notes,
            ignored,
            partitions=partitions,
            subjects=subjects,
            decoys=self.decoys,
        )

    def with_decoys(self, videos: Iterable[str]) -> "Truth":
        """Gives the same labels, with those of `videos` that have none as its decoys.

        >>> from scorer import load_truth
        >>> load_truth("emotiw", {"b": "Sad"}).with_decoys(["c", "b", "a"]).asked.videos
        ('a', 'b', 'c')
        """
        if self.rules.unit != "video":
            raise ValueError("Only a track by video can have decoys.")
        labelled, named = set(map(words, self.manifest.videos)), {words(v): v for v in videos}
        return Truth(
            self.manifest,
            self.raw,
            self.notes,
            self.ignored,
            partitions=self.partitions,
            subjects=self.subjects,
            decoys=in_order(video for key, video in named.items() if key not in labelled),
        )

    def subset(self, videos: Iterable[str], subjects: Subjects | None = None) -> "Truth":
        """Gives the truth of one fold. With `subjects`, the videos left out are its training."""
        fold = self.pick({video: video for video in as_ids(videos)})
        return fold.split_by(subjects) if subjects else fold

    def pick(self, sources: Mapping[str, str]) -> "Truth":
        """Gives a truth of the keys of `sources`. Each gets the labels of the video it maps to."""
        if unknown := in_order(set(sources.values()) - self.manifest.spans.keys()):
            raise ValueError(f"The truth has no video {listed(unknown)}.")
        manifest = self.manifest.pick({video: sources[video] for video in in_order(sources)})
        spans = [self.manifest.spans[sources[video]] for video in manifest.videos]
        labels = np.hstack([self.raw[:, span] for span in spans])
        return Truth(manifest, labels, self.notes, subjects=self.subjects)

    def to_frame(self) -> Any:
        """Gives a pandas data frame of video, frame, subject if known, and the right answers.

        The answers are as they should be predicted, and NaN where they are not scored. Each event
        has a row, and so has each video without any.
        """
        frame = self.manifest.to_frame()
        if self.subjects:
            subjects = self.subjects.names_of(self.manifest.videos).values()
            frame["subject"] = self.by_row(np.array(list(subjects), object))
        if self.rules.has_events:
            return frame.join(event_columns(self.rules, self.events)).reset_index(drop=True)
        for name, truth in (self.by_subtask or {"label": self}).items():
            frame = frame.assign(**truth._answers(name))
        return frame

    def _answers(self, class_column: str) -> dict[str, Any]:
        rules = self.rules
        if rules.has_free_answers:
            return {rules.targets[0]: list(map(rules.kind.answer_of, self.raw[0]))}
        return answer_columns(rules, self.values, self.scored, class_column)

    def to_bytes(self) -> bytes:
        """Gives the stored form, which is equal for equal labels and partitions."""
        # A track's name, title and layout of files can change without any label changing.
        rules = self.rules.scoring_dict()
        rules |= {key: on for key, on in self.rules.to_dict().items() if key == "other_metrics"}
        manifest = replace(self.manifest, rules=rules_from_dict(rules), name="")
        header = {
            "manifest": manifest.to_dict() | {"protocol": rules},
            "partitions": self.partitions,
            "notes": self.notes,
        }
        if self.decoys:
            header["decoys"] = self.decoys
        rows = self.raw.T
        if rows.dtype == np.bool_:
            rows = np.packbits(rows, axis=1)
        elif rows.dtype == np.float64:
            rows = rows + 0.0  # -0.0 becomes 0.0
        elif rows.dtype == np.object_:
            rows = self.rules.kind.packed(self.raw)
        return storage.pack(_TAG, header, rows)

    @classmethod
    def from_bytes(cls, data: bytes, subjects: Subjects | None = None) -> "Truth":
        """Opens the stored form, which holds the partitions but not the subjects."""
        header, body = storage.unpack(_TAG, data)
        manifest = Manifest.from_dict(header["manifest"])
        kind, count = manifest.rules.kind, manifest.bounds[-1]
        if kind.truth_type == np.object_:
            labels = kind.unpacked(body, count)
        elif kind.truth_type == np.bool_:
            bits = np.unpackbits(body.reshape(count, -1), axis=1, count=manifest.rules.width)
            labels = bits.view(np.bool_).T
        else:
            labels = body.reshape(count, -1).view(kind.truth_type).T
        return cls(
            manifest,
            labels,
            header["notes"],
            partitions=header["partitions"],
            subjects=subjects,
            decoys=header.get("decoys", ()),
        )
