"""Seeded random inputs: against scikit-learn, through every form, and with bytes broken."""

import random
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix, f1_score, recall_score, roc_auc_score

import scorer
from tests.scorer.builders import (
    AU,
    DIGEST,
    EMOTION,
    MANIFEST,
    WORD_MANIFEST,
    WORDS,
    au_files,
    random_labels,
    tar_bytes,
    text,
    upload,
    zip_bytes,
)

seeds = st.integers(0, 2**32)


def random_subjects(rng, videos):
    test = {video: str(rng.integers(3)) for video in videos}
    members = {
        "person_independent": [video for video in videos if test[video] != "0"],
        "person_specific": [video for video in videos if test[video] == "0"],
        "overall": videos,
    }
    return scorer.Subjects({"seen": "0"}, test), members


def assert_scores(partition, expected, key="score"):
    assert [found[key] for found in partition["classes"].values()] == pytest.approx(expected)
    known = [value for value in expected if value is not None]
    assert partition[key] == (pytest.approx(np.mean(known)) if known else None)


@settings(max_examples=40)
@given(seeds)
def test_au_scores_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    aus = (rng.permutation(10)[:4] + 1).tolist()
    masks = [scorer.Mask(11, tuple(aus[:2])), scorer.Mask(aus[3], (aus[1],))][: rng.integers(3)]
    protocol = scorer.AuProtocol(tuple(aus), tuple(masks), columns=11)
    rates = rng.choice([0, 0.1, 0.5, 0.5, 1], (2, 11))
    shapes = {f"v{n}": (rng.integers(1, 20), 11) for n in range(rng.integers(1, 7))}
    actual, guess = ({v: rng.random(s) < rate for v, s in shapes.items()} for rate in rates)
    values = {video: rng.integers(-3, 3, shape) / 2 for video, shape in shapes.items()}
    subjects, members = random_subjects(rng, list(shapes))

    names = [f"AU{au}" for au in range(1, 12)]  # so that no column looks misplaced
    named = {video: dict(zip(names, table.T, strict=True)) for video, table in actual.items()}
    truth = scorer.make_truth(protocol, named, subjects)
    result = scorer.score(truth, guess, values, accept_suspicions=True).to_dict()

    for name, videos in members.items():
        y, p, c = (
            np.vstack([np.zeros((0, 11)), *map(tables.get, videos)])
            for tables in (actual, guess, values)
        )
        f1, areas = [], []
        for au in aus:
            keep = ~y[:, [mask.when - 1 for mask in masks if au in mask.drops]].any(axis=1)
            true = y[keep, au - 1]
            f1.append(f1_score(true, p[keep, au - 1]) if true.any() else None)
            areas.append(roc_auc_score(true, c[keep, au - 1]) if len(set(true)) == 2 else None)
        assert_scores(result["partitions"][name], f1)
        assert_scores(result["partitions"][name], areas, "two_afc")
        has_note = any(note.startswith(scorer.PARTITIONS[name]) for note in result["notes"])
        assert has_note == (None in f1 + areas)


@settings(max_examples=30)
@given(seeds)
def test_emotion_scores_agree_with_scikit_learn(seed):
    rng, words = np.random.default_rng(seed), EMOTION.classes
    videos = [f"v{n}" for n in range(rng.integers(1, 40))]
    actual, guess = ({video: str(rng.choice(words)) for video in videos} for _ in range(2))
    subjects, members = random_subjects(rng, videos)
    truth = scorer.make_truth("emotion", actual, subjects)
    result = scorer.score(truth, scorer.make_predictions(truth.manifest, guess))
    assert result.per_video() == {video: actual[video] == guess[video] for video in videos}
    for name, found in result.to_dict()["partitions"].items():
        y, p = ([labels[video] for video in members[name]] for labels in (actual, guess))
        assert found["videos"] == len(y)
        if y:
            rates = recall_score(y, p, labels=words, average=None, zero_division=np.nan)
            assert_scores(found, [None if np.isnan(rate) else rate for rate in rates])
            assert found["confusion"] == confusion_matrix(y, p, labels=words).T.tolist()


