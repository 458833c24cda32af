"""The videos' subjects, however a user has them to hand."""

import io
from collections.abc import Mapping
from typing import Any

from scorer.data.subjects import Subjects, load_subjects
from scorer.memory.ids import as_id
from scorer.reading.sources import Upload


def as_subjects(given: Any) -> Subjects:
    """Reads a subjects table from a file or a data frame, or a dictionary or series by video."""
    if isinstance(given, Subjects):
        return given
    if hasattr(given, "columns"):
        text = given.write_csv() if hasattr(given, "write_csv") else _pandas_csv(given)
        return load_subjects(Upload("subjects.csv", io.BytesIO(text.encode())))
    if isinstance(given, Mapping) or hasattr(given, "reset_index"):
        return Subjects(unsplit={as_id(video): str(subject) for video, subject in given.items()})
    return load_subjects(given)


def _pandas_csv(frame: Any) -> str:
    text: str = frame.to_csv(index=any(frame.index.names))
    return text
