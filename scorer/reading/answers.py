"""Reads a column of texts or JSON values, with any check that their metric brings."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.own import MetricFailed
from scorer.problems import Fault, shortened
from scorer.reading.origins import Origin
from scorer.rules.values import Answers
from scorer.rules.values.objects import as_cells


def answer_cells(origin: Origin, answers: Iterable[Any]) -> NDArray[np.object_]:
    """Gives the cells, and reports to the origin each answer that cannot be used."""
    kind, check, cells = origin.schema.rules.kind, _own_check(origin), []
    assert isinstance(kind, Answers)
    remedy = (
        f"Give every video {kind.expected(origin.schema.is_truth)} as its {origin.schema.names[0]}."
    )
    for row, answer in enumerate(answers, 1):
        cell = ""
        try:
            cell = kind.cell_for(answer)
            if check:
                check(kind.answer_of(cell))
        except Exception as error:  # a check that trips over an answer has found it faulty
            fault = Fault("bad_answer", "An answer cannot be used", remedy)
            origin.report(fault, shortened(str(error).rstrip(".")), row)
        cells.append(cell)
    return as_cells(cells)


def _own_check(origin: Origin) -> Callable[[Any], object] | None:
    """Gives the metric's own check of answers, or None if it has none or is not installed here."""
    if not origin.schema.is_truth:
        with suppress(MetricFailed):
            return origin.schema.rules.own_metrics[0].installed.check
    return None
