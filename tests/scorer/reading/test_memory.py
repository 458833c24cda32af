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

    def __array__(self, *_, **__):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad.")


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
        each(parts, lambda part: part.astype({"frame": str})),
        each(parts, lambda part: pl.DataFrame(part.to_dict("list"))),
    ]
    assert {digest(rules, form) for form in forms} == {digest(rules, guess)}


def parts_of(frame):
    return dict(list(frame.sample(frac=1, random_state=0).groupby("video")))


def test_a_videos_own_rows_go_by_series_index_image_or_time():
    guess = by_video(EXPR, 1)
    frame = long_frame(EXPR, guess)
    images = frame.assign(path=frame.video + frame.frame.map("/{:05}.jpg".format))
    series = each(parts_of(frame), lambda part: part.set_index("frame").label)
    keyed = each(parts_of(images), lambda part: part[["path", "label"]])
    assert digest(EXPR, series) == digest(EXPR, keyed) == digest(EXPR, guess)
    assert digest(EXPR, series | {"46": guess["46"]}) == digest(EXPR, guess)

    avec = scorer.preset("avec2019")
    frame = long_frame(avec, by_video(avec, 1))
    timed = frame.assign(timestamp=frame.frame / 10).drop(columns="frame")
    assert digest(avec, parts_of(timed)) == digest(avec, frame)


def test_a_videos_own_frame_numbers_are_matched_and_not_just_sorted():
    labels, guess = long_frame(VA, by_video(VA, 0, is_truth=True)), long_frame(VA, by_video(VA, 1))
    truth = scorer.make_truth(VA, parts_of(labels.assign(frame=labels.frame + 2)))
    assert truth.manifest.frame_numbers[0] == 3
    with pytest.raises(scorer.Refused, match="Frames are missing"):
        scorer.score(truth, parts_of(guess))
    whole = pd.concat([guess[guess.frame < 3], guess.assign(frame=guess.frame + 2)])
    assert scorer.score(truth, parts_of(whole)).score == scorer.score(truth_for(VA), guess).score


def test_frames_from_0_that_cover_the_labels_are_suspected():
    frame = long_frame(VA, by_video(VA, 1))
    longer = pd.concat([frame.assign(frame=frame.frame - 1), frame.groupby("video").tail(1)])
    for given in longer, parts_of(longer):
        with pytest.raises(scorer.Refused, match="one frame off"):
            scorer.score(truth_for(VA), given)
    with pytest.raises(scorer.Refused, match="one frame off"):
        scorer.cross_validate(truth_for(VA), [(["46"], ["461"])], longer)


def test_numbered_columns_are_aus_or_else_in_order():
    rules = scorer.preset("bp4d")
    guess = by_video(rules, 1)
    by_au = each(guess, lambda table: pd.DataFrame(table, columns=rules.aus).iloc[:, ::-1])
    assert digest(rules, by_au) == digest(rules, each(guess, pd.DataFrame)) == digest(rules, guess)
    with pytest.raises(scorer.Refused, match="lacks columns"):
        digest(rules, each(guess, lambda table: pd.DataFrame(table).iloc[:, ::-1]))


def test_the_truth_beside_the_predictions_is_not_scored():
    names = ["valence", "arousal", "valence_pred", "arousal_pred"]
    both = each(by_video(VA, 1), lambda table: pd.DataFrame(np.tile(table, 2), columns=names))
    with pytest.raises(scorer.Refused, match="unclear which columns"):
        digest(VA, both)


def test_lazy_frames_and_lists_of_tensors():
    guess = by_video(VA, 1)
    lazy = pl.LazyFrame(long_frame(VA, guess).to_dict("list"))
    rows = each(guess, lambda table: list(map(Tensor, table)))
    assert digest(VA, lazy) == digest(VA, rows) == digest(VA, guess)


def test_an_id_may_be_a_number_wherever_one_is_taken():
    truth = scorer.make_truth("megc2019", {46.0: 1, (461,): 2})
    assert truth.manifest.videos == ("46", "461")
    assert truth.labels(46) == "positive"
    assert truth.subset(np.array([461])).manifest == truth.subset("461").manifest
    assert scorer.score(truth, pd.DataFrame({"video": [461.0, 46.0], "label": [2, 1]})).score == 1
    with pytest.raises(KeyError, match="The ids look like '46'"):
        truth.labels("clip")


def test_a_threshold_cuts_the_confidences_of_predictions_again():
    truth, rng = truth_for(AU), np.random.default_rng(0)
    chances = each(by_video(AU, 1), lambda table: rng.random(table.shape))
    low = scorer.read_predictions(truth.manifest, chances, threshold=0.1)
    scorer.write_submission(file := io.BytesIO(), low)
    for given in low, upload(file.getvalue()):
        assert digest(AU, given, threshold=0.6) == digest(AU, chances, threshold=0.6)
    with pytest.raises(ValueError, match="no confidences"):
        digest(AU, scorer.make_predictions(truth.manifest, by_video(AU, 1)), threshold=0.6)


def test_subjects_may_be_a_data_frame_a_series_or_a_dictionary():
    labels = {"1": 0, "2": 1, "3": 2}
    table = pd.DataFrame({"video": [1, 2, 3], "subject": ["ann", "bob", "ann"]})
    series = table.set_index("video").subject
    for given in (
        table,
        series.to_frame(),
        pl.DataFrame(table.to_dict("list")),
        series,
        dict(series),
    ):
        loaded = scorer.load_truth("megc2019", labels, given)
        folds = scorer.subject_folds(scorer.make_truth("megc2019", labels), 2, given)
        assert folds == scorer.subject_folds(loaded, 2)
        assert folds[0].held_out == ["1", "3"]
    assert scorer.cross_validate(loaded, 2, labels).pooled.score == 1
    with pytest.raises(ValueError, match="trains on videos that it holds out: 2"):
        scorer.cross_validate(loaded, [(["1", "2"], ["2", "3"])], labels)


