"""A split's media files, under the names that they get in its download."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import scorer
from scorer.datasets.companions import kind_of
from scorer.datasets.media import Recording


@dataclass
class Media:
    """A split's media and companion files. A name in the download says no more than its id."""

    # For each id, its files by their names in the download.
    files: dict[str, dict[str, Path]] = field(default_factory=dict)
    sha256: dict[Path, str] = field(default_factory=dict)
    # For each id, one hash of its files, or None if it has none.
    fingerprints: dict[str, str | None] = field(default_factory=dict)
    # The frames that decode, or for audio the samples.
    lengths: dict[Path, int] = field(default_factory=dict)

    @property
    def by_name(self) -> dict[str, Path]:
        return {name: path for files in self.files.values() for name, path in files.items()}

    @property
    def companion_kinds(self) -> list[str]:
        """Lists the companion files' names with ID in place of the id, as in features/ID.mat."""
        return sorted(
            {
                kind_of(name, video)
                for video, files in self.files.items()
                for name in files
                if not scorer.is_media_file(name)
            }
        )


def named_media(
    videos: Sequence[str],
    recordings: Mapping[str, Sequence[Recording]],
    companions: Mapping[str, dict[str, Path]],
) -> Media:
    """Names each file after its id, and each crop by its number, as the rest could tell a label."""
    media = Media(fingerprints=dict.fromkeys(videos))
    for video in videos:
        own = recordings.get(video, ())
        named = []
        for each in [each for each in own if each.files][:1]:
            named += [(each.name, each.name, path) for path in each.files]
        for each in [each for each in own if each.frames][:1]:
            named += [(each.name, number, path) for number, path in each.frames.items()]
        files = {f"{folder}/{stem}{path.suffix.lower()}": path for folder, stem, path in named}
        if files := files | companions.get(video, {}):
            media.files[video] = files
    return media
