"""What a method is given, and what it must provide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import scorer
from baseline.cache import Extractor
from baseline.data.dataset import Track
from baseline.data.preparation import Preparation
from baseline.errors import BaselineError
from baseline.settings import Extraction, Options
from baseline.tables.columns import Json
from baseline.tables.section import Section
from baseline.training import Outcome
from baseline.workers import Workers


@dataclass(frozen=True)
class RunContext:
    """One run's settings and services. Nothing here leads to test or validation labels."""

    options: Options
    workers: Workers
    preparation: Preparation
    scored: frozenset[str]  # The tracks that have such labels.
    training_track: Callable[[str], Track | None]  # Loads a track that is not being run.

    def validation_folds(self, track: Track) -> int | None:
        """Return the number of folds if the track is to be cross-validated."""
        if self.options.cross_validate or track.name not in self.scored:
            return self.options.folds
        return None


class Method(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    colour: ClassVar[str]  # In the report's plots.
    compared_with: ClassVar[tuple[str, ...]] = ()  # Methods that are run beside this one.
    is_pretrained: ClassVar[bool] = False  # Whether it has learnt from outside data.
    centred: ClassVar[str | None] = None  # The variant that `--per-person` adds.
    model_classes: ClassVar[tuple[type, ...]] = ()  # The dataclasses that a saved model may hold.

    def supports(self, rules: scorer.Rules) -> bool:
        return True

    @abstractmethod
    def suits(self, tracks: Sequence[Track], options: Options) -> bool:
        """Tell whether the method reads the input that is given: videos, or `--channels`."""

    def extractor(self, settings: Extraction) -> Extractor:
        raise BaselineError(f"--method {self.name} reads no videos.")

    @abstractmethod
    def run(self, tracks: Sequence[Track], context: RunContext) -> dict[str, Outcome]:
        """Train and predict, and return the outcome by track."""

    def section(self, results: Json) -> Section | None:
        """Give the method's own tables and figures for the report."""
        return None

    @abstractmethod
    def choices(self, results: Json) -> dict[str, str]:
        """Describe each point that the papers leave open, and what this run did about it."""
