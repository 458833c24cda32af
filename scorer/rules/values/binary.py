"""0 or 1 for each target, as for the occurrence of action units."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.rules.keys import HIGHEST_INTENSITY
from scorer.rules.values.base import (
    Overview,
    Values,
    are_integers_up_to,
    sentences,
    unpacked_bits,
    whole_up_to,
)


class Binary(Values):
    prediction_type = np.bool_
    takes_confidences = True

    @property
    def truth_type(self) -> type[np.generic]:
        is_plain = self.rules.missing is None and self.rules.active_from is None
        return np.bool_ if is_plain else np.int8

    @property
    def class_heading(self) -> str:
        return "Action unit" if self.rules.aus else "Target"

    def _is_valid(self, values: NDArray[Any], is_truth: bool) -> NDArray[np.bool_]:
        if is_truth and self.rules.active_from:
            return whole_up_to(values, HIGHEST_INTENSITY)
        # Only 0 and 1 are unchanged by a cast to bool.
        is_valid: NDArray[np.bool_] = values == values.astype(np.bool_)
        return is_valid

    def is_evidently_valid(self, values: NDArray[Any]) -> bool:
        return are_integers_up_to(values, 1)

    def _expected(self, is_truth: bool) -> str:
        if is_truth and self.rules.active_from:
            return f"an intensity from 0 to {HIGHEST_INTENSITY}"
        return "0 or 1"

    def from_labels(self, labels: NDArray[Any]) -> NDArray[np.bool_]:
        return labels if labels.dtype == np.bool_ else labels >= (self.rules.active_from or 1)

    def shown(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        return values

    def overview(self, values: NDArray[Any]) -> Overview:
        unit = self.rules.unit
        shares = [int(np.count_nonzero(row)) / len(row) for row in values]
        by_name = dict(zip(self.rules.classes, shares, strict=True))
        warnings = {
            f"Never active in any {unit}: {{}}.": [n for n, share in by_name.items() if share == 0],
            f"Active in every {unit}: {{}}.": [n for n, share in by_name.items() if share == 1],
        }
        texts = [f"{share:.1%}" for share in shares]
        return Overview(f"Active {unit}s", shares, texts, shares, sentences(warnings))

    def packed(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        return np.packbits(values)

    def unpacked(self, data: NDArray[np.uint8], rows: int) -> NDArray[np.bool_]:
        return unpacked_bits(data, len(self.rules.targets), rows)
