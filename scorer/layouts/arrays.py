"""Takes an array that holds just a video's values as it is, without the way through text."""

import numpy as np

from scorer.layouts.job import Job, Part, Rows


def array_rows(part: Part, job: Job) -> Rows | None:
    """Returns the rows of an array of frames x targets, and None for any other file."""
    if not (part.file.array and part.video) or job.wanted.rules.unit != "frame":
        return None
    table = part.file.array()
    targets = list(range(len(job.wanted.names))) if part.target is None else [part.target]
    if table.shape[1] != len(targets) or table.dtype.kind == "U":
        return None
    job.budget.spend_lines(len(table))
    values = table.T.astype(np.int8 if table.dtype == np.bool_ else np.float64)
    videos = np.full(len(table), job.videos.number(part.video), np.int32)
    return Rows(part.file.path, range(1, len(table) + 1), videos, None, targets, values, {})
