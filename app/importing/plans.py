"""What an import is going to do, split by split."""

from dataclasses import dataclass

from app.core.files import StoredFile
from app.datasets.splits import LabelledVideos
from app.importing.inspection import TrackContents
from app.importing.reading import Dataset, ExtraFile
from app.models.datasets import OpenSplit, TestSet


@dataclass
class SplitPlan:
    title: str
    split: LabelledVideos
    needs_zip: bool = True
    # The zip, once it is packed.
    zip: StoredFile | None = None


@dataclass
class TrainingPlan(SplitPlan):
    digest: str = ""


@dataclass
class TestPlan(SplitPlan):
    stored: TestSet | None = None
    has_new_labels: bool = True
    # New labels wait as a label fix if the set has submissions. They may be waiting already.
    is_fix: bool = False
    waiting_number: int | None = None


@dataclass
class TrackPlan:
    contents: TrackContents
    training: dict[OpenSplit, TrainingPlan]
    test_sets: dict[str, TestPlan]

    @property
    def splits(self) -> list[SplitPlan]:
        return [*self.training.values(), *self.test_sets.values()]


@dataclass
class Plan:
    dataset: Dataset
    tracks: list[TrackPlan]
    # Those that are not stored as they are.
    extras: list[ExtraFile]
    # What was stored when the reading began, as `data_state` sums it up.
    state: list[object]

    @property
    def splits(self) -> list[SplitPlan]:
        return [split for track in self.tracks for split in track.splits]

    @property
    def changes_data(self) -> bool:
        has_zips = any(split.needs_zip for split in self.splits)
        tests = [test for track in self.tracks for test in track.test_sets.values()]
        return has_zips or bool(self.extras) or any(test.has_new_labels for test in tests)
