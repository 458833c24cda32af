"""What a track scores and how, as data."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from scorer.metrics import Metric, find_metric
from scorer.rules.checks import check_rules
from scorer.rules.keys import Keys, Mask, require
from scorer.rules.preset_files import long_form, scoring_keys, short_form
from scorer.rules.values import Binary, Category, Real, Values

__all__ = ["Mask", "Rules"]

_LISTS = ("targets", "classes", "range", "masks", "id_columns", "file_columns", "breakdowns")


@dataclass(frozen=True)
class Rules(Keys):
    """The rules of one track. docs/scoring.md explains each key; a faulty one is a ValueError.

    `classes` names whatever gets a score of its own, so it repeats `targets` where there are any.
    Rules are equal if they give the same scores, whatever their titles and the layout of files.

    >>> pain = Rules(unit="video", values="real", targets=("pain",), range=(0, 10), metric="mse")
    >>> pain.classes, pain.ranked_by.higher_is_better
    (('pain',), False)
    """

    def __post_init__(self) -> None:
        for key in _LISTS:
            items = getattr(self, key)
            if key == "range" and items is None:
                continue
            require(isinstance(items, list | tuple), f"Give {key} as a list.")
            self._set(key, tuple(items))
        self._set("classes", tuple(map(_numeral_as_name, self.classes)))
        check_rules(self)
        self._set("classes", self.classes or self.targets)
        # FERA's files can hold only its wide tables, or one class for a whole video.
        if self.columns:
            self._set("file_suffix", "au")
        elif (self.unit, self.values) != ("video", "class"):
            self._set("file_suffix", "")
        # 5 and 5.0 must give one digest.
        if self.range:
            self._set("range", tuple(map(_plain, self.range)))
        for key in ("missing", "frame_seconds"):
            self._set(key, _plain(getattr(self, key)))

    def _set(self, key: str, value: object) -> None:
        object.__setattr__(self, key, value)

    @cached_property
    def kind(self) -> Values:
        """What depends on whether the values are binary, a class or real."""
        if self.values == "class":
            return Category(self, is_stored_as_bits="emotions" in self.scoring_dict())
        return Binary(self) if self.values == "binary" else Real(self)

    @property
    def ranked_by(self) -> Metric:
        return find_metric(self.values, self.metric)

    def scoring_dict(self) -> dict[str, Any]:
        """Gives the keys that can change a score. Digests are made from them."""
        scoring = scoring_keys({"track": self.track} | self.keys_and_values())
        return short_form(scoring) or scoring

    def to_dict(self) -> dict[str, Any]:
        """Gives the JSON form, which `rules_from_dict` reads. FERA's tracks have a short one."""
        keys = self.scoring_dict()
        implied = {} if "metric" in keys else long_form(keys)
        for key in fields(self):
            value = getattr(self, key.name)
            if not key.compare and value != implied.get(key.name, key.default):
                keys[key.name] = _as_json(value)
        return keys

    def keys_and_values(self) -> dict[str, Any]:
        """Gives the rules as an organiser would write them, without the keys left at default."""
        found = {}
        for key in fields(self):
            if key.name != "track" and (value := getattr(self, key.name)) != key.default:
                found[key.name] = _as_json(value)
        if self.targets:
            del found["classes"]
        return found


def _numeral_as_name(name: object) -> object:
    return str(name) if type(name) is int else name


def _plain(number: float | None) -> float | None:
    return int(number) if number is not None and number == int(number) else number


def _as_json(value: Any) -> Any:
    if isinstance(value, Mask):
        return {"when": value.when, "drops": list(value.drops)}
    return list(map(_as_json, value)) if isinstance(value, tuple) else value
