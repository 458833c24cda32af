"""What a track scores, as data. FERA 2011 is the default value."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

PARTITIONS = {
    "person_independent": "Person independent",
    "person_specific": "Person specific",
    "overall": "Overall",
}
MOST_COLUMNS = 1000


def is_count(value: object, most: int) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and 1 <= value <= most


def _check(condition: object, sentence: str) -> None:
    if not condition:
        raise ValueError(sentence)


@dataclass(frozen=True)
class Mask:
    """Frames whose truth has column `when` active are not scored for the AUs in `drops`."""

    when: int
    drops: tuple[int, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "drops", tuple(self.drops))
        _check(self.drops, "A mask must drop at least one AU.")
        _check(
            all(is_count(au, MOST_COLUMNS) for au in (self.when, *self.drops)),
            f"A mask names its AUs by whole numbers from 1 to {MOST_COLUMNS}.",
        )
        _check(self.when not in self.drops, f"AU{self.when} cannot mask itself.")


@dataclass(frozen=True)
class AuProtocol:
    aus: tuple[int, ...]
    masks: tuple[Mask, ...] = ()
    columns: int = 50
    track: ClassVar[str] = "au"

    def __post_init__(self) -> None:
        object.__setattr__(self, "aus", tuple(self.aus))
        object.__setattr__(self, "masks", tuple(self.masks))
        _check(
            is_count(self.columns, MOST_COLUMNS),
            f"The number of columns must be a whole number from 1 to {MOST_COLUMNS}.",
        )
        _check(self.aus, "List at least one AU to score.")
        for au in (*self.aus, *(mask.when for mask in self.masks)):
            _check(
                is_count(au, self.columns),
                f"AU {au!r} is not one of the columns: use a number from 1 to {self.columns}.",
            )
            _check(self.aus.count(au) <= 1, f"AU{au} is listed twice.")
        for au in (au for mask in self.masks for au in mask.drops):
            _check(au in self.aus, f"A mask drops AU{au}, which is not among the scored AUs.")

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(f"AU{au}" for au in self.aus)

    @property
    def scored_columns(self) -> list[int]:
        """Where the scored AUs lie in a full table, counting from 0."""
        return [au - 1 for au in self.aus]

    def to_dict(self) -> dict[str, Any]:
        masks = [{"when": mask.when, "drops": list(mask.drops)} for mask in self.masks]
        return {"track": self.track, "aus": list(self.aus), "masks": masks, "columns": self.columns}


@dataclass(frozen=True)
class EmotionProtocol:
    emotions: tuple[str, ...]
    track: ClassVar[str] = "emotion"

    def __post_init__(self) -> None:
        _check(not isinstance(self.emotions, str), "Give the emotions as a list of words.")
        object.__setattr__(self, "emotions", tuple(self.emotions))
        _check(2 <= len(self.emotions) <= 255, "List between 2 and 255 emotions.")
        for word in self.emotions:
            _check(
                isinstance(word, str) and re.fullmatch(r"[^\W\d_][\w-]*( [\w-]+)*", word),
                f"{word!r} cannot be an emotion: start with a letter, and use only letters, "
                "digits, hyphens and single spaces.",
            )
        _check(len(self._indices) == len(self.emotions), "An emotion is listed twice.")

    @property
    def classes(self) -> tuple[str, ...]:
        return self.emotions

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {word.casefold(): index for index, word in enumerate(self.emotions)}

    def index_of(self, word: str) -> int | None:
        return self._indices.get(word.strip().casefold())

    def to_dict(self) -> dict[str, Any]:
        return {"track": self.track, "emotions": list(self.emotions)}


Protocol = AuProtocol | EmotionProtocol

FERA_AU = AuProtocol((1, 2, 4, 6, 7, 10, 12, 15, 17, 18, 25, 26), (Mask(50, (25, 26)),))
FERA_EMOTION = EmotionProtocol(("anger", "fear", "joy", "relief", "sadness"))


def default_protocol(track: str) -> Protocol:
    """
    >>> default_protocol("emotion").classes
    ('anger', 'fear', 'joy', 'relief', 'sadness')
    """
    _check(track in ("au", "emotion"), f"The track must be 'au' or 'emotion', not {track!r}.")
    return FERA_AU if track == "au" else FERA_EMOTION


def as_protocol(track_or_protocol: str | Protocol) -> Protocol:
    if isinstance(track_or_protocol, str):
        return default_protocol(track_or_protocol)
    return track_or_protocol


def protocol_from_dict(fields: Mapping[str, Any]) -> Protocol:
    """The reverse of a protocol's `to_dict`."""
    try:
        if "emotions" in fields:
            return EmotionProtocol(fields["emotions"])
        masks = tuple(Mask(mask["when"], mask["drops"]) for mask in fields.get("masks", ()))
        return AuProtocol(fields["aus"], masks, fields.get("columns", 50))
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(
            "A protocol needs a list 'emotions', or a list 'aus' with optional 'masks' "
            "that each have 'when' and 'drops'."
        ) from error
