"""The LBP baseline's two hot paths against the plain way, and every command at two sizes."""

import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from baseline.channels import PAPER_AUS
from baseline.learning.rbf_svms import COSTS, GAMMAS, MOST_TUNING_ROWS
from baseline.learning.selection import pooled_f1, rbf_validation_margins, rows_by_fold
from baseline.methods.lbp.extractor import LbpExtractor
from baseline.settings import Extraction
from baseline.synth.acting import perform
from baseline.synth.dataset import Size, film, synthesise
from baseline.synth.people import Person
from baseline.video import Clip
from baseline.workers import one_thread
from benchmarks import reference_features
from benchmarks.harness import Row, duration, race, seconds_of
from benchmarks.paper_size import FERA, cpu_seconds

REAL_VIDEOS = Path(__file__).parents[2] / "shared" / "faces" / "videos"
PIXELS = (720, 576)
SMALL_PIXELS = (240, 192)
TOOL_FRAMES = 1000
COMMANDS = {  # In this order, so that each finds the cache and the models of those before it.
    "`run`, 25 / 250 videos, empty cache": "run data --out lbp --cache cache --jobs 1",
    "`run --method cert` after it": "run data --out cert --cache cache --method cert --jobs 1",
    "`run --channels`, 15 / 150 files": "run data --out tools --channels files --jobs 1",
    "`subjects`, 25 / 250 videos": "subjects data --out subjects --jobs 1",
    "`features`, 100 / 1,000 frames": "features long.avi --out features --jobs 1",
    "`apply`, the same": "apply lbp/lbp-model.npz long.avi --out applied --jobs 1",
    "`edva`, 1,000 / 10,000 rows of 700 columns": "edva long/test_001.csv",
    "`convert`, the same": "convert long --out converted.zip",
}


def measure() -> Iterator[Row]:
    with one_thread(), TemporaryDirectory() as scratch:
        yield _features(Path(scratch))
        yield _selection("one AU", rows=500, components=100, repeats=5)
        yield _selection("one emotion", rows=MOST_TUNING_ROWS, components=100, repeats=1)
        yield from _commands(Path(scratch))


def _commands(scratch: Path) -> Iterator[Row]:
    """CPU time of whole commands, start-up included. The first compiles kernels for the rest."""
    folders, drawing = [scratch / "small", scratch / "large"], []
    for folder, times in zip(folders, (1, 10), strict=True):
        drawing.append(seconds_of(partial(_data_set, folder / "data", times)))
        _single_files(folder, times)
    yield Row("`synth`'s drawing, 25 / 250 videos", " / ".join(map(duration, drawing)))
    kernels = scratch / "numba"
    first = _time_of("run data --out first --jobs 1", folders[0], kernels)
    yield Row("The first `run`, which compiles kernels, 25 videos: CPU time", duration(first))
    for what, command in COMMANDS.items():
        small, large = (_time_of(command, folder, kernels) for folder in folders)
        yield Row(f"{what}: CPU time", f"{duration(small)} / {duration(large)}")


def _time_of(command: str, folder: Path, kernels: Path) -> float:
    before, environment = cpu_seconds(), os.environ | {"NUMBA_CACHE_DIR": str(kernels)}
    subprocess.run(
        [*FERA, *command.split()], cwd=folder, env=environment, check=True, capture_output=True
    )
    return cpu_seconds() - before


def _data_set(folder: Path, times: int) -> None:
    videos = {
        "au": (6 * times, 2 * times, 2 * times),
        "emotion": (10 * times, 2 * times, 3 * times),
    }
    synthesise(folder, Size(SMALL_PIXELS, (7, 9), (5, 1, 1), videos))


def _single_files(folder: Path, times: int) -> None:
    _drawn_video(folder / "long.avi", 0, 100 * times, SMALL_PIXELS)
    _openface_file(folder / "long" / "test_001.csv", TOOL_FRAMES * times, 0)
    for seed, video in enumerate(sorted(folder.glob("data/emotion/*/*"))):
        _openface_file(folder / "files" / f"{video.name}.csv", 75, seed)


def _openface_file(path: Path, frames: int, seed: int) -> None:
    names = [f"eye_lmk_{axis}_{n}" for axis in "xyXYZ" for n in range(56)]
    names += [f"{axis}_{n}" for axis in "xyXYZ" for n in range(68)]
    names += [f"p_{n}" for n in range(42)] + [f"pose_R{axis}" for axis in "xyz"]
    names += [f"AU{au:02d}_{kind}" for kind in "rc" for au in PAPER_AUS[:17]]
    rows = np.random.default_rng(seed).random((25, len(names))).round(2).tolist()
    texts = [", ".join(map(str, row)) for row in rows]
    lines = [f"{frame + 1}, {texts[frame % len(texts)]}" for frame in range(frames)]
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([", ".join(["frame", *names]), *lines]))


def _features(scratch: Path) -> Row:
    real = sorted(REAL_VIDEOS.glob("*.avi"))
    videos = real or [_drawn_video(scratch / f"{seed}.avi", seed) for seed in range(3)]

    def ours() -> int:
        extract = LbpExtractor(Extraction()).extract
        return sum(len(extract(Clip(video))["features"]) for video in videos)

    what = f"Video to features, {ours()} {'real' if real else 'synthetic'} frames at 720x576"
    return race(what, ours, lambda: list(map(reference_features.extract, videos)), 10, repeats=3)


def _drawn_video(path: Path, seed: int, frames: int = 80, pixels: tuple[int, int] = PIXELS) -> Path:
    rng = np.random.default_rng(seed)
    film(path, Person.invent(rng), perform(rng, frames, pixels, "joy")[0], pixels)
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
    points, folds = points.astype(np.float32), rows_by_fold(subjects.astype(str).tolist(), 5)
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
    row = race(what, ours, lambda: plain.fit(points, labels), 3, repeats)
    by_fold = [pooled_f1(column, [fold], [m])[0] for fold, m in zip(folds, margins, strict=True)]
    theirs = plain.cv_results_["mean_test_score"]
    np.testing.assert_allclose(np.mean(by_fold, axis=0).T.ravel(), theirs, atol=0.01)
    return row
