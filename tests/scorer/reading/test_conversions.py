"""Arrays, JSON and archives inside archives are read; other formats are refused by their name."""

import io
import json
import pickle

import numpy as np
import pytest

import scorer
from tests.scorer.builders import (
    DIGEST,
    LABELS,
    MANIFEST,
    SCORED,
    WORD_MANIFEST,
    WORDS,
    au_files,
    only_problem,
    problems_of,
    tar_bytes,
    upload,
    write_folder,
    zip_bytes,
    zipped,
)

VA = {"46": np.float32([[0.1, 0.2], [0.3, -0.4]]), "461": np.float32([[1, 0]])}
VA_TRUTH = scorer.make_truth("abaw-va", VA)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def npz(arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.astype(bool),
        lambda table: np.asfortranarray(table, ">f4"),
        lambda table: table[:, SCORED],
    ],
)
def test_arrays(tmp_path, change):
    folder = write_folder(tmp_path, {f"{v}.npy": npy(change(t)) for v, t in LABELS.items()})
    assert scorer.read_predictions(MANIFEST, folder).digest == DIGEST


def test_arrays_keep_every_digit_of_confidences():
    scores = {v: np.random.default_rng(0).random(t.shape, np.float32) for v, t in LABELS.items()}
    both = LABELS | {f"{video}-scores": table for video, table in scores.items()}
    sent = scorer.read_predictions(MANIFEST, zipped({"run.npz": npz(both), "notes.txt": "Hi"}))
    assert sent.digest == scorer.make_predictions(MANIFEST, LABELS, scores).digest


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.npz", npz(VA)),
        ("a.json", {video: table.tolist() for video, table in VA.items()}),
        (
            "a.json",
            {v: {"arousal": t[:, 1].tolist(), "valence": t[:, 0].tolist()} for v, t in VA.items()},
        ),
        ("a.json", {f"{v}/{n}.jpg": row for v in VA for n, row in enumerate(VA[v].tolist(), 1)}),
        (
            "a.json",
            [
                {"video": int(video), "frame": frame, "valence": valence, "arousal": arousal}
                for video, table in VA.items()
                for frame, (valence, arousal) in enumerate(table.tolist(), 1)
            ],
        ),
    ],
    ids=["npz", "rows", "columns", "keys", "records"],
)
def test_arrays_and_json_as_labels(name, content):
    source = upload(content if isinstance(content, bytes) else json.dumps(content), name)
    assert scorer.load_truth("abaw-va", source).to_bytes() == VA_TRUTH.to_bytes()
    assert scorer.score(VA_TRUTH, source).score == pytest.approx(1)


@pytest.mark.parametrize(
    ("table", "phrase"),
    [([[0, np.nan], [0, 0]], '46 (arousal is "nan" in row 1)'), ([[0, 0]], "1 row for 2 frames")],
)
def test_arrays_are_checked_like_tables(table, phrase):
    source = upload(npz(VA | {"46": np.array(table)}), "a.npz")
    assert phrase in only_problem(source, VA_TRUTH.manifest).message


def test_probabilities_of_emotions():
    classes = WORD_MANIFEST.rules.classes
    chances = {v: np.where(np.array(classes) == word, 0.6, 0.1) for v, word in WORDS.items()}
    as_json = json.dumps({video: row.tolist() for video, row in chances.items()})
    digest = scorer.make_predictions(WORD_MANIFEST, WORDS).digest
    for source in upload(npz(chances), "a.npz"), upload(as_json, "a.json"):
        assert scorer.read_predictions(WORD_MANIFEST, source).digest == digest


class Trap:
    def __reduce__(self):
        return pytest.fail, ("A pickle was loaded.",)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (npy(np.array([Trap()])), "unsupported_format"),
        (pickle.dumps(Trap()), "bad_array"),
        (npy(LABELS["test_001"])[:-8], "bad_array"),
        (npy(np.zeros((9, 50))).replace(b"(9, 50), }        ", b"(999999999, 50), }"), "bad_array"),
        (npy(np.zeros((9, 50, 1))), "bad_array"),
        (npy(np.full((9, 50), 0.5)), "probability"),
        (npy(LABELS["test_001"].T), "transposed"),
    ],
    ids=range(7),
)
def test_faulty_arrays(content, code):
    files = {f"{video}.npy": npy(table) for video, table in LABELS.items()}
    assert only_problem(files | {"test_001.npy": content}).code == code


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (json.dumps(WORDS)[:-1], "bad_json"),
        ("[" * 100_000, "bad_json"),
        ('"joy"', "bad_json"),
        ('[{"video": "test_001", "label": "joy"}, {}]', "bad_json"),
        (json.dumps(WORDS)[:-1] + ', "test_001": "fear"}', "duplicate_video"),
        (json.dumps(WORDS | {"test_002": None}), "nan"),
        ("[" + "0," * 1_000_000 + "0]", "too_large"),
    ],
    ids=range(7),
)
def test_faulty_json(content, code):
    assert only_problem(upload(content, "a.json"), WORD_MANIFEST).code == code


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_an_archive_inside_another_or_in_a_folder(tmp_path, name):
    inner = zip_bytes(au_files()) if name == "a.zip" else tar_bytes(au_files())
    files = {name: inner, "about.txt": "My run", "config.json": "{}"}
    for source in zipped(files), write_folder(tmp_path, files):
        sent = scorer.read_predictions(MANIFEST, source)
        assert (sent.digest, len(sent.ignored)) == (DIGEST, 2)


def test_other_forms_never_stand_in_for_files_that_are_there():
    files = au_files() | {"old.zip": zip_bytes(au_files()), "test_001.npy": b"?", "a.json": "?"}
    assert scorer.read_predictions(MANIFEST, zipped(files)).digest == DIGEST
    del files["test_001/test_001-au.dat"]
    assert only_problem(files).videos == ("test_001",)


def test_inner_archives_share_the_limits_and_go_one_deep():
    bomb = zip_bytes({"a.txt": bytes(MANIFEST.limits.unpacked_bytes * 2 // 3)})
    assert only_problem({"a.zip": bomb, "b.zip": bomb}).code == "too_large"
    deep = zip_bytes({"c.zip": zip_bytes(au_files())})
    assert '"b.zip/c.zip"' in only_problem({"b.zip": deep}).message


@pytest.mark.parametrize(
    ("ending", "kind"),
    [("xlsx", "workbook"), ("MAT", "MAT-file"), ("7z", "7-Zip"), ("rar", "RAR"), ("pkl", "pickle")],
)
def test_other_formats_are_refused_under_their_own_cause(tmp_path, ending, kind):
    each = {f"{video}.{ending}": "?" for video in LABELS}
    one = dict(list(au_files().items())[1:]) | {f"test_001.{ending}": "?"}
    whole = {f"all.{ending}": "?", "config.json": '{"lr": 0.1}'}
    for source in write_folder(tmp_path, each), one, whole, upload("?", f"all.{ending}"):
        problem = only_problem(source)
        assert (problem.code, kind in problem.message) == ("unsupported_format", True)
    assert kind in problems_of(whole, VA_TRUTH.manifest)[0].message
    with pytest.raises(scorer.Refused, match=kind):
        scorer.load_truth("abaw-va", zipped(each))
