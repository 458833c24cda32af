"""A text or any JSON value for each video. Only a package's own metric can score these."""

import json
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.rules.values.base import Overview
from scorer.rules.values.objects import Objects

LONGEST_ANSWER = 10_000  # characters


class Answers(Objects):
    """A cell is the text itself, or a value's JSON with its keys in order."""

    census_heading = "Videos annotated for it"

    @property
    def class_heading(self) -> str:
        return "Target"

    def cell_for(self, answer: Any) -> str:
        """Turns an answer into a cell, or raises a ValueError that says what is wrong with it."""
        if isinstance(answer, np.generic):
            answer = answer.item()
        if answer is None or (isinstance(answer, float) and not np.isfinite(answer)):
            raise ValueError("it is missing")
        if self.rules.values == "json":
            try:
                cell = json.dumps(answer, sort_keys=True, allow_nan=False, default=_as_plain)
            except (TypeError, ValueError, RecursionError):
                raise ValueError("JSON cannot hold it") from None
        elif isinstance(answer, str | int | float):
            cell = str(answer)
        else:
            raise ValueError(f"it is a {type(answer).__name__}")
        if len(cell) > LONGEST_ANSWER:
            raise ValueError(f"it is over the limit of {LONGEST_ANSWER:,} characters")
        return cell

    def answer_of(self, cell: Any) -> Any:
        return json.loads(cell) if self.rules.values == "json" else cell

    def of_one_video(self, values: NDArray[Any]) -> Any:
        return self.answer_of(values.item())

    def is_evidently_valid(self, values: NDArray[Any]) -> bool:
        return True  # `cell_for` has made them

    def _is_valid(self, values: NDArray[Any], is_truth: bool) -> NDArray[np.bool_]:
        return np.ones(values.shape, np.bool_)

    def _expected(self, is_truth: bool) -> str:
        return "a JSON value" if self.rules.values == "json" else "a text"

    def shown(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        return np.ones(values.shape, np.bool_)

    def overview(self, values: NDArray[Any]) -> Overview:
        counts, videos = Counter(values[0].tolist()), values.shape[1]
        warnings = []
        if len(counts) == 1 < videos:
            warnings.append("Every video has the same answer.")
        if blank := sum(count for cell, count in counts.items() if not cell.strip(' "\n')):
            warnings.append(f"Empty answers: {blank:,} of {videos:,}.")
        different = len(counts)
        return Overview(
            "Different answers", [different], [f"{different:,}"], [different / videos], warnings
        )


def _as_plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError
    return value.tolist()
