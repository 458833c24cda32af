"""A track whose score is a weighted sum of subtasks over one file."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import scorer
from tests.scorer.builders import upload
from tests.scorer.made_up import by_video, truth_for

MOOD = {"name": "mood", "values": "class", "classes": ["calm", "cross", "glad"], "metric": "f1"}
PAIN = {"name": "pain", "values": "real", "targets": ["pain"], "range": [0, 10], "metric": "mse"}
SMILE = {"name": "smile", "values": "binary", "targets": ["smile"], "metric": "auc"}


def rules_of(*subtasks, **keys):
    return scorer.rules_from_dict({"unit": "video", "parts": list(subtasks)} | keys)


RULES = rules_of(MOOD | {"missing": -1}, PAIN | {"weight": -0.25}, SMILE | {"weight": 2})


def clips(count, seed, right=0.7):
    """Gives the same labels for every seed, and a system's guesses."""
    labels, noise = np.random.default_rng(count), np.random.default_rng(seed)
    truth = pd.DataFrame(
        {
            "video": [f"clip{number}" for number in range(count)],
            "mood": labels.choice(MOOD["classes"], count),
            "pain": labels.uniform(2, 8, count).round(2),
            "smile": labels.integers(2, size=count),
        }
    )
    return truth, truth.assign(
        mood=truth.mood.where(noise.random(count) < right, noise.choice(MOOD["classes"], count)),
        pain=(truth.pain + noise.normal(0, 1.4 - right, count)).round(3),
        smile=(right * truth.smile + noise.random(count)).round(2),
    )


def test_the_score_is_the_weighted_sum_and_each_subtask_has_its_own_gaps():
    truth, guess = clips(200, seed=1)
    known = truth.index % 4 > 0
    labels = scorer.load_truth(RULES, truth.assign(mood=truth.mood.where(known, "-1")))
    result = scorer.score(labels, upload(guess.to_csv(index=False), "all.csv"))
    right = {
        "mood": metrics.f1_score(truth.mood[known], guess.mood[known], average="macro"),
        "pain": metrics.mean_squared_error(truth.pain, guess.pain),
        "smile": metrics.roc_auc_score(truth.smile, guess.smile),
    }
    assert result.score == pytest.approx(right["mood"] - right["pain"] / 4 + 2 * right["smile"])
    shown = result.to_dict()["partitions"]["overall"]["classes"]
    assert {name: each["score"] for name, each in shown.items()} == pytest.approx(right)
    assert {name: each.score for name, each in result.by_subtask.items()} == pytest.approx(right)
    stored = scorer.Predictions.from_bytes(labels.manifest, result.predictions.to_bytes())
    assert scorer.score(labels, stored).score == result.score


def test_a_subtask_without_a_score_leaves_the_track_without_one():
    truth, guess = clips(30, seed=1)
    assert scorer.score(scorer.load_truth(RULES, truth.assign(mood=-1)), guess).score is None


def test_a_class_may_stand_under_the_heading_that_its_subtask_names():
    truth, guess = clips(30, seed=1)
    rules = rules_of(MOOD | {"label_column": "discrete"}, PAIN | {"weight": -1})
    manifest = scorer.load_truth(rules, truth).manifest
    forms = [guess.rename(columns={"mood": name}) for name in ("mood", "discrete", "label")]
    forms.append(forms[1].assign(mood="calm"))
    assert len({scorer.read_predictions(manifest, form).digest for form in forms}) == 1


def test_a_fault_is_worded_for_its_own_subtask():
    truth, guess = clips(30, seed=1)
    manifest = scorer.load_truth(RULES, truth).manifest
    with pytest.raises(scorer.Refused) as refusal:
        scorer.read_predictions(manifest, guess.assign(mood="gladd", pain=99, smile=np.inf))
    codes = {problem.code for problem in refusal.value.problems}
    assert codes == {"unknown_class", "out_of_range", "bad_confidence"}
    with pytest.raises(scorer.Refused, match=r"lacks columns.*pain"):
        scorer.read_predictions(manifest, guess.drop(columns="pain"))
    from_one = guess.assign(mood=guess.index % 2 + 1)
    assert "count from 1" in scorer.read_predictions(manifest, from_one).suspicions[0]


