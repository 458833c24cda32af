"""A method's section of the report, and the figures that it can ask for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from baseline.tables.table import Cell, Table


@dataclass(frozen=True)
class Series:
    name: str
    colour: str
    values: Mapping[str, Cell]


@dataclass(frozen=True)
class Bars:
    caption: str
    alt: str
    series: Sequence[Series]
    label: str
    limits: tuple[float | None, float | None] = (0, None)


@dataclass(frozen=True)
class Lines:
    caption: str
    alt: str
    colour: str
    frames: Sequence[int]
    channels: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Section:
    note: str
    tables: Sequence[Table]
    figures: Sequence[Bars | Lines] = ()
    other_keys: Mapping[str, str] = field(default_factory=dict)  # Second names in tables.json.
