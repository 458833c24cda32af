"""One of several classes, held as its number from 0."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.rules.keys import Keys
from scorer.rules.values.base import (
    Overview,
    Values,
    are_integers_up_to,
    sentences,
    unpacked_bits,
    whole_up_to,
)


class Category(Values):
    prediction_type = np.uint8

    def __init__(self, rules: Keys, is_stored_as_bits: bool) -> None:
        super().__init__(rules)
        self._is_stored_as_bits = is_stored_as_bits  # one for each class, as FERA's emotions are

    @property
    def truth_type(self) -> type[np.generic]:
        return np.uint8 if self.rules.missing is None else np.int16

    @property
    def class_heading(self) -> str:
        return "Emotion" if self.rules.track == "emotion" else "Class"

    def _is_valid(self, values: NDArray[Any], is_truth: bool) -> NDArray[np.bool_]:
        return whole_up_to(values, len(self.rules.classes) - 1)

    def is_evidently_valid(self, values: NDArray[Any]) -> bool:
        return are_integers_up_to(values, len(self.rules.classes) - 1)

    def _expected(self, is_truth: bool) -> str:
        words, numbers = f"one of {', '.join(self.rules.classes)}", self.rules.class_numbers
        if self.rules.has_numerals:
            return words
        return f"{words}, or its number from {min(numbers)} to {max(numbers)}"

    def answer_of(self, cell: Any) -> Any:
        return self.rules.classes[cell]

    def of_one_video(self, values: NDArray[Any]) -> Any:
        if self.rules.unit == "frame" and self.rules.has_numerals:
            names = np.array([*self.rules.classes, str(self.rules.missing)])
            return names[np.where(values[0] == self.rules.missing, -1, values[0].astype(np.int64))]
        if self.rules.unit == "frame":
            is_class = values[0] != self.rules.missing
            return values[0].astype(np.int64) + self.rules.numbered_from * is_class
        number = values.item()
        return number if number == self.rules.missing else self.rules.classes[number]

    def shown(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        numbers = np.arange(len(self.rules.classes), dtype=np.uint8)
        shown: NDArray[np.bool_] = np.equal.outer(numbers, values[0])
        return shown

    def overview(self, values: NDArray[Any]) -> Overview:
        classes, unit = self.rules.classes, self.rules.unit
        counts = np.bincount(values[0], minlength=len(classes)).tolist()
        never = [name for name, count in zip(classes, counts, strict=True) if not count]
        return Overview(
            heading=f"{unit.capitalize()}s",
            numbers=counts,
            texts=[f"{count:,}" for count in counts],
            bars=[count / values.shape[1] for count in counts],
            warnings=sentences({f"You predict {{}} for no {unit}.": never}),
        )

    def packed(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        if self._is_stored_as_bits:
            return np.packbits(self.shown(values))
        return super().packed(values)

    def unpacked(self, data: NDArray[np.uint8], rows: int) -> NDArray[Any]:
        if not self._is_stored_as_bits:
            return super().unpacked(data, rows)
        numbers: NDArray[np.intp] = unpacked_bits(data, len(self.rules.classes), rows).argmax(0)
        return numbers[np.newaxis]
