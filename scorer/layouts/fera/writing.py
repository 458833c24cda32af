"""Writes FERA's own files in their clean form."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data.predictions import Predictions
from scorer.reading.csv_text import csv_columns
from scorer.rules.rules import Rules
from scorer.rules.tracks import au_rules, preset


def label_file(video: str, table: NDArray[Any], rules: Rules) -> tuple[str, bytes]:
    """Returns a name and bytes, for frames x all columns or for an emotion's number."""
    if not rules.columns:
        return f"{video}-emotion.dat", f"{rules.classes[table.item()]}\n".encode()
    text = np.full((len(table), 2 * rules.columns), ord(","), np.uint8)
    text[:, ::2] = table + ord("0")
    text[:, -1] = ord("\n")
    return f"{video}-au.dat", text.tobytes()


def confidence_text(scores: NDArray[np.float64], predictions: Predictions) -> bytes:
    """Returns the wide table for one video's confidences, which are scored AUs x frames."""
    rules = predictions.rules
    columns: list[NDArray[Any]] = [np.zeros(scores.shape[1], np.int8)] * rules.columns
    for at, column in zip(rules.scored_columns, scores, strict=True):
        columns[at] = column
    return csv_columns(columns, predictions.values.size)


def rules_for_width(width: int) -> Rules:
    """Returns FERA 2011's rules for its scored AUs, and for any other width a table that wide."""
    fera = preset("au")
    return fera if width == len(fera.aus) else au_rules((1,), columns=width)
