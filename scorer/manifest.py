"""The public description of a test set: all that a format check may know."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import accumulate
from os import PathLike
from pathlib import Path
from typing import Any

import webencodings

from scorer.limits import Limits
from scorer.names import Key, VideoIndex, words
from scorer.problems import Fault, quoted, shortened
from scorer.protocol import AuProtocol, Protocol, default_protocol, is_count, protocol_from_dict

# Raised whenever the same files could give another number.
SCORER_VERSION = "1.0"

BAD_MANIFEST = Fault(
    "bad_manifest", "The manifest cannot be read", "Download it again from the portal."
)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Manifest:
    protocol: Protocol
    videos: tuple[str, ...]
    frames: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "videos", tuple(self.videos))
        check_ids(self.videos)
        if not isinstance(self.protocol, AuProtocol):
            object.__setattr__(self, "frames", None)
            return
        frames = () if self.frames is None else tuple(self.frames)
        if len(frames) != len(self.videos) or not all(is_count(n, 10**9) for n in frames):
            raise ValueError("Every video of an AU track needs a frame count of at least 1.")
        object.__setattr__(self, "frames", frames)

    @property
    def track(self) -> str:
        return self.protocol.track

    @cached_property
    def digest(self) -> str:
        return _digest([self.protocol.to_dict(), list(map(words, self.videos)), self.frames])

    @cached_property
    def signature(self) -> str:
        """Results are comparable when this is equal. Labels play no part in it."""
        is_default = self.protocol == default_protocol(self.track)
        protocol = "fera2011" if is_default else _digest(self.protocol.to_dict())[:8]
        return (
            f"task:{self.track}|protocol:{protocol}|manifest:{self.digest[:12]}"
            f"|scorer:{SCORER_VERSION}"
        )

    @cached_property
    def limits(self) -> Limits:
        columns = self.protocol.columns if isinstance(self.protocol, AuProtocol) else 0
        return Limits.for_size(len(self.videos), sum(self.frames or ()), columns)

    @cached_property
    def bounds(self) -> tuple[int, ...]:
        """Where each video starts when all frames are laid end to end, then the total."""
        return (0, *accumulate(self.frames or [1] * len(self.videos)))

    @cached_property
    def spans(self) -> dict[str, slice]:
        return dict(zip(self.videos, map(slice, self.bounds, self.bounds[1:]), strict=True))

    @cached_property
    def frame_counts(self) -> dict[str, int]:
        return dict(zip(self.videos, self.frames or (), strict=False))

    @cached_property
    def index(self) -> VideoIndex:
        return VideoIndex(self.videos)

    def to_dict(self) -> dict[str, Any]:
        return {
            "track": self.track,
            "protocol": self.protocol.to_dict(),
            "videos": [{"id": id_, "frames": self.frame_counts.get(id_)} for id_ in self.videos],
            "signature": self.signature,
            "limits": asdict(self.limits),
        }

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Manifest":
        try:
            given = fields.get("protocol")
            protocol = protocol_from_dict(given) if given else default_protocol(fields["track"])
            videos = fields["videos"]
            ids, frames = [v["id"] for v in videos], [v.get("frames") for v in videos]
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError("A manifest needs a 'track' and 'videos' with an 'id'.") from error
        return cls(protocol, tuple(ids), tuple(frames))


def check_ids(videos: tuple[str, ...]) -> None:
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
    text, _ = webencodings.decode(Path(path).read_bytes(), "utf-8")
    try:
        return Manifest.from_dict(json.loads(text))
    except json.JSONDecodeError as error:
        detail = f"line {error.lineno} of {quoted(Path(path).name)} is not JSON"
        raise BAD_MANIFEST.refusal(detail) from error
    except (ValueError, RecursionError) as error:
        raise BAD_MANIFEST.refusal(shortened(str(error).rstrip("."), 300)) from error
