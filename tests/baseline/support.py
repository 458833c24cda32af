"""Small videos and data sets for the baselines' tests."""

import json

import av
import numpy as np
from typer.testing import CliRunner

from baseline.cache import CachedVideo, Features
from baseline.cli import commands
from baseline.data.dataset import find_tracks, load_track
from baseline.faces.tracking import follow
from baseline.settings import Extraction
from baseline.synth.acting import perform
from baseline.synth.drawing import draw
from baseline.synth.people import Person
from baseline.video import Clip

PIXELS = (360, 288)
BLANK = np.full(PIXELS[::-1], 60, np.uint8)


def fera(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


def cached(video, extractor, cache):
    return Features(CachedVideo.of(Clip(video), cache), extractor)


def load(root, name):
    """Return a track and its hidden labels."""
    return load_track(root / name, find_tracks(root, name)[root / name])


def tables(out, name="tables.json"):
    return json.loads((out / name).read_text())


def drawn(seed, frames=30):
    """The frames of one drawn person, and the true point between the eyes in each."""
    rng = np.random.default_rng(seed)
    person, (acted, _) = Person.invent(rng), perform(rng, frames, PIXELS, "joy")
    steps = zip(acted.expressions, acted.poses, strict=True)
    return [draw(person, *step, PIXELS) for step in steps], [pose.centre for pose in acted.poses]


def write_video(path, frames, codec="mpeg4", pixel_format="yuv420p", times=None):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25, {"qmax": "3"} if codec == "mpeg4" else {})
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape
        encoder.pix_fmt = pixel_format
        for time, picture in zip(times or range(len(frames)), frames, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "gray")
            frame.pts = time
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def eyes_of(frames, detect_every=Extraction.detect_every):
    """Frames x 2 complex points; NaN where there is no face."""
    sightings = follow(frames, detect_every)
    return np.array([[np.nan] * 2 if s.eyes is None else s.eyes for s in sightings], complex)


def eye_errors(eyes, truth):
    """The mean error of the two eyes in each frame, in true eye distances."""
    return abs(eyes - truth).mean(axis=1) / abs(truth[:, 1] - truth[:, 0])


def hide_test_labels(root):
    """Leave what a participant downloads."""
    for path in [*root.glob("*/test/*/*.dat"), *root.glob("*/test/*/*.csv")]:
        path.unlink()
    for path in root.glob("*/subjects.csv"):
        rows = path.read_text().splitlines(keepends=True)
        path.write_text("".join(row for row in rows if not row.endswith(",test\n")))
