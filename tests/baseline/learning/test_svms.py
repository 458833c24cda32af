import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.decomposition import PCA
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC

from baseline.learning import rbf_svms, svm
from baseline.learning.au_frames import distinct_frames, training_frames
from baseline.learning.examples import Example, Rows
from baseline.learning.projection import Projection
from baseline.learning.rbf_svms import RbfSvms
from baseline.learning.selection import pooled_f1, rbf_validation_margins, rows_by_fold
from baseline.methods.lbp.models import half_of, vote
from baseline.workers import ALONE
from scorer import preset


def noisy_classes(seed, rows=120):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(rows, 6)).astype(np.float32)
    labels = np.column_stack([points[:, 0], points[:, 1] ** 2 - 1]) + rng.normal(0, 0.5, (rows, 2))
    return points, labels > 0.4, [f"s{row % 6}" for row in range(rows)]


@settings(max_examples=25)
@given(st.integers(0, 1000), st.sampled_from([0.02, 0.2, 2]))
def test_a_shared_kernel_gives_the_margins_of_separate_svms(seed, gamma):
    points, labels, _ = noisy_classes(seed)
    kernel = svm.rbf(svm.squared_distances(points, points), gamma)
    costs = (0.5, 4, 64, 256)
    for cost, (weights, bias) in zip(
        costs, svm.fit_costs(kernel, labels[:, 0], costs), strict=True
    ):
        theirs = SVC(C=cost, gamma=gamma, class_weight="balanced").fit(points, labels[:, 0])
        assert kernel @ weights + bias == pytest.approx(theirs.decision_function(points), abs=0.02)


def test_identical_rows_with_opposite_labels_end_undecided():
    weights, bias = svm.fit(np.ones((6, 6), np.float32), np.arange(6) < 2, cost=10)
    assert abs(weights.sum() + bias) <= 1


def test_grid_scores_equal_scikit_learns():
    points, labels, subjects = noisy_classes(0, 240)
    folds, gammas, costs = rows_by_fold(subjects, 5), (0.05, 0.5), (1, 16)
    margins = [
        rbf_validation_margins(points[a], labels[a], points[b], gammas, costs) for a, b in folds
    ]
    for (column, gamma, cost), ours in np.ndenumerate(pooled_f1(labels, folds, margins)):
        model = SVC(C=costs[cost], gamma=gammas[gamma], class_weight="balanced")
        predicted = cross_val_predict(model, points, labels[:, column], cv=folds)
        assert ours == pytest.approx(f1_score(labels[:, column], predicted), abs=0.01)


@given(st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=40))
def test_folds_never_split_a_subject(subjects):
    folds, names = rows_by_fold(subjects, 5), np.array(subjects)
    assert len(folds) == (min(5, len(set(subjects))) if len(set(subjects)) > 1 else 0)
    for training, validation in folds:
        assert not set(names[training]) & set(names[validation])
        assert len(training) + len(validation) == len(subjects)


@pytest.mark.parametrize("shape", [(30, 80), (200, 20)])
def test_the_projection_is_pca_scaled_into_the_unit_range(shape):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.uniform(1, 60, shape[1]), shape).astype(np.uint16)
    ours, theirs = Projection.fit(counts, 0.9)(counts), PCA(0.9).fit_transform(counts.astype(float))
    assert abs(ours) == pytest.approx(abs(theirs) / abs(theirs).max(), abs=1e-3)


def test_pca_is_fitted_without_the_validation_subjects(monkeypatch):
    points, labels, subjects = noisy_classes(1)
    points[:, -1] = [int(subject[1]) for subject in subjects]
    fit, seen = Projection.fit, []

    def spy(features, variance):
        seen.append(set(features[:, -1]))
        return fit(features, variance)

    monkeypatch.setattr(Projection, "fit", spy)
    RbfSvms.train(Rows(points, labels, np.array(subjects)), 0.95, 6, ALONE)
    assert sorted(tuple(set(range(6)) - fitted) for fitted in seen) == [(), *zip(range(6))]


