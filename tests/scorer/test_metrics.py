"""Each metric against an outside oracle."""

import numpy as np
import pandas as pd
import pingouin
import pytest
from scipy import stats
from sklearn import metrics

import scorer
from tests.scorer.made_up import by_video
from tests.scorer.statistics.test_paired import rules_for


def ccc(x, y):
    r = stats.pearsonr(x, y).statistic
    return 2 * r * x.std() * y.std() / (x.var() + y.var() + (x.mean() - y.mean()) ** 2)


def icc(x, y):
    ratings = pd.DataFrame({"x": x, "y": y}).melt(ignore_index=False).reset_index()
    table = pingouin.intraclass_corr(ratings, "index", "variable", "value")
    return table["ICC"][2]  # single raters, consistency


def macro(score):
    return lambda x, y: score(x, y, labels=np.unique(x), average="macro", zero_division=0)


ORACLES = {
    ("abaw-au", "f1"): metrics.f1_score,
    ("bp4d", "f1"): metrics.f1_score,
    ("disfa", "f1"): lambda x, y: metrics.f1_score(x >= 2, y),
    ("abaw-expr", "f1"): macro(metrics.f1_score),
    ("abaw-expr", "recall"): macro(metrics.recall_score),
    ("abaw-expr", "accuracy"): metrics.accuracy_score,
    ("megc2019", "f1"): macro(metrics.f1_score),
    ("emotiw", "accuracy"): metrics.accuracy_score,
    ("abaw-va", "ccc"): ccc,
    ("abaw-va", "pearson"): lambda x, y: stats.pearsonr(x, y).statistic,
    ("abaw-va", "mse"): metrics.mean_squared_error,
    ("fera2015-intensity", "icc"): icc,
    ("abaw-expr", "weighted_f1"): lambda x, y: metrics.f1_score(x, y, average="weighted"),
    ("abaw-expr", "kappa"): metrics.cohen_kappa_score,
    ("emotiw", "kappa"): metrics.cohen_kappa_score,
    ("abaw-va", "mae"): metrics.mean_absolute_error,
    ("abaw-va", "rmse"): metrics.root_mean_squared_error,
}


def by_oracle(rules, actual, guess):
    known = actual != rules.missing
    if rules.missing_drops == "row":
        known &= known.all(axis=1, keepdims=True)
    oracle = ORACLES[rules.track, rules.metric]
    return [oracle(x[at], y[at]) for x, y, at in zip(actual.T, guess.T, known.T, strict=True)]


def real_score(metric, x, y, **keys):
    keys = {"unit": "frame", "values": "real", "targets": ["a"], "range": [0, 5], **keys}
    truth = scorer.make_truth(scorer.Rules(metric=metric, **keys), {"v": x})
    return scorer.score(truth, {"v": y}).to_dict()["partitions"]["overall"]["score"]


@pytest.mark.filterwarnings("ignore:::pingouin")
@pytest.mark.parametrize(("preset", "metric"), ORACLES)
def test_pooled_scores(preset, metric):
    rules = scorer.rules_from_dict({"preset": preset, "metric": metric})
    actual, guess = by_video(rules, 0, is_truth=True), by_video(rules, 1)
    expected = by_oracle(rules, np.vstack(list(actual.values())), np.vstack(list(guess.values())))
    result = scorer.score(scorer.make_truth(rules, actual), guess)
    assert result.score == pytest.approx(np.mean(expected))
    if rules.targets:
        classes = result.to_dict()["partitions"]["overall"]["classes"]
        assert [found["score"] for found in classes.values()] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("preset", "metric"),
    [
        *(("abaw-va", metric) for metric in ("ccc", "mse", "mae", "rmse")),
        *(("abaw-expr", metric) for metric in ("accuracy", "weighted_f1", "kappa")),
        ("disfa", "f1"),
    ],
)
def test_the_mean_of_the_videos_scores(preset, metric):
    rules = scorer.rules_from_dict({"preset": preset, "metric": metric, "average": "videos"})
    actual, guess = by_video(rules, 0, is_truth=True), by_video(rules, 1)
    expected = {video: np.mean(by_oracle(rules, actual[video], guess[video])) for video in actual}
    result = scorer.score(scorer.make_truth(rules, actual), guess)
    assert result.score == pytest.approx(np.mean(list(expected.values())))
    if metric in ("ccc", "mse", "mae", "accuracy"):  # for the others, a video pools its classes
        assert result.per_video() == pytest.approx(expected)