def in_random_form(table, choose):
    sep = choose.choice([",", ", ", ";", "\t", " ", "   "])
    formats = ["{}", "{:.1f}", "{:.18e}", '"{}"', ["False", "True"].__getitem__]
    fmt = choose.choice(formats + ["{},0"] * (sep in ";\t"))
    aus = choose.choice([None, choose.sample(AU.aus, 12), choose.sample(range(1, 51), 50)])
    header = aus and [choose.choice(["AU{}", "au_{:02}", '"AU{}"']).format(au) for au in aus]
    index = choose.choice([None, "{}", '"{}"'])
    if header and index:
        header = [*choose.choice([[], [""], ["frame"]]), *header]
    end = choose.choice(["", sep]) + choose.choice(["\n", "\r\n", "\r"])
    columns = table[:, [au - 1 for au in aus]] if aus else table
    lines = text(columns, sep, fmt, header, index, end).splitlines(keepends=True)
    for _ in range(choose.randrange(3)):
        lines.insert(choose.randint(0, len(lines)), choose.choice(["\n", "# 1,0\n", sep + end]))
    title = choose.choice(["", "My results, run 2\n"])
    return (title + "".join(lines)).encode(choose.choice(["utf-8", "utf-8-sig", "utf-16"]))


@settings(max_examples=200)
@given(seeds)
def test_random_forms_read_back_the_same(seed):
    choose = random.Random(seed)
    labels = random_labels(seed, [choose.randint(1, 12) for _ in range(3)])
    manifest = scorer.make_truth("au", labels).manifest
    files = {}
    for ending in (".csv", "-au-scores.dat"):
        files |= au_files(lambda table: in_random_form(table, choose), labels, ending)
    found = scorer.read_predictions(manifest, upload(choose.choice([zip_bytes, tar_bytes])(files)))
    assert found.digest == scorer.make_predictions(manifest, labels, labels).digest


def mutated(data, choose):
    data = bytearray(data)
    for _ in range(choose.randint(1, 3)):
        at = choose.randrange(len(data))
        patch = choose.choice([choose.randbytes(1), b"\xff" * 4, b"\0" * 4, b'"', b"\n", b","])
        data[at : at + choose.choice([0, len(patch), len(patch), 40])] = patch
    return bytes(data)


@pytest.mark.parametrize(
    "pack", [zip_bytes, lambda files: zip_bytes(files, zipfile.ZIP_STORED), tar_bytes]
)
def test_a_mutated_archive_gives_the_right_result_or_a_refusal(pack):
    choose, data, refused = random.Random(0), pack(au_files()), 0
    for _ in range(700):
        try:
            assert scorer.read_predictions(MANIFEST, upload(mutated(data, choose))).digest == DIGEST
        except scorer.Refused:
            refused += 1
    assert refused > 350


@pytest.mark.parametrize("manifest", [MANIFEST, WORD_MANIFEST], ids=["au", "emotion"])
def test_mutated_text_gives_a_result_or_a_refusal(manifest):
    choose, outcomes = random.Random(0), set()
    for _ in range(300):
        if manifest.track == "au":
            files = au_files(lambda table: in_random_form(table, choose))
        else:
            files = {"all.csv": text(list(WORDS.items()), header=["video", "emotion"]).encode()}
        name = choose.choice(list(files))
        source = upload(zip_bytes(files | {name: mutated(files[name], choose)}))
        for read, first in (
            (scorer.read_predictions, manifest),
            (scorer.load_truth, manifest.track),
        ):
            try:
                outcomes.add(type(read(first, source)))
            except scorer.Refused:
                outcomes.add(scorer.Refused)
    assert outcomes == {scorer.Predictions, scorer.Truth, scorer.Refused}
