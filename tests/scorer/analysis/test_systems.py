"""The paper's table takes what an author has."""

from types import SimpleNamespace

import numpy as np
import pytest

import scorer
from tests.scorer.simulations import Challenge, People

RULES = scorer.preset("abaw-va")


def receipt(result, level="classes"):
    return SimpleNamespace(result=scorer.disclosed(result.to_dict(), level))


@pytest.fixture(scope="module")
def own():
    return People(RULES, np.random.default_rng(0), 12).draw()


@pytest.fixture(scope="module")
def sent():
    return Challenge(RULES, np.random.default_rng(1)).entry(skill=0.9)


def test_seeds_a_cross_validation_receipts_and_a_quoted_number(own, sent):
    seeds = [own.entry(skill=3) for _ in range(3)]
    validation = scorer.cross_validate(own.truth, 3, own.entry(skill=-3).predictions)
    given = {"Ours": seeds, "Folds": validation, "Sent": receipt(sent)}
    given |= {"Terse": receipt(sent, "score"), "Published": np.float32(0.5), "Runs": [0.25, 0.75]}
    systems, scores = scorer.compare_systems(given), [seed.score for seed in seeds]
    lines = systems.to_markdown().splitlines()
    assert lines[2].endswith(f"| **{np.mean(scores):.3f} ± {np.std(scores, ddof=1):.3f}** |")
    assert lines[3].startswith("| Folds (cross-validation) |")
    assert lines[4].startswith("| Sent (test set) |")
    assert lines[5].startswith("| Terse (test set) |  |  |")
    assert lines[6:8] == [
        "| Published (quoted) |  |  | 0.500 |",
        "| Runs (quoted) |  |  | 0.500 ± 0.354 |",
    ]
    assert "among the rows that were scored on the same videos" in lines[-1]
    assert (systems.best, systems.worse_than_best) == ("Ours", ["Folds"])
    assert list(systems.pairs) == [("Ours", "Folds")]
    frame = systems.to_frame()
    assert frame.Average["Ours"] == pytest.approx(np.mean(scores))
    assert list(frame.dtypes) == [float] * 3


def test_a_table_needs_no_result_of_ones_own(sent):
    assert "0.612" in repr(scorer.compare_systems({"Published": 0.612}))
    assert scorer.compare_systems({"Published": 1, "Sent": receipt(sent)}).best == "Sent"


def test_one_lucky_seed_is_no_evidence():
    challenge = Challenge(RULES, np.random.default_rng(2), videos=2000)
    steady = [challenge.entry(0.2) for _ in range(3)]
    erratic = [challenge.entry(skill) for skill in (0.1, 0.15, 0.7)]
    assert scorer.compare(erratic[2], steady[0]).significant
    assert not scorer.compare(erratic, steady).significant
    assert scorer.compare([challenge.entry(0.4) for _ in range(3)], steady).better == 0


def test_what_cannot_stand_in_one_table_is_refused(own, sent):
    other_track = Challenge(scorer.preset("emotiw"), np.random.default_rng(0)).entry()
    faults = {
        "divide by 100": 61.2,
        "withholds": SimpleNamespace(result=None),
        "same metric": receipt(other_track),
        "same signature": sent,
        "of one kind": [own.entry(), 0.5],
    }
    for phrase, given in faults.items():
        with pytest.raises(ValueError, match=phrase):
            scorer.compare_systems({"Ours": own.entry(), "Other": given})
    for given in "0.612", [], None, float("nan"):
        with pytest.raises(TypeError, match="Other must be a result"):
            scorer.compare_systems({"Other": given})
