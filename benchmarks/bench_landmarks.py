"""The landmarks method's extractor against MediaPipe's own runtime, in CPU time with decoding.

MEDIAPIPE_PYTHON names the Python of an environment with mediapipe==0.10.21, which needs numpy 1
and, unlike later versions, sends no usage metrics. Without it, only our side is measured.
"""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from baseline.methods.landmarks.extractor import LandmarkExtractor
from baseline.methods.landmarks.networks import networks
from baseline.video import Clip
from baseline.workers import one_thread
from benchmarks.harness import Row, duration

SHARED = Path(__file__).parents[2] / "shared"
MODEL = SHARED / "models" / "face_landmarker.task"
REFERENCE = Path(__file__).with_name("reference_landmarks.py")


def measure() -> Iterator[Row]:
    if not MODEL.exists():
        yield Row("Blendshapes of one frame", "not measured: ../shared is absent")
        return
    networks(MODEL)  # Neither side's time includes loading the model.
    yield _race("360x270", sorted(SHARED.glob("faces/acted/*.mp4"))[::13])
    yield _race("720x576", sorted(SHARED.glob("faces/videos/*.avi")))


def _race(size: str, videos: Sequence[Path]) -> Row:
    with one_thread():
        start = time.process_time()
        frames = sum(len(LandmarkExtractor(MODEL).extract(Clip(v))["found"]) for v in videos)
        ours = (time.process_time() - start) / frames
    what = f"Blendshapes of one frame at {size}, over {frames:,} real frames, against MediaPipe"
    if not (python := os.environ.get("MEDIAPIPE_PYTHON")):
        return Row(what, duration(ours))
    with TemporaryDirectory() as scratch:
        command = [python, REFERENCE, MODEL, Path(scratch) / "out.npz", *videos]
        seconds = float(subprocess.run(command, check=True, capture_output=True).stdout)
        with np.load(Path(scratch) / "out.npz") as arrays:
            theirs = seconds / sum(map(len, arrays.values()))
    return Row(what, duration(ours), duration(theirs), f"{theirs / ours:.1f}x", "2x")
