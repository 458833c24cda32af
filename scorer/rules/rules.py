"""What a track scores and how, as data."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any, cast

from scorer.metrics import Metric, metrics_for
from scorer.metrics.own import ItemMetric, MetricFailed, MetricInfo, load_metric, own_metric_names
from scorer.metrics.weighted_sum import Term, WeightedSum
from scorer.rules.checks import check_rules
from scorer.rules.keys import Keys, Mask, require
from scorer.rules.preset_files import long_form, preset_keys, preset_names, scoring_keys, short_form
from scorer.rules.values import Answers, Binary, Category, Events, Mixed, Real, Values

__all__ = ["Mask", "Rules"]

_SCORED_BY_ITEM = ("binary", "class", "real", "text", "json")
_LISTS = (
    "targets",
    "classes",
    "range",
    "masks",
    "parts",
    "id_columns",
    "file_columns",
    "breakdowns",
)


@dataclass(frozen=True)
class Rules(Keys):
    """The rules of one track. docs/rules.md explains each key; a faulty one is a ValueError.

    `classes` names whatever gets a score of its own, so it repeats `targets` where there are any.
    In a track with subtasks it names the subtasks, and `targets` names all their columns.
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
        if self.has_subtasks:
            self._set("targets", tuple(name for subtask in self.parts for name in subtask.columns))
            self._set("classes", ())
        if self.has_events and not self.classes:
            self._set("classes", ("event",))
        if self.has_free_answers and not self.targets:
            self._set("targets", ("answer",))
        self._set("metric_info", self._own_metric())
        check_rules(self)
        subtask_names = tuple(subtask.name for subtask in self.parts)
        self._set("classes", subtask_names or self.classes or self.targets)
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

    def _own_metric(self) -> MetricInfo | None:
        """Describes a metric that is not built in: as the rules had it, or else as installed."""
        if self.values not in _SCORED_BY_ITEM or not isinstance(self.metric, str):
            return None
        if self.metric in metrics_for(self.values):
            return None
        if self.metric_info and self.metric_info.name == self.metric:
            return self.metric_info
        try:
            return load_metric(self.metric).info if self.metric in own_metric_names() else None
        except MetricFailed as error:
            raise ValueError(str(error)) from error

    def _set(self, key: str, value: object) -> None:
        object.__setattr__(self, key, value)

    @cached_property
    def kind(self) -> Values:
        """The kind of values, which checks, stores and sums up this track's answers."""
        if self.has_subtasks:
            confidences = [own.ranked_by.needs_confidences for own in self.by_subtask.values()]
            return Mixed(self, [own.kind for own in self.by_subtask.values()], confidences)
        if self.has_free_answers:
            return Answers(self)
        if self.has_events:
            return Events(self, self.ranked_by.needs_classes)
        if self.values == "class":
            return Category(self, is_stored_as_bits="emotions" in self.scoring_dict())
        return Binary(self) if self.values == "binary" else Real(self)

    @cached_property
    def by_subtask(self) -> dict[str, "Rules"]:
        """Each subtask's own rules, in a track with subtasks."""
        return {subtask.name: cast(Rules, subtask.rules) for subtask in self.parts}

    @property
    def ranked_by(self) -> Metric:
        if self.has_subtasks:
            return WeightedSum(
                [Term(self.by_subtask[p.name].ranked_by, p.weight) for p in self.parts]
            )
        return self.ranking_metric

    @property
    def own_metrics(self) -> list[ItemMetric]:
        """The metrics of the track or of its subtasks that come from other packages."""
        metrics = [own.ranked_by for own in self.by_subtask.values()] or [self.ranked_by]
        return [metric for metric in metrics if isinstance(metric, ItemMetric)]

    def scoring_dict(self) -> dict[str, Any]:
        """Gives the keys that can change a score. Digests are made from them."""
        scoring = scoring_keys({"track": self.track} | self.keys_and_values())
        if self.has_subtasks:
            scoring["parts"] = self._subtasks_as(Rules.scoring_dict)
        return short_form(scoring) or scoring

    def to_dict(self) -> dict[str, Any]:
        """Gives the JSON form, which `rules_from_dict` reads. FERA's tracks have a short one."""
        keys = self.scoring_dict()
        implied = {} if "metric" in keys else long_form(keys)
        for key in fields(self):
            value = getattr(self, key.name)
            if not key.compare and value != implied.get(key.name, key.default):
                keys[key.name] = _as_json(value)
        if self.has_subtasks:
            keys["parts"] = self._subtasks_as(Rules.to_dict)
        return keys

    def keys_and_values(self) -> dict[str, Any]:
        """Gives the rules as an organiser would write them, without the keys left at default."""
        found = {}
        for key in fields(self):
            if key.name != "track" and (value := getattr(self, key.name)) != key.default:
                found[key.name] = _as_json(value)
        if self.targets:
            del found["classes"]
        if self.has_subtasks:
            del found["targets"]
            found["parts"] = self._subtasks_as(_as_written)
        return found

    def _subtasks_as(self, keys_of: Callable[["Rules"], dict[str, Any]]) -> list[dict[str, Any]]:
        return [
            {"name": subtask.name, "weight": _plain(subtask.weight)}
            | keys_of(self.by_subtask[subtask.name])
            for subtask in self.parts
        ]


def _as_written(rules: Rules) -> dict[str, Any]:
    """Gives a subtask's preset with the keys that differ from it, or else all its keys."""
    keys = {"track": rules.track} | rules.keys_and_values()
    preset = preset_keys(rules.track) if rules.track in preset_names() else {}
    if preset and preset.keys() <= keys.keys():
        return {"preset": rules.track} | {k: v for k, v in keys.items() if preset.get(k) != v}
    return {key: value for key, value in keys.items() if (key, value) != ("track", Rules.track)}


def _numeral_as_name(name: object) -> object:
    return str(name) if type(name) is int else name


def _plain(number: float | None) -> float | None:
    return int(number) if number is not None and number == int(number) else number


def _as_json(value: Any) -> Any:
    if isinstance(value, MetricInfo):
        return {key: own for key, own in asdict(value).items() if own is not None}
    if isinstance(value, Mask):
        return {"when": value.when, "drops": list(value.drops)}
    return list(map(_as_json, value)) if isinstance(value, tuple) else value