@pytest.mark.parametrize(
    ("subtasks", "keys", "message"),
    [
        ([MOOD], {}, "between 2 and 10 subtasks"),
        ([MOOD, PAIN], {}, "rewards a worse system"),
        ([MOOD, SMILE | {"weight": 0}], {}, "weight other than 0"),
        ([MOOD, SMILE | {"name": "Mood"}], {}, "name of its own"),
        ([SMILE, SMILE | {"name": "other"}], {}, "smile is listed twice"),
        ([MOOD, SMILE | {"unit": "frame"}], {}, "track's unit"),
        ([MOOD, SMILE | {"metric": "ccc"}], {}, "In the subtask .smile."),
        ([MOOD, SMILE], {"missing": -1}, "missing for each subtask"),
        ([MOOD, SMILE], {"metric": "f1"}, "metric for each subtask"),
    ],
)
def test_faulty_rules_are_explained(subtasks, keys, message):
    with pytest.raises(ValueError, match=message):
        rules_of(*subtasks, **keys)


def test_a_sum_of_errors_is_better_when_lower():
    other = PAIN | {"name": "fear", "targets": ["fear"], "metric": "mae"}
    assert not rules_of(PAIN, other).ranked_by.higher_is_better
    assert RULES.ranked_by.higher_is_better


def test_the_subtasks_are_shown_no_further_than_the_level_allows():
    rules = scorer.preset("abaw-mtl")
    result = scorer.score(truth_for(rules), by_video(rules, seed=1)).to_dict()
    shown = {
        level: json.dumps(scorer.disclosed(result, level))
        for level in ("score", "classes", "everything")
    }
    assert [level for level, text in shown.items() if '"AU12"' in text] == ["classes", "everything"]
    assert [level for level, text in shown.items() if "confusion" in text] == ["everything"]


def test_no_subtasks_signature_tells_the_decoys():
    truth, guess = clips(30, seed=1)
    labels = scorer.load_truth(RULES, truth[:20]).with_decoys(truth.video)
    result = scorer.score(labels, guess).to_dict()
    assert {subtask["result"]["signature"] for subtask in result["parts"]} == {
        labels.asked.signature
    }


def test_the_interval_covers_and_the_tests_raise_few_false_alarms():
    truth, guess = clips(12_000, seed=0)
    _, rival = clips(12_000, seed=1)
    _, better = clips(12_000, seed=2, right=0.95)
    everyone = scorer.load_truth(RULES, truth)
    results = [scorer.score(everyone, one) for one in (guess, rival, better)]
    rng, covered, alarms, untied, found = np.random.default_rng(0), [], [], [], []
    for run in range(200):
        sample = everyone.subset(rng.choice(truth.video, 80, replace=False))
        first, second, third = (
            scorer.score(sample, scorer.Predictions.gathered(sample.manifest, [one.predictions]))
            for one in results
        )
        covered.append(first.interval[0] <= results[0].score <= first.interval[1])
        scores, profiles = zip(
            *((r.score, r.stored_profile()) for r in (first, second)), strict=True
        )
        untied.append(not scorer.tied_with_leader(scores, profiles)[1])
        if run < 60:
            alarms.append(scorer.compare(first, second).significant)
        if run < 10:
            found.append(scorer.compare(first, third).better == 1)
    assert 0.91 <= np.mean(covered) <= 0.98
    assert np.mean(alarms) <= 0.1
    assert np.mean(untied) <= 0.07
    assert all(found)


def test_the_report_has_each_subtask(tmp_path):
    truth, guess = clips(60, seed=1)
    result = scorer.score(scorer.load_truth(RULES, truth), guess)
    result.write_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert all(text in page for text in ("By subtask", "Mood: Confusion matrix", "Pain: By target"))
    plotted = map(tuple, result.class_intervals(result.video_sums))
    assert list(plotted) == [subtask.interval for subtask in result.by_subtask.values()]
    with pytest.raises(ValueError, match=r"by_subtask\['mood'\]"):
        result.plot_confusion()
