"""Predictions as they lie in a notebook."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import scorer
from tests.scorer.builders import upload
from tests.scorer.made_up import by_video, long_frame, truth_for

AU, EXPR, VA = map(scorer.preset, ["au", "abaw-expr", "abaw-va"])


class Tensor:
    """Behaves as a PyTorch tensor with a gradient does: numpy cannot take it as it is."""

    def __init__(self, array, is_detached=False):
        self.array, self.is_detached, self.ndim = array, is_detached, array.ndim

    def __getitem__(self, index):
        return Tensor(self.array[index])

    def detach(self):
        return Tensor(self.array, is_detached=True)

    def cpu(self):
        return self

    def element_size(self):
        return self.array.itemsize

    def numpy(self):
        assert self.is_detached
        return self.array


def digest(rules, given, **options):
    return scorer.read_predictions(truth_for(rules).manifest, given, **options).labels_digest


def each(tables, change):
    return {video: change(table) for video, table in tables.items()}


@pytest.mark.parametrize("preset", ["abaw-expr", "emotiw", "emotion"])
def test_a_class_is_a_number_a_word_or_probabilities(preset):
    rules = scorer.preset(preset)
    tables, names = by_video(rules, 1), np.array(rules.classes)
    numbers = each(tables, np.squeeze)
    chances = each(numbers, lambda number: np.eye(len(names))[number] * 0.5 + 0.01)
    frame = long_frame(rules, tables)
    columns = pd.DataFrame(np.eye(len(names))[frame.label], columns=names)
    forms = [
        each(numbers, lambda number: number.tolist()),
        each(numbers, lambda number: np.char.upper(names[number]).tolist()),
        chances,
        each(chances, Tensor),
        each(numbers, Tensor),
        each(
            chances, lambda table: pd.DataFrame(np.atleast_2d(table), columns=names).iloc[:, ::-1]
        ),
        frame.assign(label=pd.Categorical(names[frame.label])),
        frame.drop(columns="label").join(columns.iloc[:, ::-1]),
    ]
    assert {digest(rules, form) for form in forms} == {digest(rules, tables)}


def test_probabilities_with_a_threshold():
    rng = np.random.default_rng(0)
    chances = each(by_video(AU, 1), lambda table: rng.random(table.shape))
    cuts = np.linspace(0.2, 0.8, 12)
    expected = digest(AU, each(chances, lambda table: table >= cuts))
    by_name = dict(reversed(list(zip(AU.targets, cuts, strict=True))))
    for given in chances, long_frame(AU, chances):
        assert digest(AU, given, threshold=cuts) == digest(AU, given, threshold=by_name) == expected
        result = scorer.score(truth_for(AU), given, threshold=0.5)
        assert 0.4 < result.to_dict()["partitions"]["overall"]["two_afc"] < 0.6
        with pytest.raises(scorer.Refused, match="threshold"):
            digest(AU, given)
    with pytest.raises(ValueError, match="one for each of AU1"):
        digest(AU, chances, threshold={"AU1": 0.5})


def test_names_decide_the_columns_and_ids_may_be_numbers():
    guess = by_video(VA, 1)
    swapped = each(guess, lambda table: pl.DataFrame(table[:, ::-1], ["Arousal", "Valence"]))
    swapped[461] = swapped.pop("461")
    frame = long_frame(VA, guess)
    keys = frame.video + frame.frame.map("/{:05}.jpg".format)
    keyed = frame.drop(columns=["video", "frame"]).assign(image_location=keys)
    unnamed = frame.set_index(["video", "frame"]).rename_axis([None, None])
    assert {digest(VA, form) for form in (swapped, keyed, unnamed)} == {digest(VA, guess)}


@pytest.mark.parametrize("rules", [AU, EXPR, VA])
def test_each_videos_own_data_frame_goes_by_its_frame_numbers(rules):
    guess = by_video(rules, 1)
    parts = dict(list(long_frame(rules, guess).sample(frac=1, random_state=0).groupby("video")))
    forms = [
        parts,
        each(parts, lambda part: part.set_index("frame")),
        each(parts, lambda part: pl.DataFrame(part.to_dict("list"))),
    ]
    assert {digest(rules, form) for form in forms} == {digest(rules, guess)}


def test_keys_may_be_the_videos_files():
    guess = by_video(AU, 1)
    files = {f"data/{video.upper()}.avi": table for video, table in guess.items()}
    assert digest(AU, files, threshold=0.5) == digest(AU, guess)
    with pytest.raises(scorer.Refused, match="Two keys name one video: 46"):
        digest(AU, files | {"46": guess["46"]})
    with pytest.raises(scorer.Refused) as refusal:
        digest(AU, {f"my_{video}": table for video, table in guess.items()}, threshold=0.5)
    (problem,) = refusal.value.problems
    assert problem.message.startswith("A video is missing (24 videos), first: 46.")
    assert '"my_46"' in problem.message
    assert len(problem.videos) == 24


def test_further_frames_and_videos_are_ignored_and_counted():
    frame = long_frame(VA, by_video(VA, 1))
    more = pd.concat([frame, frame[:2].assign(frame=[900, 901]), frame[:1].assign(video="x")])
    predictions = scorer.read_predictions(truth_for(VA).manifest, more)
    assert predictions.labels_digest == digest(VA, frame)
    assert "2 further frames" in predictions.warnings[0]
    assert '"x"' in predictions.warnings[1]


@pytest.mark.parametrize(
    ("spoil", "phrase"),
    [
        (lambda tables: each(tables, np.transpose), "frames x 2 in the order valence, arousal"),
        (lambda tables: tables | {"46": tables["46"][1:]}, r"46 \(7 rows for 8 frames\)"),
        (lambda tables: tables | {"46": tables["46"] * np.nan}, "valence is nan in frame 1"),
        (lambda tables: tables | {"46": [[0, None]] * 8}, "wrong shape or type"),
        (lambda tables: {"46": tables["46"]}, "A video is missing"),
        (lambda tables: np.vstack(list(tables.values())), "which video"),
        (
            lambda tables: each(tables, lambda t: pd.DataFrame(t, columns=["a", "v"])),
            "named valence",
        ),
    ],
)
def test_faulty_arrays(spoil, phrase):
    with pytest.raises(scorer.Refused, match=phrase):
        digest(VA, spoil(by_video(VA, 1)))


@pytest.mark.parametrize(
    ("spoil", "phrase"),
    [
        (lambda frame: frame.drop(columns="video"), "video,frame,valence,arousal"),
        (lambda frame: frame.drop(columns="frame"), "lacks columns: frame"),
        (lambda frame: frame.drop(columns="arousal"), "lacks columns: arousal"),
        (lambda frame: frame.assign(frame=frame.frame - 1), "count from 0"),
        (lambda frame: frame.assign(frame=frame.frame / 2), "whole frame number"),
        (lambda frame: frame.drop(index=3), "first frame 4"),
        (lambda frame: frame[frame.video != "46"], "no rows in the data frame: 46"),
        (lambda frame: pd.concat([frame, frame[:1]]), "frame 1 again"),
        (lambda frame: frame.assign(arousal=frame.arousal.mask(frame.index == 2)), "46 line 3"),
        (lambda frame: frame[:0], "empty"),
    ],
)
def test_faulty_data_frames(spoil, phrase):
    with pytest.raises(scorer.Refused, match=phrase):
        digest(VA, spoil(long_frame(VA, by_video(VA, 1))))


@pytest.mark.parametrize("spoiled", [np.nan, np.inf])
def test_a_probability_that_is_no_number_is_refused(spoiled):
    chances = each(by_video(EXPR, 1), lambda numbers: np.eye(8)[numbers[:, 0]])
    chances["46"][2, 5] = spoiled
    with pytest.raises(scorer.Refused, match="in frame 3"):
        digest(EXPR, chances)


def test_wide_arrays_that_are_shifted_by_a_column():
    truth, rng = truth_for(AU), np.random.default_rng(0)

    def shifted(table):
        wide = np.zeros((len(table), 50), int)
        wide[:, AU.aus] = table
        return wide

    clean = each(by_video(AU, 1), shifted)
    for call in (
        lambda: scorer.score(truth, clean),
        lambda: scorer.score(truth, each(clean, lambda table: 0.1 + 0.8 * table), threshold=0.5),
        lambda: scorer.make_truth(AU, clean),
    ):
        with pytest.raises(scorer.Refused, match="shifted right by one"):
            call()
    noisy = each(clean, lambda table: table | (rng.random(table.shape) < 0.02))
    with pytest.warns(UserWarning, match="shifted right by one"):
        assert scorer.score(truth, noisy).predictions.suspicions
    mended = each(noisy, lambda table: np.roll(table, -1, axis=1))
    assert scorer.score(truth, mended).predictions.suspicions == []


def test_a_truth_without_the_speech_column_is_refused():
    twelve = by_video(AU, 0)
    for labels in twelve, long_frame(AU, twelve):
        with pytest.raises(scorer.Refused, match="50"):
            scorer.make_truth(AU, labels)


@pytest.mark.parametrize("preset", ["au", "emotion"])
def test_feras_submissions_are_written_from_a_data_frame_alone(preset):
    rules = scorer.preset(preset)
    guess = by_video(rules, 1)
    scorer.write_submission(file := io.BytesIO(), long_frame(rules, guess))
    assert digest(rules, upload(file.getvalue())) == digest(rules, guess)
