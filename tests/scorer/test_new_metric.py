"""A metric is one small class, and everything else then works with it."""

import numpy as np
import pytest

import scorer
from tests.scorer.simulations import Challenge, ties


class MeanAbsoluteError(scorer.Metric):
    name, title, values = "own_mae", "Mean absolute error", "real"
    bounds, higher_is_better = (0, None), False

    def sums(self, truth, predicted):
        errors = np.abs(predicted - truth.values) * truth.scored
        return np.array([truth.sum_by_video(errors), truth.support])

    def by_class(self, totals):
        errors, cells = totals
        return errors / np.where(cells > 0, cells, np.nan)


@pytest.fixture
def rules():
    scorer.METRICS.append(metric := MeanAbsoluteError())
    yield scorer.rules_from_dict({"preset": "abaw-va", "metric": "own_mae"})
    scorer.METRICS.remove(metric)


def test_it_is_scored_shown_and_compared(rules, capsys):
    challenge = Challenge(rules, np.random.default_rng(0))
    better, worse = challenge.entry(skill=0.5), challenge.entry()
    assert worse.score == pytest.approx(np.abs(worse.predictions.values - challenge.actual).mean())
    low, high = worse.to_dict()["interval"]
    assert low < worse.score < high
    scorer.terminal.print_result(scorer.disclosed(worse.to_dict(), "everything"))
    assert capsys.readouterr().out.startswith("Mean absolute error")
    assert ties([worse, better]) == [True, False]
    assert scorer.compare_systems({"worse": worse, "better": better}).worse_than_best == ["worse"]
    assert "Lower is better" in scorer.describe(rules).scoring
