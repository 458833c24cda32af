"""The videos of one split, and which of their frames its rows of labels stand for."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

import scorer
from baseline.arrays import Flags, Indices
from baseline.errors import BaselineError
from baseline.video import Clip, frame_rate, miscount_hint

# Decoders disagree by a few frames, so labels and other tools' files may not end with the video.
SPARE_FRAMES, SPARE_SHARE = 5, 0.02


@dataclass(frozen=True)
class Split:
    """All that is public about a split. Its labels are kept elsewhere."""

    rules: scorer.Rules
    ids: tuple[str, ...] = ()
    clips: dict[str, Clip] = field(default_factory=dict)  # Channels from files need none.
    manifest: scorer.Manifest | None = None  # None if nothing says which rows are asked for.
    rates: dict[str, float] = field(default_factory=dict)  # Frames a second, if rows go by time.
    ignored: tuple[str, ...] = ()  # Files that are neither media nor labels.

    def complete_manifest(self, frame_counts: Mapping[str, int]) -> scorer.Manifest:
        """Return the manifest, or else one that asks for every video from start to end."""
        if self.manifest:
            return self.manifest
        if self.rules.unit == "video":
            return scorer.Manifest(self.rules, self.ids)
        numbers = [self._numbers(video, frame_counts[video]) for video in self.ids]
        rows = tuple(map(len, numbers))
        return scorer.Manifest.numbered(self.rules, self.ids, rows, np.concatenate(numbers))

    def frames_of_rows(self, video: str, frame_count: int) -> Indices:
        """Return the frame of each row, counting from 0. Rows past the end take the last frame."""
        return np.minimum(self._frames(video, frame_count), frame_count - 1)

    def rows_within(self, video: str, frame_count: int) -> Flags:
        """Mark the rows whose frame the video has."""
        return self._frames(video, frame_count) < frame_count

    def frames_needed(self, video: str) -> int:
        """Return how many frames the manifest's rows run to."""
        return int(self._frames(video, 0)[-1]) + 1

    def lacks_rate(self, video: str) -> bool:
        """Tell whether rows go by time but no video gives a frame rate, so a frame is one row."""
        return bool(self.rules.frame_seconds) and video not in self.rates

    def check_length(self, video: str, frame_count: int) -> None:
        """Refuse a video whose frames cannot be the ones that its rows stand for."""
        if self.rules.unit == "video" or not self.manifest:
            return
        path, needed = self.clips[video].path, self.frames_needed(video)
        if self.lacks_rate(video) and not reaches(needed, frame_count):
            raise BaselineError(
                f"{path} has {frame_count} images for {needed} rows, and no frame rate to match "
                f"them by. Give the video, or an image for every {self.rules.frame_seconds:g} "
                "seconds."
            )
        if self.rules.exact_frames:
            fits, labels = needed == frame_count, f"its label file has {needed} rows"
        else:  # A folder of face crops lacks the frames without a face, which may be the last.
            fits = path.is_dir() or reaches(frame_count, needed)
            labels = f"its rows run to frame {needed}"
        if not fits:
            hint = "" if path.is_dir() else miscount_hint(path, frame_count, needed)
            remedy = hint or "Use the video as released, and give it one row a frame."
            raise BaselineError(f"{path} decodes to {frame_count} frames, but {labels}. {remedy}")

    def _frames(self, video: str, frame_count: int) -> Indices:
        numbers = self._numbers(video, frame_count)
        if video in self.rates:
            return np.asarray(np.rint(numbers * self._frames_per_row(video)), np.intp)
        return counted_from_zero(numbers)

    def _numbers(self, video: str, frame_count: int) -> Indices:
        if self.manifest:
            return self.manifest.frame_numbers[self.manifest.spans[video]]
        if self.rules.frame_seconds:
            return np.arange(math.ceil(frame_count / self._frames_per_row(video)) + 1)
        return np.arange(1, frame_count + 1)

    def _frames_per_row(self, video: str) -> float:
        if self.rules.frame_seconds and video in self.rates:
            return self.rates[video] * self.rules.frame_seconds
        return 1


def rates_of(clips: Mapping[str, Clip], rules: scorer.Rules) -> dict[str, float]:
    """Read each video's frames a second, if the track's rows go by time."""
    if not rules.frame_seconds:
        return {}
    return {video: frame_rate(clip.path) for video, clip in clips.items() if clip.path.is_file()}


def counted_from_zero(numbers: Indices) -> Indices:
    """Turn rising frame numbers, which count from 1 unless there is a 0, into indices."""
    return np.asarray(numbers - min(1, numbers[0]))


def reaches(frame_count: int, needed: int) -> bool:
    """Tell whether that many frames are enough, given the few that decoders disagree on."""
    return needed <= frame_count + max(SPARE_FRAMES, SPARE_SHARE * frame_count)
