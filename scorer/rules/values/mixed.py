"""The values of a track with subtasks. Each subtask's columns follow that subtask's own rules."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.formatting import format_score
from scorer.rules.keys import Keys
from scorer.rules.values.base import Overview, Values


class Mixed(Values):
    """Holds all columns as floats: a class as its number from 0, and a confidence as it is."""

    prediction_type = np.float64
    census_heading = "Videos annotated for it"

    def __init__(self, rules: Keys, kinds: Sequence[Values], confidences: Sequence[bool]) -> None:
        """Takes each subtask's kind, and whether its predictions are confidences."""
        super().__init__(rules)
        self._kinds, self._confidences = kinds, confidences

    @property
    def truth_type(self) -> type[np.generic]:
        return np.float64

    @property
    def class_heading(self) -> str:
        return "Subtask"

    def _split(self, values: NDArray[Any]) -> Iterator[tuple[Values, NDArray[Any], bool]]:
        columns = [values[span] for span in self.rules.subtask_spans]
        return zip(self._kinds, columns, self._confidences, strict=True)

    def _is_valid(self, values: NDArray[Any], is_truth: bool) -> NDArray[np.bool_]:
        return np.concatenate(
            [
                np.isfinite(own) if is_confidence and not is_truth else ~kind.invalid(own, is_truth)
                for kind, own, is_confidence in self._split(values)
            ]
        )

    def _expected(self, is_truth: bool) -> str:
        return "an answer for each subtask"

    def of_one_video(self, values: NDArray[Any]) -> Any:
        subtasks = [
            kind.of_one_video(own if kind.rules.targets else own.astype(np.int64))
            for kind, own, _ in self._split(values)
        ]
        if self.rules.unit == "frame":
            return np.column_stack(subtasks)
        return [cell for subtask in subtasks for cell in np.atleast_1d(subtask).tolist()]

    def shown(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        return np.ones((len(self._kinds), values.shape[1]), np.bool_)

    def overview(self, values: NDArray[Any]) -> Overview:
        names: list[str] = []
        found = Overview("Predicted", [], [], [], [], names)
        for subtask, (kind, own, is_confidence) in zip(
            self.rules.classes, self._split(values), strict=True
        ):
            if is_confidence:
                means = own.mean(axis=1)
                texts = [f"{format_score(mean)} on average" for mean in means]
                one = Overview("", means.tolist(), texts, means.clip(0, 1).tolist(), [])
            else:
                one = kind.overview(own.astype(kind.prediction_type))
            names += [
                name if name == subtask else f"{subtask}: {name}" for name in kind.rules.classes
            ]
            found.numbers.extend(one.numbers)
            found.texts.extend(one.texts)
            found.bars.extend(one.bars)
            found.warnings.extend(one.warnings)
        return found

    def packed(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        return np.concatenate(
            [
                Values.packed(self, own + 0.0)  # -0.0 becomes 0.0
                if is_confidence
                else kind.packed(own.astype(kind.prediction_type))
                for kind, own, is_confidence in self._split(values)
            ]
        )

    def unpacked(self, data: NDArray[np.uint8], rows: int) -> NDArray[Any]:
        values, start = np.zeros((self.rules.width, rows)), 0
        for kind, own, is_confidence in self._split(values):
            size = (
                own.nbytes if is_confidence else kind.packed(own.astype(kind.prediction_type)).size
            )
            stored, start = data[start : start + size].copy(), start + size
            if is_confidence:
                own[:] = stored.view(np.float64).reshape(own.shape)
            else:
                own[:] = kind.unpacked(stored, rows)
        if start != len(data):
            raise ValueError("The number of bytes is wrong.")
        return values
