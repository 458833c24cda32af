"""Made-up channels in which each emotion moves a known channel."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import scorer
from baseline.channels import Channels
from baseline.edva import edva
from baseline.errors import BaselineError
from baseline.learning.examples import Example
from baseline.learning.selection import column_thresholds
from baseline.methods.cert.emotion import Dynamics
from baseline.methods.cert.experiments import Experiments
from baseline.methods.cert.regression import INVERSE_PENALTY
from baseline.methods.cert.validation import cross_validate

CUES = {"anger": "AU4", "fear": "AU1", "joy": "AU12", "relief": "AU43", "sadness": "pitch"}
EMOTIONS = list(CUES)
NAMES = (*CUES.values(), "AU2", "yaw")
NO_FACE = Channels.of_every_frame({}, [False] * 5)


def videos(subjects, names=NAMES, seed=0):
    """A channel named after an emotion responds to it too."""
    random = np.random.default_rng(seed)
    examples = []
    for subject in subjects:
        for take, emotion in enumerate(EMOTIONS * 2):
            bump = 4 * np.hanning(random.integers(20, 30))
            series = {
                name: random.normal(0, 0.1, len(bump)) + bump * (name in (emotion, CUES[emotion]))
                for name in names
            }
            channels = Channels.of_every_frame(series, [True] * len(bump))
            examples.append(Example(f"{subject}{take}", subject, emotion, channels))
    return examples


def experiments_on(examples, measured_without=None):
    return Experiments(examples, Dynamics.train(examples, EMOTIONS), measured_without)


@pytest.fixture(scope="module")
def experiments():
    return experiments_on(videos("abcd"))


def test_predicts_unseen_subjects(experiments):
    assert all(experiments.model.predict(e.source) == e.labels for e in videos("yz", seed=1))


def test_no_argument_that_scikit_learn_deprecates_is_used(monkeypatch):
    monkeypatch.setattr(
        linear_model, "LogisticRegression", lambda max_iter: LogisticRegression(max_iter=max_iter)
    )
    assert Dynamics.train(videos("ab"), EMOTIONS).positives == (4,) * 5


def test_two_emotions_are_enough():
    pair = [example for example in videos("ab") if example.labels in ("fear", "joy")]
    model = Dynamics.train(pair, ["fear", "joy"])
    assert [model.predict(example.source) for example in pair] == ["fear", "joy"] * 4


def test_a_left_out_subject_is_scored_on_the_channels_measured_without_them():
    blind = [edva(example.source) for example in videos("abcd", names=["AU2"])]
    assert experiments_on(videos("abcd"), {"a": blind}).validate(NAMES).accuracy < 0.9


def test_table_one(experiments):
    table = experiments.validate(NAMES)
    assert list(table.columns) == ["F1 gen", "F1 opt", "F1 bin", "ROC"]
    assert table.columns["F1 bin"] == dict.fromkeys([*EMOTIONS, "average"], 1)
    assert table.accuracy == 1


def test_table_two_finds_each_cue_in_its_group(experiments):
    table = experiments.channel_groups()
    head, face = table["Head"], table["FACS+smile"]
    assert (head["channels"], head["lacking"]) == (["yaw", "pitch"], ["roll", "eye_distance"])
    assert head["f1_bin"]["sadness"] == 1
    assert head["f1_bin"]["average"] < 0.6 < face["f1_bin"]["average"]
    assert "AU43" in face["channels"]
    assert {"AU45", "smile"} < set(face["lacking"])


def test_a_group_without_channels_has_no_scores():
    groups = experiments_on(videos("ab", names=["AU1", "AU4"])).channel_groups()
    assert groups["Head"]["f1_bin"] is None


def test_weights_fall_on_the_channels_that_matter(experiments):
    by_channel, by_kind = experiments.weights().values()
    assert set(sorted(by_channel, key=by_channel.get)[:2]) == {"AU2", "yaw"}
    assert list(by_kind) == ["mean", "slope", "acceleration"]
    assert by_kind["mean"] > by_kind["acceleration"]


def test_a_tools_own_emotion_detectors(experiments):
    assert experiments.emotion_detectors() is None
    with_them = experiments_on(videos("abc", names=(*NAMES, "anger", "fear", "joy", "sadness")))
    assert "joy" not in with_them.model.channels
    rows = with_them.emotion_detectors()
    assert list(rows["Emotions"]) == ["anger", "fear", "joy", "sadness", "average"]
    assert rows["Head+emotions"]["average"] > 0.9
    # Relief has no detector, so its videos are false alarms of the others.
    assert 0.8 < rows["Maximum response"]["average"] < 1


def test_videos_without_a_face_teach_nothing_and_still_get_an_answer(experiments):
    more = experiments_on([*videos("abcd"), Example("x", "a", "joy", NO_FACE)])
    assert more.weights() == experiments.weights()
    assert more.model.predict(NO_FACE) in EMOTIONS
    assert more.validate(NAMES).accuracy >= 40 / 41


def test_refusals(experiments):
    examples = videos("ab")
    with pytest.raises(BaselineError, match="fewer than two emotions"):
        Dynamics.train([replace(example, labels="joy") for example in examples], EMOTIONS)
    with pytest.raises(BaselineError, match="have no face"):
        Dynamics.train([replace(example, source=NO_FACE) for example in examples], EMOTIONS)
    with pytest.raises(BaselineError, match="t lacks AU1, AU2"):
        experiments.model.require_channels({"t": Channels.of_every_frame({"yaw": [0]}, [True])})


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
    assert column_thresholds(truth, outputs).tolist() == [-np.inf, np.inf, 0.4]
