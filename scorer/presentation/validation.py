"""Cross-validation by subject, scored exactly as the test set will be."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, Literal, NamedTuple

import numpy as np

from scorer.data.predictions import Predictions
from scorer.data.subjects import subject_key
from scorer.data.truth import Truth
from scorer.names import as_ids
from scorer.presentation.result import Result
from scorer.presentation.subjects import SubjectsOf, videos_by_subject
from scorer.presentation.table import Row, Table, Tabular
from scorer.presentation.thresholds import USUAL_THRESHOLD, best_thresholds
from scorer.problems import listed
from scorer.reading.predictions import Threshold, read_predictions
from scorer.scoring.resampling import Resample
from scorer.statistics.folds import balanced_folds

INNER_FOLDS = 3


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
    held_out = [{video for subject in fold for video in groups[subject]} for fold in chosen]
    return [_holding_out(truth.manifest.videos, videos) for videos in held_out]


def _balanced(truth: Truth, groups: Mapping[str, list[str]], count: int) -> list[list[str]]:
    if not 2 <= count <= len(groups):
        raise ValueError(
            f"There must be at least 2 folds, and no more than the {len(groups)} subjects."
        )
    frames = truth.manifest.frame_counts
    sizes = {name: sum(frames.get(video, 1) for video in videos) for name, videos in groups.items()}
    return balanced_folds(sizes, count)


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
    """A cross-validation's results. `pooled` scores all held-out videos at once, like a test set.

    Many papers report `mean_over_folds` instead. The two differ, so say which one you give.
    If thresholds were tuned, `fold_thresholds` are those that each fold was scored with, and
    `thresholds` are tuned on all held-out videos, for the model that predicts the test set.
    """

    pooled: Result
    folds: list[Result]
    thresholds: dict[str, float] | None = None
    fold_thresholds: list[dict[str, float]] | None = None

    @property
    def score(self) -> float | None:
        """The pooled score."""
        return self.pooled.score

    @property
    def interval(self) -> tuple[float, float] | None:
        """The pooled score's 95% interval."""
        return self.pooled.interval

    @property
    def fold_scores(self) -> list[float]:
        """The score of each fold that has one."""
        return [fold.score for fold in self.folds if fold.score is not None]

    @property
    def mean_over_folds(self) -> float | None:
        return fmean(self.fold_scores) if self.fold_scores else None

    @property
    def std_over_folds(self) -> float | None:
        """The sample standard deviation of the folds' scores."""
        return stdev(self.fold_scores) if len(self.fold_scores) > 1 else None

    def table(self) -> Table:
        def row(name: str, result: Result) -> Row:
            return [name, len(result.truth.manifest.videos), result.score]

        rows = [row(f"Fold {number}", fold) for number, fold in enumerate(self.folds, 1)]
        footer: list[Row] = [
            ["Mean over folds", "", self.mean_over_folds],
            ["Standard deviation", "", self.std_over_folds],
            row("Pooled", self.pooled),
            ["95% interval", "", self.interval],
        ]
        headings = ["Held out", "Videos", self.pooled.metric.title]
        note = self.pooled.resampling()["note"]
        if self.thresholds:
            note = f"Each fold's thresholds were tuned without its labels. {note}"
        return Table("Cross-validation", headings, rows, footer=footer, note=note)


def cross_validate(
    truth: Truth,
    folds: int | Iterable[tuple[Sequence[str], Sequence[str]]],
    predictions: Callable[[list[str], list[str]], Any] | Any,
    *,
    threshold: Threshold | Literal["tune"] | None = None,
    resample: Resample | None = None,
    accept_suspicions: bool = False,
) -> CrossValidation:
    """Scores each fold's held-out videos, and all of them pooled.

    `folds` are pairs of training and held-out videos, or a number to pass to `subject_folds`.
    `predictions` is anything that `score` takes, with each video predicted by the model that did
    not see it. Or it is a function that gets a fold's training and held-out videos, trains, and
    returns the predictions for the latter.

    With `threshold="tune"`, each fold's thresholds are tuned on its training videos alone. A
    function is called up to three more times a fold for that, as nested cross-validation. Finished
    predictions are tuned on those of the other folds.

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
    is_tuned = isinstance(threshold, str) and threshold == "tune"
    # Only a single threshold of 0.5 implies probabilities. Tuning accepts logits too.
    cut: Any = [USUAL_THRESHOLD] if is_tuned else threshold
    if callable(predictions):
        pooled = _predicted(truth, splits, predictions, cut, accept_suspicions)
    else:
        read = read_predictions(whole.manifest, predictions, threshold=cut)
        if not accept_suspicions:
            read.refuse_suspicions()
        pooled = Predictions.gathered(whole.manifest, [read])
    predicted = [Predictions.gathered(fold.manifest, [pooled]) for fold in truths]
    thresholds = by_fold = None
    if is_tuned:
        thresholds = best_thresholds(whole, pooled)
        source = predictions if callable(predictions) else pooled
        by_fold = [_tuned_without(truth, split, splits, source) for split in splits]
        predicted = [
            read_predictions(one.manifest, one, threshold=own)
            for one, own in zip(predicted, by_fold, strict=True)
        ]
        pooled = Predictions.gathered(whole.manifest, predicted)
    results = [Result(fold, one, resample) for fold, one in zip(truths, predicted, strict=True)]
    return CrossValidation(Result(whole, pooled, resample), results, thresholds, by_fold)


def _predicted(
    truth: Truth,
    splits: Sequence[Fold],
    fit_and_predict: Callable[..., Any],
    threshold: Any,
    accept_suspicions: bool,
) -> Predictions:
    """Trains once for each fold, and gathers the predictions for all held-out videos."""
    predicted = []
    for split in splits:
        manifest = truth.subset(split.held_out).manifest
        predicted.append(read_predictions(manifest, fit_and_predict(*split), threshold=threshold))
        if not accept_suspicions:
            predicted[-1].refuse_suspicions()
    held_out = [video for split in splits for video in split.held_out]
    return Predictions.gathered(truth.subset(held_out).manifest, predicted)


def _tuned_without(
    truth: Truth, outer: Fold, splits: Sequence[Fold], source: Predictions | Callable[..., Any]
) -> dict[str, float]:
    """Tunes thresholds on predictions for one fold's training videos."""
    training = set(outer.train)
    others = [[video for video in split.held_out if video in training] for split in splits]
    others = [videos for videos in others if videos]
    if isinstance(source, Predictions):
        if not others:
            raise ValueError("Tuning finished predictions needs at least two folds.")
        inside = truth.subset(video for videos in others for video in videos)
        return best_thresholds(inside, Predictions.gathered(inside.manifest, [source]))
    if len(others) < 2:  # the folds do not say how to split these videos, so split them by subject
        inner = subject_folds(truth.subset(outer.train), 2)
    else:
        groups = [set().union(*others[at::INNER_FOLDS]) for at in range(INNER_FOLDS)]
        inner = [_holding_out(outer.train, group) for group in groups if group]
    predicted = _predicted(truth, inner, source, USUAL_THRESHOLD, accept_suspicions=True)
    return best_thresholds(truth.subset(predicted.manifest.videos), predicted)


def _holding_out(videos: Sequence[str], held_out: set[str]) -> Fold:
    return Fold([v for v in videos if v not in held_out], [v for v in videos if v in held_out])