def test_the_details_are_the_other_metrics_and_the_confusion_matrix():
    rules = scorer.preset("emotiw")
    actual, guess = by_video(rules, 0, is_truth=True), by_video(rules, 1)
    x, y = (np.vstack(list(each.values()))[:, 0] for each in (actual, guess))
    result = scorer.score(scorer.make_truth(rules, actual), guess).to_dict()
    overall = result["partitions"]["overall"]
    assert [detail["key"] for detail in result["details"]] == [
        "recall",
        "f1",
        "weighted_f1",
        "kappa",
        "confusion",
    ]
    assert result["details"][1]["title"] == "Macro F1"
    assert overall["recall"] == pytest.approx(macro(metrics.recall_score)(x, y))
    assert overall["f1"] == pytest.approx(macro(metrics.f1_score)(x, y))
    assert overall["confusion"] == metrics.confusion_matrix(x, y, labels=range(7)).T.tolist()


def test_a_class_that_never_occurs_is_skipped_or_zero():
    def found(absent):
        rules = scorer.rules_from_dict({"preset": "abaw-expr", "absent": absent})
        return scorer.score(scorer.make_truth(rules, {"v": [0, 1, -1]}), {"v": [0, 1, 2]}).to_dict()

    assert (found("skip")["score"], found("zero")["score"]) == (1, 2 / 8)
    assert "left out of the mean" in found("skip")["notes"][0]
    assert "counted as 0 for want of a positive example: Disgust" in found("zero")["notes"][0]


def test_the_worked_example_also_far_from_zero():
    x, y = np.array([0, 0, 1, 2, 3, 5, 4, 0]), np.array([0, 1, 1, 1, 4, 4, 2, 0])
    for start in 0, 10**8:
        for metric, expected in ("ccc", 0.823204), ("icc", 0.832402):
            found = real_score(metric, x + start, y + start, range=[start, start + 5])
            assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("metric", ["ccc", "icc", "pearson"])
@pytest.mark.parametrize("constant", [0, 0.3, 4.7])
def test_constants(metric, constant):
    varied, same = np.random.default_rng(0).uniform(0, 5, 200_000), np.full(200_000, constant)
    assert real_score(metric, varied, same) == 0
    assert real_score(metric, same, varied) is None


def test_outputs_may_stray_by_the_width_of_the_range():
    assert real_score("mse", [0, 5], [-5, 10]) == 25
    with pytest.raises(scorer.Refused, match=r'a is "10\.1" in row 2'):
        real_score("mse", [0, 5], [0, 10.1])
    truth = scorer.make_truth("abaw-va", {"v": [[0, 0], [1, 1]]})
    (warning,) = scorer.make_predictions(truth.manifest, {"v": [[0, 0], [1, 2]]}).summary()[
        "warnings"
    ]
    assert warning.endswith("scored as they are: 1 of 4.")


def test_two_real_systems_from_their_probabilities(shared):
    classes = ["neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised"]
    rules = scorer.Rules(unit="video", values="class", classes=classes, metric="accuracy")
    results, right = [], []
    for name in "Fusion_test_fold0.csv", "avg_MLP80_AUs_test_fold0.csv":
        table = pd.read_csv(shared / "predictions" / name, sep=";", index_col="video_name")
        table = table.set_axis(classes, axis=1).sort_index()
        actual = pd.Series([int(clip.split("-")[2]) - 1 for clip in table.index], table.index)
        results.append(scorer.score(scorer.make_truth(rules, actual), table))
        right.append(table.to_numpy().argmax(axis=1) == actual)
        assert results[-1].score == pytest.approx(right[-1].mean())
    # For accuracy, swapping clips is McNemar's exact test.
    exact = stats.binomtest((right[0] & ~right[1]).sum(), (right[0] != right[1]).sum()).pvalue
    comparison = scorer.compare(*results)
    assert (comparison.better, comparison.p_value) == (0, pytest.approx(exact, abs=0.001))


