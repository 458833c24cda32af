"""Made-up channels in which each emotion moves a known channel."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import scorer
from baseline.cert.channels import Channels
from baseline.cert.emotion import Training
from baseline.cert.emotion_model import INVERSE_PENALTY, best_thresholds, cross_validate
from baseline.errors import BaselineError

CUES = {"anger": "AU4", "fear": "AU1", "joy": "AU12", "relief": "AU43", "sadness": "pitch"}
EMOTIONS = list(CUES)
NAMES = (*CUES.values(), "AU2", "yaw")
NO_FACE = Channels.of_every_frame({}, [False] * 5)


def videos(subjects, names=NAMES, seed=0):
    """Channels, labels and subjects. A channel named after an emotion responds to it."""
    random = np.random.default_rng(seed)
    channels, labels, owners = {}, {}, {}
    for subject in subjects:
        for take, emotion in enumerate(EMOTIONS * 2):
            video = f"{subject}{take}"
            bump = 4 * np.hanning(random.integers(20, 30))
            series = {
                name: random.normal(0, 0.1, len(bump)) + bump * (name in (emotion, CUES[emotion]))
                for name in names
            }
            channels[video] = Channels.of_every_frame(series, [True] * len(bump))
            labels[video], owners[video] = emotion, subject
    return channels, labels, owners


@pytest.fixture(scope="module")
def training():
    return Training.of(*videos("abcd"))


def test_predicts_unseen_subjects(training):
    channels, labels, _ = videos("yz", seed=1)
    model = training.model()
    assert {name: model.predict(video) for name, video in channels.items()} == labels


def test_two_emotions_are_enough():
    channels, labels, _ = videos("ab")
    pair = {video: word for video, word in labels.items() if word in ("fear", "joy")}
    model = Training.of(channels, pair).model()
    assert {video: model.predict(channels[video]) for video in pair} == pair


def test_a_left_out_subject_is_scored_on_the_channels_measured_without_them(training):
    blind = [videos("abcd", names=["AU2"])[0][video] for video in training.ids]
    assert replace(training, measured_without={"a": blind}).table_one().accuracy < 0.9
    assert training.table_one().accuracy == 1


def test_table_one(training):
    table = json.loads(json.dumps(asdict(training.table_one())))
    assert list(table["columns"]) == ["F1 gen", "F1 opt", "F1 bin", "ROC"]
    assert table["columns"]["F1 bin"] == dict.fromkeys([*EMOTIONS, "average"], 1)
    assert table["accuracy"] == 1


def test_table_two_finds_each_cue_in_its_group(training):
    table = training.table_two()
    head, face = table["Head"], table["FACS+smile"]
    assert (head.channels, head.lacking) == (["yaw", "pitch"], ["roll", "eye_distance"])
    assert head.f1_bin["sadness"] == 1
    assert head.f1_bin["average"] < 0.6 < face.f1_bin["average"]
    assert "AU43" in face.channels
    assert {"AU45", "smile"} < set(face.lacking)


def test_a_group_without_channels_has_no_scores():
    assert Training.of(*videos("ab", names=["AU1", "AU4"])).table_two()["Head"].f1_bin is None


def test_weights_fall_on_the_channels_that_matter(training):
    weights = training.weights()
    assert set(sorted(weights.by_channel, key=weights.by_channel.get)[:2]) == {"AU2", "yaw"}
    assert list(weights.by_kind) == ["mean", "slope", "acceleration"]
    assert weights.by_kind["mean"] > weights.by_kind["acceleration"]


def test_detector_comparison(training):
    assert training.detector_comparison() is None
    with_detectors = Training.of(*videos("abc", names=(*NAMES, "anger", "fear", "joy", "sadness")))
    assert "joy" not in with_detectors.used
    rows = with_detectors.detector_comparison()
    assert list(rows["Emotions"]) == ["anger", "fear", "joy", "sadness", "average"]
    assert rows["Head+emotions"]["average"] > 0.9
    # Relief has no detector, so its videos are false alarms of the others.
    assert 0.8 < rows["Maximum response"]["average"] < 1


def test_videos_without_a_face_teach_nothing_and_still_get_an_answer(training):
    channels, labels, subjects = videos("abcd")
    more = Training.of(channels | {"x": NO_FACE}, labels | {"x": "joy"}, subjects | {"x": "a"})
    assert more.weights() == training.weights()
    assert more.model().predict(NO_FACE) in EMOTIONS
    assert more.table_one().accuracy >= 40 / 41


def test_unlabelled_videos_have_no_influence(training):
    channels, labels, _ = videos("abcd")
    others = videos("z", names=["AU1"], seed=5)[0]
    assert Training.of(channels | others, labels).weights() == training.weights()


def test_refusals(training):
    channels, labels, subjects = videos("ab")
    with pytest.raises(BaselineError, match="two subjects"):
        Training.of(channels, labels).table_one()
    with pytest.raises(BaselineError, match="fewer than two emotions"):
        Training.of(channels, dict.fromkeys(labels, "joy"), subjects).weights()
    with pytest.raises(BaselineError, match="No channels for q"):
        Training.of(channels, labels | {"q": "joy"})
    with pytest.raises(BaselineError, match="have no face"):
        Training.of(dict.fromkeys(labels, NO_FACE), labels)
    with pytest.raises(BaselineError, match="t lacks AU1, AU2"):
        training.require_channels({"t": replace(channels["a0"], series={"yaw": np.zeros(1)})})


def test_table_four_through_the_scorer_gives_table_three():
    matrix = np.array(  # predictions in rows, truth in columns
        [[21, 1, 1, 0, 1], [5, 22, 3, 0, 0], [1, 0, 24, 4, 0], [0, 0, 2, 17, 6], [0, 2, 1, 5, 18]]
    )
    cells = [cell for cell, count in np.ndenumerate(matrix) for _ in range(count)]
    predicted, actual = (
        {f"test_{n:03}": EMOTIONS[cell[side]] for n, cell in enumerate(cells)} for side in (0, 1)
    )
    truth = scorer.make_truth("emotion", actual)
    result = scorer.score(truth, scorer.make_predictions(truth.manifest, predicted))
    overall = result.to_dict()["partitions"]["overall"]
    rates = [round(overall["classes"][emotion]["score"], 3) for emotion in EMOTIONS]
    assert rates == [0.778, 0.880, 0.774, 0.654, 0.720]
    assert round(result.score, 3) == 0.761
    assert overall["confusion"] == matrix.tolist()


def f1_at_each_level(actual, outputs):
    """Brute force: the F1 of every threshold midway between two outputs."""
    levels = np.convolve(np.unique(outputs), [0.5, 0.5], "valid")
    active = outputs > levels[:, None]
    return levels, 2 * (active & actual).sum(axis=1) / (active.sum(axis=1) + actual.sum())


def test_validation_equals_a_pipeline_that_never_sees_the_subject():
    random = np.random.default_rng(2)
    labels, subjects = np.tile(EMOTIONS, 18), np.repeat(list("abc"), 30)
    truth = labels[:, None] == np.array(EMOTIONS)
    # Subjects differ in scale, so standardising with the one left out would show.
    features = (truth + random.normal(0, 0.7, truth.shape)) * np.repeat([1, 2, 9], 30)[:, None]
    model = make_pipeline(StandardScaler(), LogisticRegression(C=INVERSE_PENALTY))
    outputs = cross_val_predict(
        model, features, labels, groups=subjects, cv=LeaveOneGroupOut(), method="predict_proba"
    )
    general = np.empty(90, bool)
    for train, test in LeaveOneGroupOut().split(features, groups=subjects):
        taught = model.fit(features[train], labels[train]).predict_proba(features[train])
        levels, f1 = f1_at_each_level(truth[train, 1], taught[:, 1])
        general[test] = outputs[test, 1] > levels[f1.argmax()]

    found = cross_validate(lambda _: features, labels, subjects, EMOTIONS)
    assert {column: scores["fear"] for column, scores in found.columns.items()} == pytest.approx(
        {
            "F1 gen": f1_score(truth[:, 1], general),
            "F1 opt": f1_at_each_level(truth[:, 1], outputs[:, 1])[1].max(),
            "F1 bin": f1_score(truth[:, 1], outputs.argmax(axis=1) == 1),
            "ROC": roc_auc_score(truth[:, 1], outputs[:, 1]),
        }
    )
    assert found.accuracy == pytest.approx(np.mean(outputs.argmax(axis=1) == truth.argmax(axis=1)))


def test_an_emotion_of_one_subject_scores_zero_and_an_absent_one_nothing():
    labels = np.array(["anger", "fear", "joy", "anger", "fear"])
    features = np.eye(3)[[0, 1, 2, 0, 1]]
    found = cross_validate(lambda _: features, labels, np.array(list("aaabb")), EMOTIONS).columns[
        "F1 bin"
    ]
    assert (found["joy"], found["relief"]) == (0, None)
    assert found["average"] == pytest.approx((found["anger"] + found["fear"]) / 3)


def test_thresholds_at_the_extremes():
    truth = np.array([[True, False, False], [True, False, True]])
    outputs = np.array([[0.2] * 3, [0.6] * 3])
    assert best_thresholds(truth, outputs).tolist() == [-np.inf, np.inf, 0.4]
