"""How a test set is divided, and when it is large enough to stay whole."""

from collections import Counter

import numpy as np
import pytest

import scorer
from app.labels.drawing import draw_private_part
from app.labels.probing import numbers_shown, safe_numbers
from benchmarks import probing, probing_tables
from tests.support import CASES

WORDS = scorer.preset("emotion").classes


def clips(words):
    return scorer.make_truth("emotion", {f"clip{at:04}": word for at, word in enumerate(words)})


def private_videos(truth, subject_of=None, seed=0):
    if subject_of:
        truth = truth.split_by(scorer.Subjects(test=subject_of))
    return set(np.array(truth.manifest.videos)[draw_private_part(truth, seed)].tolist())


def test_six_actors_are_drawn_whole_with_both_partitions_in_both_parts():
    subjects = scorer.load_subjects(CASES / "emotion" / "subjects.csv")
    truth = scorer.load_truth("emotion", CASES / "emotion" / "truth.zip", subjects)
    subject_of = subjects.subject_of(truth.manifest.videos)
    draws = {frozenset(private_videos(truth, seed=seed)) for seed in range(10)}
    assert len(draws) > 1
    for private in draws:
        public = subject_of.keys() - private
        assert not {subject_of[each] for each in private} & {subject_of[each] for each in public}
        assert 0.35 < len(private) / len(subject_of) < 0.65
        assert all(private & {*each} and public & {*each} for each in truth.partitions.values())


def test_without_subjects_each_class_is_halved_and_the_seed_decides():
    truth = clips(np.repeat(WORDS, [60, 31, 8, 2, 1]).tolist())
    for seed in range(5):
        counts = Counter(map(truth.labels, private_videos(truth, seed=seed)))
        assert [counts[word] for word in WORDS] in ([30, 15, 4, 1, 1], [30, 16, 4, 1, 1])
    assert private_videos(truth, seed=1) == private_videos(truth, seed=1)
    assert len(private_videos(truth, seed=1) - private_videos(truth, seed=2)) > 10


def test_ratings_are_spread_alike_over_both_parts():
    rules = scorer.Rules(unit="video", values="real", targets=("a",), range=(0, 99), metric="mse")
    truth = scorer.make_truth(rules, {f"clip{rating}": [rating] for rating in range(80)})
    quarters = Counter(int(video[4:]) // 20 for video in private_videos(truth))
    assert list(quarters.values()) == [10] * 4


@pytest.mark.parametrize(
    "subjects",
    ["a" * 20, "a" * 18 + "bb", "abcde" * 4],
    ids=["one subject", "one has nearly all", "each shows one class"],
)
def test_subjects_that_cannot_make_two_fair_parts_are_divided(subjects):
    truth = clips(WORDS * 4)
    private = private_videos(truth, dict(zip(truth.manifest.videos, subjects, strict=True)))
    assert Counter(map(truth.labels, private)) == dict.fromkeys(WORDS, 2)


def test_the_views_of_a_recording_stay_together_and_count_once():
    random = np.random.default_rng(0)
    recordings = {f"F00{at}_T1": random.integers(2, size=(9, 10)) for at in range(8)}
    views = {f"{id_}_{view}": each for id_, each in recordings.items() for view in range(1, 10)}
    truth = scorer.make_truth("fera2017-occurrence", views)
    assert list(Counter(video[:7] for video in private_videos(truth)).values()) == [9] * 4
    once = safe_numbers(scorer.make_truth("fera2017-occurrence", recordings))
    assert safe_numbers(truth) == pytest.approx(once)


def test_no_part_is_empty_and_one_video_has_no_parts():
    for words in (WORDS[:2], WORDS, WORDS[:1] * 2):
        assert 0 < len(private_videos(clips(words))) < len(words)
    assert draw_private_part(clips(WORDS[:1]), 0) is None


def test_a_rare_class_makes_a_large_set_easy_to_probe():
    even, uneven = clips(WORDS * 1000), clips(WORDS[:4] * 1245 + WORDS[4:] * 20)
    assert safe_numbers(even) == pytest.approx(5)
    assert safe_numbers(uneven) < 1


def test_partitions_and_the_full_analysis_show_more_numbers():
    folder = CASES / "emotion"
    truth = scorer.load_truth("emotion", folder / "truth.zip", folder / "subjects.csv")
    shown = [numbers_shown(truth, each) for each in ("none", "score", "rationed", "full")]
    assert shown == [1, 1, 2, 10]


@pytest.mark.parametrize("track", probing.KINDS.values(), ids=probing.KINDS)
def test_probing_gains_under_a_point_at_the_bound_and_more_far_below_it(track):
    videos = probing.smallest_safe_set(track, "rationed", 5)
    assert probing.mean_gain(track, videos, "rationed", 5, seeds=3)[0] < 1
    assert probing.mean_gain(track, videos // 20, "rationed", 5, seeds=10)[0] > 1


@pytest.mark.parametrize("track", probing_tables.KINDS.values(), ids=probing_tables.KINDS)
def test_rankings_and_events_are_simulated_as_scored_and_are_safe_at_the_bound(track):
    small = probing_tables.Simulation(track, 400, seed=0)
    answers = small.answers(small.expected)
    truth = scorer.load_truth(track.rules, track.by_video(small.labels.argmax(axis=0).tolist()))
    sent = answers if track.has_events else answers / probing_tables.LEVELS
    score = scorer.score(truth, track.by_video(sent.tolist())).score
    assert small.shown(answers, small.labels)[0] == pytest.approx(score)
    videos = probing_tables.smallest_safe_set(track, 5)
    assert probing_tables.mean_gain(track, videos, "rationed", 5, seeds=3)[0] < 1
    assert probing_tables.mean_gain(track, videos // 40, "rationed", 5, seeds=10)[0] > 1


def test_a_sum_is_no_safer_than_its_weakest_subtask():
    subtasks = probing_tables.SUMS["12 ratings' CCC + a rare target's F1"]
    assert probing_tables.gain_of_sum(subtasks, "rationed", 5, seeds=5)[0] < 1
