"""The keys of a track's rules, with their defaults."""

import re
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Literal

from scorer.metrics import Metric, find_metric
from scorer.metrics.own import ItemMetric, MetricInfo

MOST_COLUMNS = 1000
HIGHEST_INTENSITY = 5


def require(condition: object, sentence: str) -> None:
    if not condition:
        raise ValueError(sentence)


def is_count(value: object, most: int) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and 1 <= value <= most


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
class Subtask:
    """One term of a track whose score is a weighted sum."""

    name: str
    rules: "Keys"
    weight: float = 1

    @property
    def columns(self) -> tuple[str, ...]:
        """The subtask's columns in the track's files: its targets or, for a class, its own name."""
        return self.rules.targets or (self.name,)


@dataclass(frozen=True)
class Keys:
    """The unchecked fields of `Rules`. Those with `compare=False` cannot change a score."""

    _: KW_ONLY
    track: str = "custom"  # the preset that the rules started from
    unit: Literal["frame", "video"]
    values: Literal["binary", "class", "real", "events", "text", "json", "parts"]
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
    numbered_from: int = 0
    parts: tuple[Subtask, ...] = ()  # the subtasks, under the key that files of rules use
    metric_info: MetricInfo | None = None  # filled in, if the metric is a package's own

    # How files are laid out.
    id_columns: tuple[str, ...] = field(default=(), compare=False)
    label_column: str = field(default="", compare=False)
    file_columns: tuple[str, ...] = field(default=(), compare=False)
    file_suffix: str = field(default="", compare=False)  # "au" for FERA's test_001-au.dat

    # What a data set must keep to.
    exact_frames: bool = field(default=False, compare=False)
    secret_subjects: bool = field(default=False, compare=False)
    decoys: bool = field(default=False, compare=False)  # test videos may have no label

    # What is shown.
    resample: Literal["subjects", "videos"] | None = field(default=None, compare=False)
    other_metrics: bool = field(default=True, compare=False)
    title: str = field(default="", compare=False)
    outside_data: str = field(default="", compare=False)
    breakdowns: tuple[str, ...] = field(default=(), compare=False)

    @property
    def width(self) -> int:
        """The number of labels in a row of the truth."""
        return self.columns or len(self.targets) or 1

    @property
    def has_free_answers(self) -> bool:
        """Whether an answer is a text or any JSON value, which no table of numbers can hold."""
        return self.values in ("text", "json")

    @cached_property
    def ranking_metric(self) -> Metric:
        """The metric of a track without subtasks."""
        if self.metric_info:
            return ItemMetric(self.metric_info, self.values)
        return find_metric(self.values, self.metric)

    @property
    def headings(self) -> tuple[str, ...]:
        """The names that may stand above columns of values: the targets, or else the classes."""
        return ("onset", "offset") if self.has_events else self.targets or self.classes

    @property
    def has_events(self) -> bool:
        return self.values == "events"

    @property
    def has_subtasks(self) -> bool:
        return bool(self.parts)

    @cached_property
    def subtask_spans(self) -> list[slice]:
        """Where each subtask's columns lie among the targets."""
        ends = list(accumulate((len(subtask.columns) for subtask in self.parts), initial=0))
        return list(map(slice, ends, ends[1:]))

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
    def has_numerals(self) -> bool:
        """Whether any class is named by a numeral, so that no number is an index."""
        return any(name.isdecimal() for name in self.classes)

    @cached_property
    def class_numbers(self) -> dict[int, int]:
        """The index of the class that each number stands for in files and arrays."""
        if self.has_numerals:
            return {int(name): at for at, name in enumerate(self.classes) if name.isdecimal()}
        return {self.numbered_from + at: at for at in range(len(self.classes))}

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {word.casefold(): index for index, word in enumerate(self.classes)}

    def index_of(self, word: str) -> int | None:
        """Finds a class by its word, in any letter case."""
        return self._indices.get(word.strip().casefold())
