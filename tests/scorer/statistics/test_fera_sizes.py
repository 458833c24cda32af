"""Simulated challenges of the real sizes, in which the true score is known."""

import numpy as np
import pytest
from scipy import stats

import scorer
from scorer.statistics.intervals import wilson_interval
from scorer.statistics.ties import critical_value
from tests.scorer.builders import AU, EMOTION, LABELS, SCORED, TRUTH
from tests.scorer.simulations import ties

RATES = np.array([0.889, 0.2, 0.71, 0.462, 0.52])  # the paper's baseline
SHOWN = np.linspace(0.2, 0.7, 12)[:, None]  # the share of videos that show each AU
FRAMES = 65


class EmotionChallenge:
    """134 videos. A video that is hard for one system tends to be hard for all."""

    manifest = scorer.Manifest(EMOTION, tuple(f"v{n}" for n in range(134)))

    def __init__(self, rng):
        self.rng, self.actual, self.hardness = rng, rng.integers(5, size=134), rng.random(134)
        self.truth = scorer.Truth(self.manifest, self.actual[None])

    @staticmethod
    def true_score():
        return RATES.mean()

    def entry(self, skill=0.0):
        luck = np.where(self.rng.random(134) < 0.5, self.hardness, self.rng.random(134))
        guess = (self.actual + (luck > RATES[self.actual] + skill)) % 5
        return scorer.score(self.truth, scorer.Predictions(self.manifest, guess[None]))


class AuChallenge:
    """71 videos. Errors come in whole spells, and some videos are hard in every AU."""

    def __init__(self, rng, videos=71):
        self.rng, self.hardness = rng, rng.random(videos)
        self.manifest = scorer.Manifest(
            AU, tuple(f"v{n}" for n in range(videos)), (FRAMES,) * videos
        )
        self.shown = rng.random((12, videos)) < SHOWN
        self.onset = rng.integers(0, 50, (12, videos))
        table = np.zeros((videos * FRAMES, 50), bool)
        table[:, SCORED] = self.spells(self.shown, self.onset).T
        table[:, 49] = self.spells(rng.random((1, videos)) < 0.3, np.full((1, videos), 20))[0]
        self.truth = scorer.Truth(self.manifest, table.T)

    @staticmethod
    def spells(present, onset):
        start = np.where(present, onset, FRAMES).astype(np.int8)[..., None]
        return (np.arange(FRAMES, dtype=np.int8) >= start).reshape(len(present), -1)

    @classmethod
    def true_score(cls):
        return cls(np.random.default_rng(1), videos=8000).entry().score

    def entry(self, skill=0.0):
        wrong = self.rng.random(self.shown.shape) < 0.6 * self.hardness - skill
        onset = self.onset + self.rng.integers(-10, 10, self.onset.shape)
        active = self.spells(self.shown ^ wrong, onset)
        return scorer.score(self.truth, scorer.Predictions(self.manifest, active))


both_tracks = pytest.mark.parametrize("challenge", [AuChallenge, EmotionChallenge])


def coverage(challenge, runs):
    rng, true = np.random.default_rng(0), challenge.true_score()
    intervals = (challenge(rng).entry().to_dict()["interval"] for _ in range(runs))
    return np.mean([low <= true <= high for low, high in intervals])


def false_alarms(challenge, runs, systems):
    rng = np.random.default_rng(0)
    boards = (challenge(rng) for _ in range(runs))
    return np.mean([not all(ties([board.entry() for _ in range(systems)])) for board in boards])


@both_tracks
def test_the_interval_covers_the_true_score(challenge):
    assert 0.92 <= coverage(challenge, runs=1000) <= 0.98


@both_tracks
def test_equal_systems_are_seldom_told_apart(challenge):
    assert false_alarms(challenge, runs=250, systems=20) <= 0.055


@both_tracks
def test_a_clearly_better_system_is_told_apart(challenge):
    board = challenge(np.random.default_rng(0))
    best, others = board.entry(skill=0.45), [board.entry() for _ in range(18)]
    assert ties([best, best, *others]) == [True, True] + [False] * 18
    comparison = scorer.compare(others[0], best)
    assert comparison.significant
    assert comparison.interval[0] < comparison.difference < comparison.interval[1] < 0
    assert scorer.compare(best, best).p_value == 1


@pytest.mark.parametrize(
    ("protocol", "common", "rare"),
    [(EMOTION, "joy", "fear"), (scorer.AuProtocol((1, 2), columns=2), [[1, 0]], [[1, 1]])],
    ids=["emotion", "au"],
)
def test_one_video_is_no_evidence_even_if_a_class_rests_on_it(protocol, common, rare):
    labels = {f"v{n}": common for n in range(40)}
    truth = scorer.make_truth(protocol, labels | {"only": rare})
    right, wrong = (
        scorer.score(truth, scorer.make_predictions(truth.manifest, labels | {"only": guess}))
        for guess in (rare, common)
    )
    assert scorer.compare(right, wrong).p_value == 1
    assert ties([right, wrong]) == [True, True]


def test_results_for_other_videos_cannot_be_compared():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="same signature"):
        scorer.compare(AuChallenge(rng).entry(), EmotionChallenge(rng).entry())


def test_repeating_frames_does_not_narrow_the_interval():
    def interval(times):
        longer = {video: table.repeat(times, axis=0) for video, table in LABELS.items()}
        truth = scorer.make_truth("au", longer)
        guess = {video: table[::-1] for video, table in longer.items()}
        return scorer.score(truth, scorer.make_predictions(truth.manifest, guess)).to_dict()

    low, high = interval(1)["interval"]
    assert low < high
    assert interval(50)["interval"] == [low, high]


def test_a_videos_score_pools_its_scored_cells():
    guess = {video: table[::-1] for video, table in LABELS.items()}
    found = scorer.score(TRUTH, scorer.make_predictions(TRUTH.manifest, guess)).per_video()
    for video, table in LABELS.items():
        keep = np.ones((len(table), 12), bool)
        keep[table[:, 49] == 1, -2:] = False
        true, claimed = table[:, SCORED][keep], guess[video][:, SCORED][keep]
        assert found[video] == pytest.approx(2 * (true @ claimed) / (true.sum() + claimed.sum()))


@pytest.mark.parametrize("hits", [0, 5, 25])
def test_wilson_interval_agrees_with_scipy(hits):
    expected = stats.binomtest(hits, 25).proportion_ci(method="wilson")
    assert wilson_interval(hits, 25) == pytest.approx(list(expected), abs=1e-6)


@pytest.mark.parametrize("entries", [2, 20, 2000])
def test_threshold_agrees_with_scipy(entries):
    expected = stats.studentized_range.ppf(0.95, entries, np.inf) / np.sqrt(2)
    assert critical_value(entries) == pytest.approx(expected, abs=2e-3)


def test_scores_that_are_equal_as_fractions_are_the_same_float():
    sizes = {"anger": 27, "fear": 25, "joy": 31, "relief": 26, "sadness": 25}
    labels = {f"{word}{n}": word for word, size in sizes.items() for n in range(size)}
    truth = scorer.make_truth("emotion", labels)

    def score_with(*hits):
        right = {
            f"{word}{n}" for word, count in zip(sizes, hits, strict=True) for n in range(count)
        }
        wrong = {
            video: "fear" if labels[video] == "joy" else "joy" for video in labels.keys() - right
        }
        return scorer.score(truth, scorer.make_predictions(truth.manifest, labels | wrong)).score

    assert len({score_with(13, fear, 15, 15, 27 - fear) for fear in range(2, 26)}) == 1
