"""What a track scores and how, as data."""

import re
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property
from typing import Any, Literal

from scorer.metrics import Metric, find_metric
from scorer.rules.checks import MOST_COLUMNS, check_rules, is_count, require
from scorer.rules.keys import DESCRIPTIVE_KEYS, fera_descriptions
from scorer.rules.values import KINDS, Values

_LISTS = ("targets", "classes", "range", "masks", "breakdowns")


@dataclass(frozen=True)
class Mask:
    """Frames whose truth has column `when` active are not scored for the AUs in `drops`."""

    when: int
    drops: tuple[int, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "drops", tuple(self.drops))
        require(self.drops, "A mask must drop at least one AU.")
        require(
            all(is_count(au, MOST_COLUMNS) for au in (self.when, *self.drops)),
            f"A mask names its AUs by whole numbers from 1 to {MOST_COLUMNS}.",
        )
        require(self.when not in self.drops, f"AU{self.when} cannot mask itself.")


@dataclass(frozen=True)
class Rules:
    """The rules of one track. docs/scoring.md explains each key; a faulty one is a ValueError.

    `classes` names whatever gets a score of its own, so it repeats `targets` where there are any.
    Rules that differ only in `title`, `outside_data` or `breakdowns` are equal.

    >>> pain = Rules(unit="video", values="real", targets=("pain",), range=(0, 10), metric="mse")
    >>> pain.classes, pain.ranked_by.higher_is_better
    (('pain',), False)
    """

    _: KW_ONLY
    track: str = "custom"  # the preset that the rules started from
    unit: Literal["frame", "video"]
    values: Literal["binary", "class", "real"]
    metric: str
    targets: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    range: tuple[float, float] | None = None
    average: Literal["pooled", "videos"] = "pooled"
    missing: float | None = None
    missing_drops: Literal["cell", "row"] = "cell"
    absent: Literal["skip", "zero"] = "skip"
    active_from: int | None = None
    columns: int = 0  # the width of FERA's tables, in which column k is AU k
    masks: tuple[Mask, ...] = ()
    frame_seconds: float | None = None
    views: bool = False
    title: str = field(default="", compare=False)
    outside_data: str = field(default="", compare=False)
    breakdowns: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        for key in _LISTS:
            items = getattr(self, key)
            if key == "range" and items is None:
                continue
            require(isinstance(items, list | tuple), f"Give {key} as a list.")
            object.__setattr__(self, key, tuple(items))
        check_rules(self)
        object.__setattr__(self, "classes", self.classes or self.targets)
        # 5 and 5.0 must give one digest.
        if self.range:
            object.__setattr__(self, "range", tuple(map(_plain, self.range)))
        for key in ("missing", "frame_seconds"):
            object.__setattr__(self, key, _plain(getattr(self, key)))

    @cached_property
    def kind(self) -> Values:
        """What depends on whether the values are binary, a class or real."""
        return KINDS[self.values](self)

    @property
    def ranked_by(self) -> Metric:
        return find_metric(self.values, self.metric)

    @property
    def width(self) -> int:
        """The number of labels in a row of the truth."""
        return self.columns or len(self.targets) or 1

    @cached_property
    def aus(self) -> tuple[int, ...]:
        """The targets' numbers if all are action units, and otherwise nothing."""
        found = [re.fullmatch(r"AU([1-9]\d*)", target) for target in self.targets]
        return tuple(int(au[1]) for au in found if au) if all(found) else ()

    @property
    def scored_columns(self) -> list[int]:
        """Where the targets lie in a row of the truth, counting from 0."""
        return [au - 1 for au in self.aus] if self.columns else list(range(self.width))

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {word.casefold(): index for index, word in enumerate(self.classes)}

    def index_of(self, word: str) -> int | None:
        """Finds a class by its word, in any letter case."""
        return self._indices.get(word.strip().casefold())

    @cached_property
    def is_fera(self) -> bool:
        """Whether this is a track of FERA 2011, though perhaps with other AUs or emotions."""
        keys = self._set_keys().keys() - {"track", "unit", "values", "metric", *DESCRIPTIVE_KEYS}
        form = self.track, self.unit, self.values, self.metric
        if form == ("au", "frame", "binary", "f1"):
            return keys - {"masks"} == {"targets", "columns"}
        return form == ("emotion", "video", "class", "recall") and keys == {"classes"}

    def scoring_dict(self) -> dict[str, Any]:
        """Gives the keys that can change a score. Digests are made from them."""
        if not self.is_fera:
            return {k: value for k, value in self._set_keys().items() if k not in DESCRIPTIVE_KEYS}
        if self.track == "emotion":
            return {"track": self.track, "emotions": list(self.classes)}
        masks = self._set_keys().get("masks", [])
        return {"track": self.track, "aus": list(self.aus), "masks": masks, "columns": self.columns}

    def to_dict(self) -> dict[str, Any]:
        """Gives the JSON form, which `rules_from_dict` reads. FERA's tracks have a short one."""
        scoring = self.scoring_dict()
        implied = {"title": "", "outside_data": "", "breakdowns": []}
        if self.is_fera:
            implied |= fera_descriptions(scoring)
        own = {key: _as_json(getattr(self, key)) for key in DESCRIPTIVE_KEYS}
        return scoring | {key: value for key, value in own.items() if value != implied[key]}

    def keys_and_values(self) -> dict[str, Any]:
        """Gives the rules as an organiser would write them, without the keys left at default."""
        return {key: value for key, value in self._set_keys().items() if key != "track"}

    def _set_keys(self) -> dict[str, Any]:
        """Gives the track, and the keys that differ from their defaults."""
        found = {"track": self.track}
        for key in fields(self):
            if (value := getattr(self, key.name)) != key.default:
                found[key.name] = _as_json(value)
        if self.targets:
            del found["classes"]
        return found


def _plain(number: float | None) -> float | None:
    return int(number) if number is not None and number == int(number) else number


def _as_json(value: Any) -> Any:
    if isinstance(value, Mask):
        return {"when": value.when, "drops": list(value.drops)}
    return list(map(_as_json, value)) if isinstance(value, tuple) else value