@pytest.mark.parametrize(
    "metric", scorer.METRICS, ids=lambda metric: f"{metric.values}-{metric.name}"
)
def test_without_any_label_there_is_no_score(metric):
    rules = rules_for(metric)
    guess = by_video(rules, 1)
    labels = {
        v: [] if rules.has_events else np.full(x.shape, rules.missing) for v, x in guess.items()
    }
    threshold = 0.5 if rules.values == "binary" else None
    result = scorer.score(scorer.make_truth(rules, labels), guess, threshold=threshold)
    found = scorer.disclosed(result.to_dict(), "classes")
    assert result.score is result.interval is found["score"] is found["interval"] is None
    assert "give no score" in found["notes"][0]
    assert "n/a" in repr(scorer.compare_systems({"Ours": result}))
    assert result.stored_profile()
    with pytest.raises(ValueError, match="No class has a score"):
        scorer.compare(result, result)


@pytest.mark.parametrize("average", ["pooled", "videos"])
@pytest.mark.parametrize("decimals", [0, 1, 9])
@pytest.mark.parametrize(
    ("metric", "oracle"),
    [("auc", metrics.roc_auc_score), ("average_precision", metrics.average_precision_score)],
)
def test_ranking_metrics_are_exact_in_every_partition(metric, oracle, decimals, average):
    rules = scorer.rules_from_dict({"preset": "bp4d", "metric": metric, "average": average})
    labels, rng = by_video(rules, 0, is_truth=True), np.random.default_rng(0)
    labels = dict(list(labels.items())[-8:])
    given = {v: ((x == 1) + rng.normal(size=x.shape)).round(decimals) for v, x in labels.items()}
    subjects = scorer.Subjects({"seen": "0"}, {v: str(at % 3) for at, v in enumerate(labels)})
    result = scorer.score(scorer.load_truth(rules, labels, subjects), given, threshold=0)

    def expected(videos, oracle=oracle):
        if average == "videos" and videos[1:]:
            return np.mean([expected([video]) for video in videos])
        x, y = (np.vstack([each[video] for video in videos]).T for each in (labels, given))
        return np.mean([oracle(a[a != 9], b[a != 9]) for a, b in zip(x, y, strict=True)])

    found = result.to_dict()
    for name, videos in result.truth.partitions.items():
        assert found["partitions"][name]["score"] == pytest.approx(expected(videos), abs=1e-11)
    assert result.by_subject().rows[0][2] == found["partitions"]["person_specific"]["score"]
    (detail,) = found["details"]
    if average == "pooled":
        other = {"auc": metrics.average_precision_score}.get(metric, metrics.roc_auc_score)
        assert found["partitions"]["overall"][detail["key"]] == pytest.approx(
            expected(list(labels), other)
        )


def test_the_interval_of_auc_over_clips_is_as_wide_as_the_exact_jackknifes():
    rules = scorer.Rules(unit="video", values="binary", targets=["humor"], metric="auc")
    rng = np.random.default_rng(0)
    x = rng.random(300) < 0.3
    y, clips = x + rng.normal(size=300), [f"clip{number:03}" for number in range(300)]
    truth = scorer.load_truth(rules, dict(zip(clips, x.astype(int), strict=True)))
    result = scorer.score(truth, dict(zip(clips, y, strict=True)), threshold=0)
    left_out = [
        scorer.two_afc(*(y[(x == k) & (np.arange(300) != n)] for k in (1, 0))) for n in range(300)
    ]
    assert np.ptp(result.interval) == pytest.approx(
        2 * 1.968 * np.sqrt(299 * np.var(left_out)), rel=0.02
    )
    assert result.worst_videos(1).rows[0][0] in (
        clips[np.where(x, y, 9).argmin()],
        clips[np.where(x, -9, y).argmax()],
    )


def test_confidences_that_differ_only_in_their_last_bits_keep_their_order():
    rules = scorer.Rules(unit="frame", values="binary", targets=["a"], metric="auc")
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=500)
    y = rng.choice([-1, -0.0, 0.0, 1], 500) * (1 + rng.integers(20, size=500) * 2.0**-52)
    result = scorer.score(scorer.load_truth(rules, {"v": x}), {"v": y})
    assert result.score == pytest.approx(metrics.roc_auc_score(x, y), abs=1e-11)


@pytest.mark.parametrize("frames", [1, 254, 255, 256, 511, 70_000])
def test_counts_do_not_overflow_in_a_video_of_any_length(frames):
    labels = {"a": np.ones((frames, 12), int), "b": np.ones((300, 12), int)}
    assert scorer.make_truth("abaw-au", labels).positives.tolist() == [[frames, 300]] * 12
