"""One split of a data set, as read from an organiser's files."""

from dataclasses import dataclass, field
from pathlib import Path

import scorer
from app.core.tables import Json
from app.datasets.identities import Identity
from app.datasets.media.finding import Media
from app.datasets.part_column import private_videos
from app.models.datasets import TestSet, TrainingSet


@dataclass
class LabelledVideos:
    truth: scorer.Truth
    media: Media
    subjects: scorer.Subjects | None
    # Where it was read from. A split that was taken from the store has none.
    folder: Path | None = None
    # What only the organiser can know to be harmless, in sentences to agree to.
    doubts: list[str] = field(default_factory=list)
    identities: dict[str, Identity] = field(default_factory=dict)
    # For each video whose label rows and decoded frames differ, both counts in words.
    miscounts: dict[str, str] = field(default_factory=dict)
    frames_checked: bool = False

    def new_videos(self, stored: TrainingSet | TestSet | None) -> list[str]:
        """Lists the ids that the stored set lacks, or for which it has other media."""
        known = stored.videos if stored else {}
        return [
            video
            for video, fingerprint in self.media.fingerprints.items()
            if video not in known or fingerprint not in (None, known[video])
        ]

    @property
    def private_videos(self) -> list[str]:
        """A test set's private part, if the subjects table gives one."""
        return private_videos(self.subjects, self.truth.manifest.videos)

    @property
    def report(self) -> Json:
        """Gives the counts behind the paper's Tables I and II, and what was checked."""
        manifest = self.truth.manifest
        return {
            "videos": {name: len(videos) for name, videos in self.truth.partitions.items()},
            "census": self.truth.census(),
            "decoys": len(self.truth.decoys),
            "frames": sum(manifest.frames) if manifest.frames else None,
            "notes": list(self.truth.notes),
        } | self.media_report

    @property
    def media_report(self) -> Json:
        return {
            "video_files": len(self.media.by_name),
            "frames_checked": self.frames_checked,
            "miscounts": self.miscounts,
        }
