"""Seeded, made-up labels and submissions of any size."""

import io
import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import scorer

PROTOCOL = scorer.preset("au")
SCORED = PROTOCOL.scored_columns
SPEECH = 49


def spells(rng, frames, columns, share):
    """Activity that starts and stops about every 25 frames, as facial actions do."""
    spell = np.cumsum(rng.random((frames, columns)) < 1 / 25, axis=0)
    return np.take_along_axis(rng.random((frames + 1, columns)) < share, spell, axis=0)


def make_labels(frames, videos=71, seed=0):
    """The truth, and predictions that miss whole spells of it."""
    rng = np.random.default_rng(seed)
    weights = rng.uniform(0.6, 1.4, videos)
    truth, guess = {}, {}
    for number, length in enumerate(np.rint(frames * weights / weights.sum()).astype(int), 1):
        actual, guessed = np.zeros((2, length, 50), bool)
        actual[:, [*SCORED, SPEECH]] = spells(rng, length, 13, 0.3)
        guessed[:, SCORED] = actual[:, SCORED] ^ spells(rng, length, 12, 0.15)
        truth[f"test_{number:03}"], guess[f"test_{number:03}"] = actual, guessed
    return truth, guess


def make_words(videos):
    emotions = scorer.preset("emotion").classes
    drawn = np.random.default_rng(0).choice(emotions, videos).tolist()
    return {f"test_{number:03}": word for number, word in enumerate(drawn, 1)}


def word_files(words):
    for video, word in words.items():
        yield f"{video}/{video}-emotion.dat", f"{word}\n".encode()


def flipped(labels, share=0.25):
    """Flips in all 50 columns, so that no two rows are alike."""
    rng = np.random.default_rng(1)
    return {video: table ^ (rng.random(table.shape) < share) for video, table in labels.items()}


def subjects_for(videos):
    return scorer.Subjects({"train_001": "0"}, {v: str(n % 2) for n, v in enumerate(videos)})


def label_files(labels, fmt="%d"):
    """What numpy.savetxt writes, without its time."""
    cells = np.array([f"{fmt % 0},", f"{fmt % 1},"], "S")
    for video, table in labels.items():
        text = cells[table.astype(int)].view(np.uint8)
        text[:, -1] = ord("\n")
        yield f"{video}/{video}-au.dat", text.tobytes()


def indexed_files(labels):
    """What pandas writes: a header, and an index column of growing width."""
    header = "," + ",".join(map(str, range(50))) + "\n"
    for name, text in label_files(labels):
        rows = (f"{index},{row}\n" for index, row in enumerate(text.decode().split()))
        yield name, (header + "".join(rows)).encode()


def faulty_files(labels):
    """An SVM's -1 where 0 belongs."""
    for name, text in label_files(labels):
        yield name, text.replace(b"0", b"-1")


def confidence_files(labels, fmt):
    rng = np.random.default_rng(2)
    for video, table in labels.items():
        values = np.zeros(table.shape)
        values[:, SCORED] = table[:, SCORED] + rng.normal(size=(len(table), len(SCORED)))
        text = io.BytesIO()
        np.savetxt(text, values, fmt, ",")
        yield f"{video}/{video}-au-scores.dat", text.getvalue()


def write_zip(path: Path, *groups: Iterable[tuple[str, bytes]]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for files in groups:
            for name, text in files:
                archive.writestr(name, text)
    return path