def test_views_share_labels_that_lie_in_memory():
    labels = {"F001_T1": np.arange(14).reshape(2, 7) % 6}
    truth = scorer.load_truth("fera2017-intensity", labels, {"F001_T1_1": "a", "F001_T1_2": "a"})
    assert truth.manifest.videos == ("F001_T1_1", "F001_T1_2")
    assert np.array_equal(truth.labels("F001_T1_2"), labels["F001_T1"])


def test_a_track_may_be_a_rules_file_or_a_dictionary(tmp_path):
    (path := tmp_path / "rules.toml").write_text('preset = "abaw-va"\nmetric = "mse"')
    for track in path, str(path), {"preset": "abaw-va", "metric": "mse"}:
        assert scorer.make_truth(track, by_video(VA, 0)).rules.metric == "mse"


def test_labels_that_were_not_loaded_are_named_as_the_mistake():
    with pytest.raises(TypeError, match="load_truth"):
        scorer.score(by_video(VA, 0), by_video(VA, 1))


def test_keys_may_be_the_videos_files():
    guess = by_video(AU, 1)
    files = {f"data/{video.upper()}.avi": table for video, table in guess.items()}
    assert digest(AU, files, threshold=0.5) == digest(AU, guess)
    with pytest.raises(scorer.Refused, match="keys for one video: 46"):
        digest(AU, files | {"46": guess["46"]})
    with pytest.raises(scorer.Refused) as refusal:
        digest(AU, {f"my_{video}": table for video, table in guess.items()}, threshold=0.5)
    (problem,) = refusal.value.problems
    assert "A video is missing" in problem.message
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
        (lambda tables: each(tables, np.transpose), "Transpose the table, to frames x 2"),
        (lambda tables: tables | {"46": tables["46"][1:]}, r"46 \(7 rows for 8 frames\)"),
        (lambda tables: tables | {"46": tables["46"] * np.nan}, 'valence is "nan" in row 1'),
        (
            lambda tables: tables | {"46": [[0, 0, 0]] * 8},
            "frames x 2 in the order valence, arousal",
        ),
        (lambda tables: {"46": tables["46"]}, "A video is missing"),
        (lambda tables: np.vstack(list(tables.values())), "which video"),
        (
            lambda tables: each(tables, lambda t: pd.DataFrame(t, columns=["a", "v"])),
            "valence, arousal",
        ),
    ],
)
def test_faulty_arrays(spoil, phrase):
    with pytest.raises(scorer.Refused, match=phrase):
        digest(VA, spoil(by_video(VA, 1)))


@pytest.mark.parametrize(
    ("spoil", "phrase"),
    [
        (lambda frame: frame.drop(columns="video"), "column named video"),
        (lambda frame: frame.drop(columns="frame"), "lacks columns: frame"),
        (lambda frame: frame.drop(columns="arousal"), "lacks columns: arousal"),
        (lambda frame: frame.assign(frame=frame.frame - 1), "count from 0"),
        (lambda frame: frame.assign(frame=frame.frame / 2), "whole frame number"),
        (lambda frame: frame.drop(index=3), "first frame 4"),
        (lambda frame: frame[frame.video != "46"], "A video is missing: 46"),
        (lambda frame: pd.concat([frame, frame[:1]]), "frame 1 again"),
        (
            lambda frame: frame.assign(arousal=frame.arousal.mask(frame.index == 2)),
            "46 .* in row 3",
        ),
        (lambda frame: frame[:0], "empty"),
        (lambda frame: frame.assign(arousal=list(frame.to_numpy())), "holds arrays"),
    ],
)
def test_faulty_data_frames(spoil, phrase):
    with pytest.raises(scorer.Refused, match=phrase):
        digest(VA, spoil(long_frame(VA, by_video(VA, 1))))


@pytest.mark.parametrize("spoiled", [np.nan, np.inf])
def test_a_probability_that_is_no_number_is_refused(spoiled):
    chances = each(by_video(EXPR, 1), lambda numbers: np.eye(8)[numbers[:, 0]])
    chances["46"][2, 5] = spoiled
    with pytest.raises(scorer.Refused, match="in row 3"):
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
    with pytest.raises(scorer.Refused, match=r"shifted right by one.*accept_suspicions"):
        scorer.score(truth, noisy)
    assert scorer.score(truth, noisy, accept_suspicions=True).predictions.suspicions
    mended = each(noisy, lambda table: np.roll(table, -1, axis=1))
    assert scorer.score(truth, mended).predictions.suspicions == []


def test_a_truth_without_the_speech_column_is_refused():
    twelve = by_video(AU, 0)
    for labels in twelve, long_frame(AU, twelve):
        with pytest.raises(scorer.Refused, match="50"):
            scorer.make_truth(AU, labels)
    with pytest.raises(scorer.Refused, match=r"masks = \[\]"):
        scorer.make_truth(AU, twelve)
    assert scorer.score(scorer.make_truth(scorer.AuProtocol(AU.aus), twelve), twelve).score == 1


@pytest.mark.parametrize("preset", ["au", "emotion"])
def test_feras_submissions_are_written_from_a_data_frame_alone(preset):
    rules = scorer.preset(preset)
    guess = by_video(rules, 1)
    scorer.write_submission(file := io.BytesIO(), long_frame(rules, guess))
    assert digest(rules, upload(file.getvalue())) == digest(rules, guess)
