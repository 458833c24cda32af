"""Lays out labels as the columns of a pandas data frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.matching import EventTable
from scorer.rules.rules import Rules


def event_columns(rules: Rules, events: EventTable) -> Any:
    """Gives a data frame with a row for each event, indexed by its video's position."""
    import pandas as pd

    columns = {"onset": events.onsets, "offset": events.offsets}
    ends = pd.DataFrame(columns, index=events.videos, dtype="Int64")
    labels = pd.Categorical.from_codes(events.classes, rules.classes)
    return ends.assign(label=labels) if rules.classes[1:] else ends


def answer_columns(
    rules: Rules, values: NDArray[Any], scored: NDArray[np.bool_], class_column: str
) -> dict[str, Any]:
    """Gives a column for each target, or one of classes. Cells that are not scored are NaN."""
    import pandas as pd

    if not rules.targets:
        numbers = np.where(scored[0], values[0].astype(np.int16), -1)
        return {class_column: pd.Categorical.from_codes(numbers, rules.classes)}
    return dict(zip(rules.targets, np.where(scored, values, np.nan), strict=True))
