"""One split of a data set, as read from an organiser's files."""

from dataclasses import dataclass

import scorer
from app.core.tables import Json
from app.datasets.videos import Videos
from scorer.names import is_video_file


@dataclass
class LabelledVideos:
    truth: scorer.Truth
    videos: Videos
    subjects: scorer.Subjects | None

    @property
    def report(self) -> Json:
        """The counts behind the paper's Tables I and II."""
        manifest = self.truth.manifest
        return {
            "videos": {name: len(videos) for name, videos in self.truth.partitions.items()},
            "census": self.truth.census(),
            "frames": sum(manifest.frames) if manifest.frames else None,
            "video_files": len(self.videos.paths),
            "frames_checked": self.videos.frames_checked,
            "ignored": [name for name in self.truth.ignored if not is_video_file(name)][:20],
            "notes": list(self.truth.notes),
        }
