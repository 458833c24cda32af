"""The LBP baseline's two hot paths against the plain way, on one core."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from baseline.features import extract
from baseline.learning.machines import COSTS, GAMMAS, MOST_TUNING_ROWS
from baseline.learning.selection import pooled_f1, rbf_validation_margins, subject_folds
from baseline.settings import Extraction
from baseline.synth.acting import perform
from baseline.synth.dataset import film
from baseline.synth.people import Person
from baseline.workers import one_thread
from benchmarks import reference_features
from benchmarks.harness import Row, race

REAL_VIDEOS = Path(__file__).parents[2] / "shared" / "faces" / "videos"
PIXELS = (720, 576)


def measure() -> Iterator[Row]:
    with one_thread(), TemporaryDirectory() as scratch:
        yield _features(Path(scratch))
        yield _selection("one AU", rows=500, components=100, repeats=5)
        yield _selection("one emotion", rows=MOST_TUNING_ROWS, components=100, repeats=1)


def _features(scratch: Path) -> Row:
    real = sorted(REAL_VIDEOS.glob("*.avi"))
    videos = real or [_drawn_video(scratch / f"{seed}.avi", seed) for seed in range(3)]

    def ours() -> int:
        return sum(len(extract(video, Extraction())["features"]) for video in videos)

    what = f"Video to features, {ours()} {'real' if real else 'synthetic'} frames at 720x576"
    return race(what, ours, lambda: list(map(reference_features.extract, videos)), 10, repeats=3)


def _drawn_video(path: Path, seed: int) -> Path:
    rng = np.random.default_rng(seed)
    film(path, Person.invent(rng), perform(rng, 80, PIXELS, "joy"), PIXELS)
    return path


def _selection(name: str, rows: int, components: int, repeats: int) -> Row:
    """Made-up principal components of seven subjects, with classes that overlap."""
    rng = np.random.default_rng(0)
    subjects = rng.integers(7, size=rows)
    own = rng.normal(size=(rows, components))
    points = (own + 0.5 * rng.normal(size=(7, components))[subjects]) / np.arange(
        1, components + 1
    ) ** 0.5
    labels = own[:, :5].sum(axis=1) + rng.normal(size=rows) > 1.5
    points, folds = points.astype(np.float32), subject_folds(subjects.astype(str).tolist(), 5)
    gammas = np.divide(GAMMAS, 2 * points.var(axis=0).sum()).tolist()
    grid = {"gamma": gammas, "C": COSTS}
    plain = GridSearchCV(SVC(class_weight="balanced"), grid, scoring="f1", cv=folds, refit=False)

    column, margins = labels[:, None], []

    def ours() -> None:
        margins[:] = (
            rbf_validation_margins(points[a], column[a], points[b], gammas, COSTS) for a, b in folds
        )
        pooled_f1(column, folds, margins)

    what = f"Model selection for {name}, {rows:,} synthetic rows, 5 folds"
    row = race(what, ours, lambda: plain.fit(points, labels), 4, repeats)
    by_fold = [pooled_f1(column, [fold], [m])[0] for fold, m in zip(folds, margins, strict=True)]
    theirs = plain.cv_results_["mean_test_score"]
    np.testing.assert_allclose(np.mean(by_fold, axis=0).T.ravel(), theirs, atol=0.01)
    return row
