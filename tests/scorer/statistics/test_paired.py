"""Intervals and paired tests keep their claims, for every metric."""

import numpy as np
import pytest
from scipy import stats

import scorer
from tests.scorer.simulations import Challenge, RareAus, ties

PRESET_FOR = {"binary": "abaw-au", "class": "abaw-expr", "real": "abaw-va", "events": "megc-strs"}


def rules_for(metric, **keys):
    preset = PRESET_FOR[metric.values]
    return scorer.rules_from_dict({"preset": preset, "metric": metric.name, **keys})


RULES = [rules_for(metric) for metric in scorer.METRICS]
RULES += [rules_for(scorer.metrics_for("real")["ccc"], average="videos")]
RULES += [rules_for(scorer.metrics_for("class")["accuracy"], average="videos")]
every_metric = pytest.mark.parametrize(
    "rules", RULES, ids=lambda rules: f"{rules.values}-{rules.metric}-{rules.average}"
)


def test_equal_systems_are_seldom_told_apart_with_rare_aus():
    rng = np.random.default_rng(0)
    boards = [[board.entry() for _ in range(6)] for board in map(RareAus, [rng] * 200)]
    pairs = [board[at : at + 2] for board in boards for at in (0, 2, 4)]
    # 600 runs of a true 5% stay under 8% in 999 cases of 1,000.
    assert np.mean([scorer.compare(*pair).significant for pair in pairs]) < 0.08
    assert np.mean([not all(ties(pair)) for pair in pairs]) <= 0.05
    assert np.mean([not all(ties(board)) for board in boards]) <= 0.05


@pytest.mark.slow
@every_metric
def test_false_alarms(rules, monkeypatch):
    monkeypatch.setattr("scorer.statistics.permutation.PERMUTATIONS", 500)
    rng = np.random.default_rng(1)
    challenges = (Challenge(rules, rng, videos=40) for _ in range(200))
    boards = [[challenge.entry() for _ in range(4)] for challenge in challenges]
    # 200 runs of a true 5% lie between 1.5% and 9% in 99 cases of 100.
    assert 0.015 <= np.mean([scorer.compare(*board[:2]).significant for board in boards]) <= 0.09
    assert np.mean([not all(ties(board)) for board in boards]) <= 0.07


@pytest.mark.slow
@every_metric
def test_coverage(rules):
    rng = np.random.default_rng(2)
    true = Challenge(rules, rng, videos=30_000).entry().score
    challenges = (Challenge(rules, rng, videos=150) for _ in range(200))
    intervals = [challenge.entry().to_dict()["interval"] for challenge in challenges]
    assert 0.9 <= np.mean([low <= true <= high for low, high in intervals]) <= 0.99


@every_metric
@pytest.mark.parametrize("videos", [150, 3000])
def test_a_clearly_better_system_is_told_apart(rules, videos):
    challenge = Challenge(rules, np.random.default_rng(3), videos)
    better, worse = challenge.entry(skill=0.6), challenge.entry()
    assert ties([worse, better, better]) == [True, True, False]
    assert scorer.compare(better, worse).better == 0
    comparison = scorer.compare(worse, better)
    assert (comparison.better, comparison.significant) == (1, True)
    assert comparison.interval[0] * comparison.interval[1] > 0
    assert scorer.compare(better, better).p_value == 1


@pytest.mark.parametrize("rules", [each for each in RULES if not each.ranked_by.needs_confidences])
def test_the_p_value_is_scipys(rules):
    challenge = Challenge(rules, np.random.default_rng(4), videos=7)
    results = challenge.entry(skill=0.4), challenge.entry()
    values = np.concatenate([result.predictions.values for result in results], axis=1)
    by_video = np.array(np.split(values, 14, axis=1))

    def score_of(chosen):
        guess = scorer.Predictions(challenge.manifest, np.hstack(by_video[chosen]))
        return scorer.score(challenge.truth, guess).score

    expected = stats.permutation_test(
        (np.arange(7), np.arange(7, 14)),
        lambda a, b: score_of(a) - score_of(b),
        permutation_type="samples",
        vectorized=False,
    )
    assert scorer.compare(*results).p_value == pytest.approx(expected.pvalue)


def test_the_interval_of_very_many_clips_has_the_width_that_theory_gives():
    challenge = Challenge(scorer.preset("emotiw"), np.random.default_rng(5), videos=30_000)
    result = challenge.entry()
    low, high = result.to_dict()["interval"]
    width = 2 * 1.96 * np.sqrt(result.score * (1 - result.score) / 30_000)
    assert low < result.score < high
    assert high - low == pytest.approx(width, rel=0.1)
    assert len(result.stored_profile()) <= 1100


def test_a_distance_depends_on_its_own_pair_alone():
    challenge = Challenge(RareAus.rules, np.random.default_rng(6))
    results = [challenge.entry(skill) for skill in (0.3, 0.2, 0.1, 0)]
    leader, *others = (result.stored_profile() for result in results)
    alone = [scorer.distances_from(leader, [profile])[0] for profile in others]
    assert scorer.distances_from(leader, others * 200) == pytest.approx(alone * 200)
    assert 0 < alone[0] < alone[1] < alone[2]
    assert scorer.distances_from(leader, []) == []


def test_results_against_other_labels_cannot_be_compared():
    rng = np.random.default_rng(7)
    with pytest.raises(ValueError, match="same labels"):
        scorer.compare(*(Challenge(RULES[0], rng).entry() for _ in range(2)))
