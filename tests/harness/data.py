"""Data sets and predictions, from the cases."""

import io
import json
import shutil
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import scorer
from app.demo.data import guesses, write_track
from tests.support import CASES

PDF = b"%PDF-1.4\nsigned\n%%EOF\n"


def expected(track):
    return json.loads((CASES / track / "expected.json").read_text())


def case(track, name="clean.zip", folder="same"):
    return (CASES / track / folder / name).read_bytes()


@cache
def video(frames=1, shade=0):
    """A tiny AVI file of one shade of grey."""
    import av

    file = io.BytesIO()
    with av.open(file, "w", "avi") as container:
        stream = container.add_stream("mpeg4", rate=25, width=16, height=16)
        for _ in range(frames):
            image = av.VideoFrame.from_ndarray(np.full((16, 16), shade, np.uint8), "gray")
            container.mux(stream.encode(image))
        container.mux(stream.encode())
    return file.getvalue()


@dataclass
class MadeUpTrack:
    rules: scorer.Rules
    labels: dict
    folder: Path

    @property
    def truth(self):
        return scorer.load_truth(self.rules, self.folder / "test", self.folder / "subjects.csv")

    def guesses(self, skill, seed=0):
        """Arrays or words by video, of which about `skill` are right. 1 is perfect."""
        return guesses(self.labels, skill, np.random.default_rng(seed), self.rules)

    def predictions(self, skill, seed=0):
        """The same, as a zip to submit."""
        return zipped(self.guesses(skill, seed), protocol=self.rules)


def write_tracks(folder, tracks, toml="", seed=0, videos=12):
    """A small data set of labels only, with train, val and test, to load as `fera2011`.

    `tracks` maps each short name to a preset's name, or to the keys of its [tracks.NAME].
    """
    made_up, rng = {}, np.random.default_rng(seed)
    for slug, given in tracks.items():
        keys = {"preset": given} if isinstance(given, str) else given
        rules = scorer.rules_from_dict(keys)
        labels = write_track(folder / slug, rules, {"train": 7, "val": 2, "test": videos}, rng)
        made_up[slug] = MadeUpTrack(rules, labels, folder / slug)
        toml += f"\n[tracks.{slug}]\n"
        toml += "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    (folder / "challenge.toml").write_text(toml)
    return made_up


def write_dataset(folder, toml=None):
    """The cases' truth as test labels, with two training videos and emotion video files."""
    for track in ("au", "emotion"):
        shutil.unpack_archive(CASES / track / "truth.zip", folder / track / "test")
        shutil.copy(CASES / track / "subjects.csv", folder / track)
    for clip, word in (("train_001", "joy"), ("train_002", "fear")):
        for track, label in (("au", ",".join("10" * 25) + "\n"), ("emotion", word)):
            (folder / track / "train" / clip).mkdir(parents=True)
            (folder / track / "train" / clip / f"{clip}-{track}.dat").write_text(label)
    # An import decodes equal files once, so a few distinct ones keep it quick.
    for place in (folder / "emotion").glob("*/*/"):
        split, number = place.name.split("_")
        shade = 40 * (int(number) % 2) + (100 if split == "train" else 0)
        (place / f"{place.name}.avi").write_bytes(video(shade=shade))
    if toml:
        (folder / "challenge.toml").write_text(toml)
    return folder


@cache
def _emotion_truth():
    return scorer.load_truth("emotion", CASES / "emotion" / "truth.zip")


def true_emotions():
    truth = _emotion_truth()
    return {clip: truth.labels(clip) for clip in truth.manifest.videos}


def zipped(labels, **options):
    file = io.BytesIO()
    scorer.write_submission(file, labels, **options)
    return file.getvalue()


@cache
def emotions(wrong):
    """Predictions with the first `wrong` videos wrong: the more, the lower the score."""
    labels = true_emotions()
    for clip in list(labels)[:wrong]:
        labels[clip] = "joy" if labels[clip] != "joy" else "fear"
    return zipped(labels)


def zip_of(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def enlarged(predictions):
    """The same zip with a stray file, which makes it too large to be kept in the database."""
    return zip_of(files_in(predictions) | {"notes.pdf": bytes(2**20)})


def files_in(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zip_folder(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return zip_of({path.relative_to(folder).as_posix(): path.read_bytes() for path in paths})
