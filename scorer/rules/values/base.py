"""The base of all kinds of values. Arrays are targets x rows, and 1 x rows for a class."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.rules.keys import Keys


class Overview(NamedTuple):
    """What was predicted, with a number, its text and a bar from 0 to 1 for each class."""

    heading: str
    numbers: list[float]
    texts: list[str]
    bars: list[float]
    warnings: list[str]
    names: Sequence[str] = ()  # if they are not the rules' classes


class Values(ABC):
    prediction_type: type[np.generic]
    takes_confidences = False
    census_heading = "Videos that show it"

    def __init__(self, rules: Keys) -> None:
        self.rules = rules

    @property
    @abstractmethod
    def truth_type(self) -> type[np.generic]:
        """The type that holds any label, the missing one too."""

    @property
    @abstractmethod
    def class_heading(self) -> str:
        """What a table calls one of the things that get a score."""

    @abstractmethod
    def _is_valid(self, values: NDArray[Any], is_truth: bool) -> NDArray[np.bool_]: ...

    @abstractmethod
    def _expected(self, is_truth: bool) -> str: ...

    def invalid(self, values: NDArray[Any], is_truth: bool) -> NDArray[np.bool_]:
        """Marks the numbers that cannot stand in the truth, or in predictions."""
        is_valid = self._is_valid(values, is_truth)
        if is_truth and self.rules.missing is not None:
            is_valid |= values == self.rules.missing
        return ~is_valid

    def is_evidently_valid(self, values: NDArray[Any]) -> bool:
        """Says quickly that an ordinary array is valid. If it says False, ask `invalid`."""
        return False

    def expected(self, is_truth: bool) -> str:
        """Says what may stand in a cell, such as "0 or 1"."""
        if is_truth and self.rules.missing is not None:
            return f"{self._expected(is_truth)}, or {self.rules.missing} for not annotated"
        return self._expected(is_truth)

    def from_labels(self, labels: NDArray[Any]) -> NDArray[Any]:
        """Turns the truth's labels into the predictions that would be right."""
        return labels.astype(self.prediction_type, copy=False)

    def answer_of(self, cell: Any) -> Any:
        """Gives one cell as a package's own metric gets it."""
        return cell

    def of_one_video(self, values: NDArray[Any]) -> Any:
        """Gives a copy of one video's values, in the shape that `load_truth` and `score` take."""
        return (values.T if self.rules.unit == "frame" else values[:, 0]).copy()

    @abstractmethod
    def shown(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        """Marks where each class is shown, as classes x rows."""

    @abstractmethod
    def overview(self, values: NDArray[Any]) -> Overview:
        """Sums up predictions without any labels."""

    def packed(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        """Gives the bytes of predictions, as they are stored and digested."""
        return np.ascontiguousarray(values).reshape(-1).view(np.uint8)

    def unpacked(self, data: NDArray[np.uint8], rows: int) -> NDArray[Any]:
        """Reverses `packed`. Bytes of the wrong length are a ValueError."""
        return data.view(self.prediction_type).reshape(len(self.rules.scored_columns), rows)


def whole_up_to(values: NDArray[Any], highest: int) -> NDArray[np.bool_]:
    is_valid = (values >= 0) & (values <= highest)
    if values.dtype.kind == "f":
        is_valid &= values == np.floor(values)
    return is_valid


def are_integers_up_to(values: NDArray[Any], highest: int) -> bool:
    if values.dtype.kind not in "biu" or not values.dtype.isnative:
        return False
    # Viewed as unsigned, a negative number is larger than any other.
    largest = int(values.view(f"u{values.itemsize}").max())
    return largest <= min(highest, 127)


def unpacked_bits(data: NDArray[np.uint8], count: int, rows: int) -> NDArray[np.bool_]:
    if len(data) != (count * rows + 7) // 8:
        raise ValueError("The number of bits is wrong.")
    return np.unpackbits(data, count=count * rows).view(np.bool_).reshape(count, rows)


def sentences(names_by_sentence: Mapping[str, Sequence[str]]) -> list[str]:
    """Makes warnings from templates, each with a {} for its names. One without names is skipped."""
    return [text.format(", ".join(names)) for text, names in names_by_sentence.items() if names]