@pytest.mark.parametrize("most_rows", [1000, 100])
def test_trained_machines_are_svms_with_the_chosen_parameters(monkeypatch, most_rows):
    monkeypatch.setattr(rbf_svms, "MOST_TUNING_ROWS", most_rows)
    points, labels, subjects = noisy_classes(2, 200)
    labels = np.column_stack([labels, np.zeros(200, bool), np.ones(200, bool)])
    trained = RbfSvms.train(Rows(points, labels, np.sort(subjects)), 0.99, 5, ALONE)
    new = noisy_classes(3)[0]
    margins = trained.margins(new)
    for column, one in enumerate(trained.machines[:2]):
        cost = one.cost * min(1, most_rows / 200)
        theirs = SVC(C=cost, gamma=one.gamma / trained.spread, class_weight="balanced")
        theirs.fit(trained.projection(points), labels[:, column])
        expected = theirs.decision_function(trained.projection(new))
        assert margins[:, column] == pytest.approx(expected, abs=0.02)
    assert (margins[:, 2:] == [-1, 1]).all()


def test_tuning_goes_by_the_rows_to_be_scored():
    points, labels, subjects = noisy_classes(4, 240)
    rows = Rows(points, labels, np.array(subjects))
    # With no positive to find, every setting ties, and the middle of the grid wins.
    blank = Rows(points, np.zeros_like(labels), rows.subjects)
    tuned, tied = (RbfSvms.train(rows, 0.99, 5, ALONE, scored) for scored in (None, blank))
    assert {(one.gamma, one.cost) for one in tied.machines} == {(1 / 8, 16)}
    assert {(one.gamma, one.cost) for one in tuned.machines} != {(1 / 8, 16)}


@given(arrays(bool, st.tuples(st.integers(1, 30), st.just(3))))
def test_training_frames_are_the_middles_of_first_blocks(table):
    usable, labels = table[:, 0], table[:, 1:]
    expected, start = {}, 0
    for end in range(1, len(table) + 1):
        if end == len(table) or (table[end] != table[start]).any():
            if usable[start]:
                expected.setdefault(tuple(labels[start]), (start + end - 1) // 2)
            start = end
    assert distinct_frames(labels, usable).tolist() == list(expected.values())


def test_each_half_has_its_own_frames_and_speech_is_left_out_for_25_and_26():
    labels = np.zeros((12, 50), bool)
    labels[0:5, 50 - 1] = labels[2:5, 12 - 1] = labels[9:, 25 - 1] = labels[7:, 1 - 1] = True
    source = {"found": np.ones(12, bool), "number": np.arange(12)}
    protocol = preset("au")
    sets = training_frames([Example("v", "a", labels, source)], protocol, protocol.aus, "number")
    assert {(s.aus, s.upper): s.rows.features.tolist() for s in sets} == {
        ((1, 2, 4, 6, 7), True): [3, 9],
        ((10, 12, 15, 17, 18), False): [0, 3, 10],
        ((25, 26), False): [6, 10],
    }


def test_the_upper_face_is_the_top_five_rows_of_blocks():
    block_rows = np.repeat(np.arange(10), 100)[None]
    assert set(half_of(block_rows, upper=True)[0]) == {0, 1, 2, 3, 4}
    assert set(half_of(block_rows, upper=False)[0]) == {5, 6, 7, 8, 9}


def test_the_vote_counts_frames_and_margins_only_break_ties():
    assert vote(np.array([[0.1, 9], [0.1, -1], [-5, -1]])) == 0
    assert vote(np.array([[-2, -1, -3], [-2, -1, -3]])) == 1


def test_a_long_video_is_predicted_in_blocks(monkeypatch):
    points, labels, subjects = noisy_classes(5)
    trained = RbfSvms.train(Rows(points, labels, np.array(subjects)), 0.99, 3, ALONE)
    whole = trained.margins(points)
    monkeypatch.setattr(svm, "BLOCK_ROWS", 50)
    assert trained.margins(points) == pytest.approx(whole, abs=1e-2)
