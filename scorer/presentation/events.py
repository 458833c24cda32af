"""Where a system that spots events goes wrong, for whoever holds the truth."""

import numpy as np

from scorer.formatting import format_score
from scorer.metrics.base import divided, or_none
from scorer.metrics.spotting import Counts, recognition_f1
from scorer.presentation.result_tables import capital
from scorer.presentation.table import Table
from scorer.scoring.scoring import Scoring


def class_table(result: Scoring) -> Table:
    totals = result.video_sums.totals
    counts, whole = Counts(*totals), Counts(*totals.sum(axis=1))
    columns = {"True": counts.true, "Spotted": counts.spotted}
    columns["Share spotted"] = divided(counts.spotted, counts.true)
    precision = or_none(float(divided(whole.spotted, whole.predicted)))
    note = (
        f"Of {whole.predicted:,} predicted events, {whole.predicted - whole.spotted:,} are false"
        f" alarms, so the precision of spotting is {format_score(precision)}."
    )
    if result.metric.needs_classes:
        columns["Precision"] = divided(counts.right, counts.named)
        columns["Recall"] = divided(counts.right, counts.spotted)
        note += (
            " Precision and recall are those of the classes among the matched events, and give a"
            f" recognition F1 of {format_score(float(recognition_f1(totals)))}."
        )
    cells = (map(or_none, column.tolist()) for column in columns.values())
    rows = list(zip(map(capital, result.rules.classes), *cells, strict=True))
    return Table("By class", ["Class", *columns], rows, note=note)


def worst_videos(result: Scoring, count: int) -> Table:
    """Ranks videos by their number of mistakes."""
    counts = Counts(*result.video_sums.sums.sum(axis=1))
    mistakes = {
        "Missed": counts.true - counts.spotted,
        "False alarms": counts.predicted - counts.spotted,
    }
    if result.metric.needs_classes:
        mistakes["Wrong class"] = counts.spotted - counts.right
    totals = np.sum(list(mistakes.values()), axis=0)
    worst = np.argsort(-totals, kind="stable")[: min(count, int(np.count_nonzero(totals)))]
    columns = {"True events": counts.true} | mistakes
    videos = [result.truth.manifest.videos[at] for at in worst]
    rows = list(zip(videos, *(column[worst].tolist() for column in columns.values()), strict=True))
    return Table("Worst videos", ["Video", *columns], rows)
