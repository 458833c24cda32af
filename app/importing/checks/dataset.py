"""Runs every check on a data set that has been read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import scorer
from app.core.progress import Progress
from app.core.site import Db
from app.importing.checks.copies import check_apart
from app.importing.checks.ids import check_test_ids
from app.importing.checks.mixed_splits import check_open_split
from app.importing.reading import Dataset
from scorer import Fault, Findings

_NOTHING_TO_SCORE = Fault(
    "all_zero", "No scored label is active or annotated anywhere", "Upload the real labels."
)


def check_dataset(db: Db, dataset: Dataset, progress: Progress) -> None:
    """Refuses the data set, with all that was found."""
    problems: list[scorer.Problem] = []
    for track in dataset.tracks:
        for name, split in track.training.items():
            with _noting(problems, f"{track.slug}/{name}") as findings:
                check_open_split(split, findings)
        with _noting(problems, f"{track.slug}/test") as findings:
            for split in track.test_sets.values():
                if not split.truth.positive.any():
                    findings.add(_NOTHING_TO_SCORE, None)
                check_test_ids(split, findings)
            check_apart(db, track, findings)
    if problems:
        raise scorer.Refused(problems)


@contextmanager
def _noting(problems: list[scorer.Problem], place: str) -> Iterator[Findings]:
    findings = Findings()
    yield findings
    problems += [replace(each, message=f"{place}: {each.message}") for each in findings.problems()]
