"""Data sets and predictions, from the cases."""

import io
import json
import shutil
import zipfile

import scorer
from tests.support import CASES

PDF = b"%PDF-1.4\nsigned\n%%EOF\n"


def expected(track):
    return json.loads((CASES / track / "expected.json").read_text())


def case(track, name="clean.zip", folder="same"):
    return (CASES / track / folder / name).read_bytes()


def write_dataset(folder, toml=None):
    """The cases' truth as test labels, with two training videos and emotion video files."""
    for track in ("au", "emotion"):
        shutil.unpack_archive(CASES / track / "truth.zip", folder / track / "test")
        shutil.copy(CASES / track / "subjects.csv", folder / track)
    for video, word in (("train_001", "joy"), ("train_002", "fear")):
        for track, label in (("au", ",".join("10" * 25) + "\n"), ("emotion", word)):
            (folder / track / "train" / video).mkdir(parents=True)
            (folder / track / "train" / video / f"{video}-{track}.dat").write_text(label)
    # Only AU videos are decoded on import, so these need not be real.
    for place in (folder / "emotion").glob("*/*/"):
        (place / f"{place.name}.avi").write_bytes(f"RIFF{place.name}".encode() * 40)
    if toml:
        (folder / "challenge.toml").write_text(toml)
    return folder


def true_emotions():
    truth = scorer.load_truth("emotion", CASES / "emotion" / "truth.zip")
    return {video: truth.labels(video) for video in truth.manifest.videos}


def zipped(labels, **options):
    file = io.BytesIO()
    scorer.write_submission(file, labels, **options)
    return file.getvalue()


def emotions(wrong):
    """Predictions with the first `wrong` videos wrong: the more, the lower the score."""
    labels = true_emotions()
    for video in list(labels)[:wrong]:
        labels[video] = "joy" if labels[video] != "joy" else "fear"
    return zipped(labels)


def zip_of(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def files_in(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zip_folder(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return zip_of({path.relative_to(folder).as_posix(): path.read_bytes() for path in paths})
