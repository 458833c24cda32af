"""Cross-validation by subject, scored exactly as the test set will be."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, NamedTuple

import numpy as np

from scorer.data.predictions import Predictions
from scorer.data.subjects import subject_key
from scorer.data.truth import Truth
from scorer.inputs import read_predictions, warn_of_suspicions
from scorer.memory import Threshold
from scorer.names import as_ids
from scorer.presentation.analysis.subject_groups import SubjectsOf, videos_by_subject
from scorer.presentation.result import Result
from scorer.presentation.tables.table import Row, Table, Tabular
from scorer.problems import listed


class Fold(NamedTuple):
    train: list[str]
    held_out: list[str]


def subject_folds(
    truth: Truth, folds: int | Iterable[Iterable[Any]] | None = 3, subjects: SubjectsOf = None
) -> list[Fold]:
    """Splits the videos into (training, held-out) pairs that never share a subject.

    `folds` is a number of folds of about equal size, None to hold out each subject in turn, or
    each fold's held-out subjects, as BP4D and DISFA papers list them. `subjects` is needed unless
    the truth was loaded with them: a table, a dictionary by video, or a function of a video's id.

    >>> from scorer import make_truth
    >>> truth = make_truth("emotion", {"ann_1": "joy", "ann_2": "fear", "bob_1": "joy"})
    >>> subject_folds(truth, 2, subjects=lambda video: video[:3])[0]
    Fold(train=['bob_1'], held_out=['ann_1', 'ann_2'])
    """
    groups = videos_by_subject(truth, subjects)
    if folds is None or isinstance(folds, int | np.integer):
        chosen = _balanced(truth, groups, len(groups) if folds is None else int(folds))
    else:
        chosen = _as_listed(groups, folds)
    videos = truth.manifest.videos
    held_out = [{video for subject in fold for video in groups[subject]} for fold in chosen]
    return [
        Fold([v for v in videos if v not in held], [v for v in videos if v in held])
        for held in held_out
    ]


def _balanced(truth: Truth, groups: Mapping[str, list[str]], count: int) -> list[list[str]]:
    """Gives each subject, from the largest down, to the fold with the fewest rows so far."""
    if not 2 <= count <= len(groups):
        raise ValueError(
            f"There must be at least 2 folds, and no more than the {len(groups)} subjects."
        )
    frames = truth.manifest.frame_counts
    sizes = {name: sum(frames.get(video, 1) for video in videos) for name, videos in groups.items()}
    folds: list[list[str]] = [[] for _ in range(count)]
    rows = [0] * count
    for subject in sorted(sizes, key=sizes.__getitem__, reverse=True):
        smallest = rows.index(min(rows))
        folds[smallest].append(subject)
        rows[smallest] += sizes[subject]
    return folds


def _as_listed(groups: Mapping[str, list[str]], folds: Iterable[Iterable[Any]]) -> list[list[str]]:
    unused = {subject_key(subject): subject for subject in groups}
    chosen: list[list[str]] = []
    for fold in folds:
        if isinstance(fold, str) or not isinstance(fold, Iterable) or not (names := list(fold)):
            raise ValueError("Give each fold as a list of its held-out subjects.")
        chosen.append([])
        for name in names:
            key = subject_key(str(name))
            if key not in unused:
                raise ValueError(
                    f"The subject {name} is listed twice, or has no video."
                    f" The subjects are {listed(list(groups), 60)}."
                )
            chosen[-1].append(unused.pop(key))
    return chosen


@dataclass(frozen=True, repr=False)
class CrossValidation(Tabular):
    """`pooled` scores all held-out videos at once, as the test set is scored.

    Many papers report `mean_over_folds` instead. The two differ, so say which one you give.
    """

    pooled: Result
    folds: list[Result]

    @property
    def fold_scores(self) -> list[float]:
        """The score of each fold that has one."""
        scores = (fold.video_sums.score() for fold in self.folds)
        return [score for score in scores if score is not None]

    @property
    def mean_over_folds(self) -> float | None:
        return fmean(self.fold_scores) if self.fold_scores else None

    @property
    def std_over_folds(self) -> float | None:
        """The sample standard deviation of the folds' scores."""
        return stdev(self.fold_scores) if len(self.fold_scores) > 1 else None

    def table(self) -> Table:
        def row(name: str, result: Result) -> Row:
            return [name, len(result.truth.manifest.videos), result.video_sums.score()]

        rows = [row(f"Fold {number}", fold) for number, fold in enumerate(self.folds, 1)]
        footer = [
            ["Mean over folds", "", self.mean_over_folds],
            ["Standard deviation", "", self.std_over_folds],
            row("Pooled", self.pooled),
        ]
        headings = ["Held out", "Videos", self.pooled.metric.title]
        return Table("Cross-validation", headings, rows, footer=footer)


def cross_validate(
    truth: Truth,
    folds: int | Iterable[tuple[Sequence[str], Sequence[str]]],
    predictions: Callable[[list[str], list[str]], Any] | Any,
    *,
    threshold: Threshold | None = None,
) -> CrossValidation:
    """Scores each fold's held-out videos, and all of them pooled.

    `folds` are pairs of training and held-out videos, or a number to pass to `subject_folds`.
    `predictions` is anything that `score` takes, with each video predicted by the model that did
    not see it. Or it is a function that gets a fold's training and held-out videos, trains, and
    returns the predictions for the latter.

    >>> from scorer import make_truth
    >>> truth = make_truth("emotion", {"a": "joy", "b": "joy", "c": "joy", "d": "fear"})
    >>> folds = [(["c", "d"], ["a", "b"]), (["a", "b"], ["c", "d"])]
    >>> found = cross_validate(truth, folds, lambda train, held_out: dict.fromkeys(held_out, "joy"))
    >>> found.pooled.score, found.mean_over_folds
    (0.5, 0.75)
    """
    pairs = subject_folds(truth, folds) if isinstance(folds, int) else folds
    splits = [Fold(as_ids(train), as_ids(held_out)) for train, held_out in pairs]
    held_out = [video for split in splits for video in split.held_out]
    if len(set(held_out)) != len(held_out):
        raise ValueError("A video is held out in two folds, so the folds cannot be pooled.")
    if leaked := [video for split in splits for video in set(split.train) & set(split.held_out)]:
        raise ValueError(f"A fold trains on videos that it holds out: {listed(sorted(leaked))}.")
    whole = truth.subset(held_out)
    truths = [whole.subset(split.held_out) for split in splits]
    if callable(predictions):
        parts = [
            read_predictions(fold.manifest, predictions(*split), threshold=threshold)
            for fold, split in zip(truths, splits, strict=True)
        ]
    else:
        parts = [read_predictions(whole.manifest, predictions, threshold=threshold)]
    for part in parts:
        warn_of_suspicions(part)
    pooled = Predictions.gathered(whole.manifest, parts)
    results = [Result(fold, Predictions.gathered(fold.manifest, [pooled])) for fold in truths]
    return CrossValidation(Result(whole, pooled), results)
