"""The public description of a test set: all that a format check may know."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from itertools import accumulate
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data.frame_numbers import Runs, checked_runs, numbers_of, runs_of
from scorer.decoding import decoded
from scorer.limits import MOST_EVENT_ROWS, MOST_FRAMES, MOST_VIDEOS, Limits
from scorer.names import Key, VideoIndex, as_id, words
from scorer.problems import Fault, quoted, shortened
from scorer.rules.keys import is_count
from scorer.rules.preset_files import FERA_PRESETS
from scorer.rules.rules import Rules
from scorer.rules.tracks import preset, rules_from_dict

# Increase it whenever the same files could get another score.
SCORER_VERSION = "1.0"

BAD_MANIFEST = Fault(
    "bad_manifest", "The manifest cannot be read", "Download it again from the portal."
)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Manifest:
    """The rules, the videos and, for a track by frame, which frames are asked for.

    `runs` holds each video's frame numbers as (first, last) pairs, unless all count from 1.
    `name` is a challenge's own short name for the track. It is no part of the digest.
    """

    rules: Rules
    videos: tuple[str, ...]
    frames: tuple[int, ...] | None = None
    runs: tuple[Runs, ...] | None = None
    name: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "videos", tuple(self.videos))
        if len(self.videos) > MOST_VIDEOS:
            raise ValueError(f"There may be at most {MOST_VIDEOS:,} videos.")
        check_ids(self.videos)
        frames = runs = None
        if self.rules.unit == "frame":
            frames = () if self.frames is None else tuple(self.frames)
            if len(frames) != len(self.videos) or not all(is_count(n, 10**9) for n in frames):
                raise ValueError("In a track by frame, each video needs at least 1 frame.")
            if sum(frames) > MOST_FRAMES:
                raise ValueError(f"There may be at most {MOST_FRAMES:,} frames.")
            runs = checked_runs(self.runs, frames)
        object.__setattr__(self, "frames", frames)
        object.__setattr__(self, "runs", runs)

    @classmethod
    def numbered(
        cls, rules: Rules, videos: Sequence[str], frames: Sequence[int], numbers: NDArray[Any]
    ) -> "Manifest":
        """Makes a manifest from the frame numbers of all videos, laid end to end."""
        return cls(rules, tuple(videos), tuple(frames), runs_of(numbers, frames))

    def named(self, name: str) -> "Manifest":
        """Gives the same manifest under a challenge's own short name for the track."""
        return replace(self, name=name)

    def pick(self, sources: Mapping[str, str]) -> "Manifest":
        """Gives a manifest of the keys of `sources`, each with the frames of its source video."""
        if self.frames is None:
            return replace(self, videos=tuple(sources))
        runs = dict(zip(self.videos, self.runs or (), strict=False))
        return replace(
            self,
            videos=tuple(sources),
            frames=tuple(self.frame_counts[video] for video in sources.values()),
            runs=tuple(runs[video] for video in sources.values()) if runs else None,
        )

    @cached_property
    def by_subtask(self) -> dict[str, "Manifest"]:
        """The same videos under each subtask's own rules, in a track with subtasks."""
        return {name: self._under(rules) for name, rules in self.rules.by_subtask.items()}

    def _under(self, rules: Rules) -> "Manifest":
        # Unlike `replace`, this does not check every id again.
        other = object.__new__(Manifest)
        vars(other).update({key.name: getattr(self, key.name) for key in fields(self)}, rules=rules)
        return other

    def mask_of(self, videos: Iterable[str]) -> NDArray[np.bool_]:
        """Marks these videos in a mask over all videos."""
        mask = np.zeros(len(self.videos), np.bool_)
        mask[[self.positions[video] for video in videos]] = True
        return mask

    def span_of(self, video: str | int) -> slice:
        """Gives a video's rows, where all videos are laid end to end."""
        if as_id(video) not in self.spans:
            raise KeyError(f"There is no video {video!r}. The ids look like {self.videos[0]!r}.")
        return self.spans[as_id(video)]

    @property
    def track(self) -> str:
        return self.name or self.rules.track

    @cached_property
    def digest(self) -> str:
        parts = [self.rules.scoring_dict(), list(map(words, self.videos)), self.frames]
        return _digest([*parts, self.runs] if self.runs else parts)

    @cached_property
    def signature(self) -> str:
        """A hash of the rules, videos and frames, which comparable results share."""
        rules = self.rules
        is_default = rules.track in FERA_PRESETS and rules == preset(rules.track)
        protocol = "fera2011" if is_default else _digest(rules.scoring_dict())[:8]
        return (
            f"task:{rules.track}|protocol:{protocol}|manifest:{self.digest[:12]}"
            f"|scorer:{SCORER_VERSION}"
        )

    @cached_property
    def limits(self) -> Limits:
        rules = self.rules
        if rules.file_suffix:  # a file for each video, without keys
            return Limits.for_size(len(self.videos), sum(self.frames or ()), rules.columns)
        if rules.has_events:
            return Limits.for_size(len(self.videos), MOST_EVENT_ROWS, columns=3)
        columns = max(rules.width, len(rules.classes)) + 3  # room for a row's keys
        return Limits.for_size(len(self.videos), self.bounds[-1], columns, 2 * len(rules.targets))

    @cached_property
    def bounds(self) -> tuple[int, ...]:
        """Where each video starts when all rows are laid end to end, then the total."""
        return (0, *accumulate(self.frames or [1] * len(self.videos)))

    @cached_property
    def spans(self) -> dict[str, slice]:
        """Each video's rows."""
        return dict(zip(self.videos, map(slice, self.bounds, self.bounds[1:]), strict=True))

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each video's place in `videos`."""
        return {video: at for at, video in enumerate(self.videos)}

    @cached_property
    def frame_counts(self) -> dict[str, int]:
        return dict(zip(self.videos, self.frames or (), strict=False))

    @cached_property
    def frame_numbers(self) -> NDArray[np.int64]:
        """The number of each frame that is asked for, with all videos laid end to end."""
        counts = self.frames or [1] * len(self.videos)
        return numbers_of(self.runs or [((1, count),) for count in counts])

    @cached_property
    def run_table(self) -> NDArray[np.int64] | None:
        """`runs` as three rows: each run's video, its first frame and its last."""
        if self.runs is None:
            return None
        return np.array([(at, *run) for at, own in enumerate(self.runs) for run in own]).T

    @cached_property
    def index(self) -> VideoIndex:
        return VideoIndex(self.videos)

    def to_frame(self) -> Any:
        """Gives a pandas data frame of the rows that are asked for, to add predictions to."""
        import pandas as pd

        videos = np.array(self.videos, object)
        if self.frames is None:
            return pd.DataFrame({"video": videos})
        return pd.DataFrame({"video": videos.repeat(self.frames), "frame": self.frame_numbers})

    def to_dict(self) -> dict[str, Any]:
        videos: list[dict[str, Any]] = [
            {"id": video, "frames": self.frame_counts.get(video)} for video in self.videos
        ]
        for video, runs in zip(videos, self.runs or (), strict=False):
            video["numbers"] = list(map(list, runs))
        return {
            "track": self.track,
            "protocol": self.rules.to_dict(),
            "videos": videos,
            "signature": self.signature,
            "limits": asdict(self.limits),
        }

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> "Manifest":
        try:
            given, videos = document.get("protocol"), document["videos"]
            rules = rules_from_dict(given) if given else preset(document["track"])
            ids, frames = [v["id"] for v in videos], [v.get("frames") for v in videos]
            runs = None
            if any("numbers" in video for video in videos):
                runs = tuple(v.get("numbers", [[1, v["frames"]]]) for v in videos)
            return cls(rules, tuple(ids), tuple(frames), runs, str(document.get("track", "")))
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError("A manifest needs a 'track' and 'videos' with an 'id'.") from error


def check_ids(videos: tuple[str, ...]) -> None:
    """Raises a ValueError for ids that cannot name a file, or that files cannot tell apart."""
    if not videos:
        raise ValueError("There must be at least one video.")
    seen: set[Key] = set()
    for video in videos:
        usable = isinstance(video, str) and video.isprintable() and not {"/", "\\"} & set(video)
        if not usable or not words(video) or video.startswith("."):
            raise ValueError(
                f"{quoted(str(video))} cannot be a video's id: use letters, digits, - and _."
            )
        if words(video) in seen:
            raise ValueError(
                f"The id {quoted(video)} occurs twice, letter case and punctuation aside."
            )
        seen.add(words(video))


def load_manifest(path: str | PathLike[str]) -> Manifest:
    """Reads the JSON file that a portal offers for download."""
    text = decoded(Path(path).read_bytes())
    try:
        return Manifest.from_dict(json.loads(text))
    except json.JSONDecodeError as error:
        detail = f"line {error.lineno} of {quoted(Path(path).name)} is not JSON"
        raise BAD_MANIFEST.refusal(detail) from error
    except (ValueError, RecursionError) as error:
        raise BAD_MANIFEST.refusal(shortened(str(error).rstrip("."), 300)) from error
