"""Folds, cross-validation and thresholds."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scorer
from tests.scorer.made_up import VIDEOS, by_video, long_frame, truth_for

RULES = scorer.preset("bp4d")
TRUTH = truth_for(RULES)
SUBJECT = {video: f"{number % 6:02}" for number, video in enumerate(VIDEOS)}


def held_out_subjects(folds):
    return [sorted({SUBJECT[video] for video in fold.held_out}) for fold in folds]


@pytest.mark.parametrize("count", [2, 3, 6, None])
def test_folds_share_no_subject_and_are_of_like_size(count):
    folds = scorer.subject_folds(TRUTH, count, SUBJECT)
    assert len(folds) == (count or 6)
    assert sorted(video for fold in folds for video in fold.held_out) == sorted(VIDEOS)
    for train, held_out in folds:
        assert sorted(train + held_out) == sorted(VIDEOS)
        assert {SUBJECT[v] for v in train}.isdisjoint(SUBJECT[v] for v in held_out)
    sizes = [sum(map(TRUTH.manifest.frame_counts.get, fold.held_out)) for fold in folds]
    assert max(sizes) - min(sizes) <= 20


def test_the_subjects_come_with_the_truth_or_from_a_table(tmp_path):
    rows = "".join(f"{video},{subject},train\n" for video, subject in SUBJECT.items())
    (table := tmp_path / "subjects.csv").write_text(f"video,subject,split\n{rows}")
    truth = scorer.load_truth(RULES, by_video(RULES, 0, is_truth=True), table)
    expected = scorer.subject_folds(TRUTH, 3, SUBJECT.get)
    assert scorer.subject_folds(truth, 3) == scorer.subject_folds(TRUTH, 3, table) == expected
    with pytest.raises(ValueError, match="Pass subjects="):
        scorer.subject_folds(TRUTH, 3)


def test_given_folds_are_kept():
    folds = scorer.subject_folds(TRUTH, [["05", 1], ["0"]], SUBJECT)
    assert held_out_subjects(folds) == [["01", "05"], ["00"]]


@pytest.mark.parametrize(
    ("folds", "phrase"),
    [
        (7, "the 6 subjects"),
        (1, "at least 2"),
        ([[1], [1]], "1 is listed twice"),
        ([["F001"]], "The subjects are"),
        (["01", "02"], "as a list"),
    ],
)
def test_faulty_folds(folds, phrase):
    with pytest.raises(ValueError, match=phrase):
        scorer.subject_folds(TRUTH, folds, SUBJECT)


def test_the_pooled_score_and_the_mean_over_folds():
    guess, folds, calls = by_video(RULES, 1), scorer.subject_folds(TRUTH, 3, SUBJECT), []

    def fit_and_predict(train, held_out):
        calls.append((train, held_out))
        return {video: guess[video] * 0.6 for video in held_out}

    scores = [scorer.score(TRUTH.subset(held_out), guess).score for _, held_out in folds]
    for predictions in fit_and_predict, long_frame(RULES, guess):
        found = scorer.cross_validate(TRUTH, folds, predictions, threshold=0.5)
        assert found.pooled.score == scorer.score(TRUTH, guess).score != found.mean_over_folds
        assert found.mean_over_folds == pytest.approx(np.mean(scores))
        assert found.std_over_folds == pytest.approx(np.std(scores, ddof=1))
        assert found.pooled.predictions.has_confidences
    assert calls == folds
    assert found.to_frame().F1["Mean over folds"] == found.mean_over_folds
    with pytest.raises(ValueError, match="two folds"):
        scorer.cross_validate(TRUTH, folds + folds[:1], guess)


@pytest.mark.parametrize(
    "keys", [{"preset": "au"}, {"preset": "abaw-au"}, {"preset": "bp4d", "average": "videos"}]
)
@settings(max_examples=5)
@given(seed=st.integers(0, 99))
def test_no_threshold_is_better_than_the_best(keys, seed):
    truth, rng = truth_for(scorer.rules_from_dict(keys), seed), np.random.default_rng(seed)
    noisy = (truth.values + rng.normal(0, 0.8, truth.values.shape)).round(1)
    confidences = {video: noisy[:, span].T for video, span in truth.manifest.spans.items()}

    def class_scores(threshold):
        result = scorer.score(truth, confidences, threshold=threshold, accept_suspicions=True)
        return result.video_sums.class_scores()

    by_trying = np.max(list(map(class_scores, np.unique(noisy))), axis=0)
    assert class_scores(scorer.best_thresholds(truth, confidences)) == pytest.approx(by_trying)


def test_thresholds_at_the_edges():
    rules = scorer.AuProtocol([1, 2, 3], columns=3)
    truth = scorer.make_truth(rules, {"a": [[0, 1, 0], [0, 1, 1]]})
    confidences = {"a": [[0.9, 0.1, 1], [0.8, 0.2, np.nextafter(1, 2)]]}
    best = scorer.best_thresholds(truth, confidences)
    assert best == {"AU1": 0.5, "AU2": 0.1, "AU3": np.nextafter(1, 2)}
    predictions = scorer.make_predictions(truth.manifest, confidences, threshold=0.5)
    assert scorer.best_thresholds(truth, predictions) == best
    with pytest.raises(ValueError, match="binary values"):
        scorer.best_thresholds(truth_for(scorer.preset("abaw-va")), {})


@pytest.mark.parametrize("count", [2, 3, 6])
def test_tuned_thresholds_never_see_the_labels_that_they_are_scored_on(count):
    rng, calls = np.random.default_rng(0), []
    labels = by_video(RULES, 0, is_truth=True)
    chances = {video: rng.random(rows.shape) for video, rows in labels.items()}

    def fit_and_predict(train, held_out):
        calls.append((set(train), set(held_out)))
        return {video: chances[video] for video in held_out}

    def tuned(labels, source):
        truth = scorer.load_truth(RULES, labels, SUBJECT)
        return scorer.cross_validate(truth, count, source, threshold="tune")

    folds = scorer.subject_folds(TRUTH, count, SUBJECT)
    changed = labels | {video: labels[video][::-1] for video in folds[0].held_out}
    for source in chances, fit_and_predict:
        found, other = tuned(labels, source), tuned(changed, source)
        assert found.fold_thresholds[0] == other.fold_thresholds[0]
        assert found.fold_thresholds[1] != other.fold_thresholds[1]
        first = TRUTH.subset(folds[0].held_out)
        own = scorer.score(first, fit_and_predict(*folds[0]), threshold=found.fold_thresholds[0])
        assert found.folds[0].score == own.score
        assert found.thresholds == scorer.best_thresholds(TRUTH, chances)
        assert found.score < scorer.score(TRUTH, chances, threshold=found.thresholds).score
    calls.clear()
    tuned(labels, fit_and_predict)
    assert len(calls) == count * (1 + min(max(count - 1, 2), 3))
    for train, held_out in calls[count:]:
        assert {SUBJECT[video] for video in train}.isdisjoint(map(SUBJECT.get, held_out))
        assert train | held_out in [set(fold.train) for fold in folds]
