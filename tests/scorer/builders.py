"""Small made-up test sets, and submissions for them in any form."""

import io
import tarfile
import zipfile

import numpy as np
import pytest

import scorer

AU = scorer.preset("au")
EMOTION = scorer.preset("emotion")
SCORED = AU.scored_columns
FULL_NAMES = [f"AU{au}" for au in range(1, 51)]


def random_labels(seed=0, frames=(9, 14, 11)):
    rng = np.random.default_rng(seed)
    labels = {}
    for number, count in enumerate(frames, 1):
        table = labels[f"test_{number:03}"] = np.zeros((count, 50), int)
        table[:, [*SCORED, 49]] = rng.random((count, 13)) < 0.4
    return labels


LABELS = random_labels()
TRUTH = scorer.make_truth("au", LABELS)
MANIFEST = TRUTH.manifest
DIGEST = scorer.make_predictions(MANIFEST, LABELS).digest
WORDS = {"test_001": "joy", "test_002": "fear", "test_003": "anger"}
WORD_MANIFEST = scorer.make_truth("emotion", WORDS).manifest


def text(table, sep=",", fmt="{}", header=None, index=None, end="\n"):
    """`index` formats the row numbers, as in '"{}"', counting from 1."""
    cell = fmt.format if isinstance(fmt, str) else fmt
    rows = [list(map(cell, row)) for row in np.asarray(table).tolist()]
    if index:
        rows = [[index.format(number), *row] for number, row in enumerate(rows, 1)]
    return "".join(sep.join(row) + end for row in ([header] if header else []) + rows)


def au_files(write=text, labels=LABELS, ending="-au.dat"):
    return {f"{video}/{video}{ending}": write(table) for video, table in labels.items()}


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def upload(content, name="submission"):
    return scorer.Upload(name, io.BytesIO(as_bytes(content)))


def zip_bytes(files, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return file.getvalue()


def tar_bytes(files, mode="w:gz"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return file.getvalue()


def zipped(files):
    return upload(zip_bytes(files))


def write_folder(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
    return folder


def problems_of(source, manifest=MANIFEST):
    with pytest.raises(scorer.Refused) as refusal:
        scorer.read_predictions(manifest, zipped(source) if isinstance(source, dict) else source)
    return refusal.value.problems


def only_problem(source, manifest=MANIFEST):
    (problem,) = problems_of(source, manifest)
    return problem


def assert_matches(found, expected, *, confidences):
    """Every key of a case's expected.json is in the result, with its value."""
    for key, value in expected.items():
        if isinstance(value, dict):
            assert_matches(found[key], value, confidences=confidences)
        elif key == "two_afc" and not confidences:
            assert found[key] is None
        else:
            assert found[key] == (pytest.approx(value) if isinstance(value, float) else value)
