"""What was seen goes with the labelled items, whatever a test set or a challenge is called."""

import shutil

import numpy as np
import pytest

import scorer
from app.labels.same_items import overlap
from tests.app.labels.steps import give_up
from tests.app.teams.steps import set_phase
from tests.harness.data import emotions, true_emotions, write_dataset
from tests.harness.portal import BENCHMARK

ACCEPT = {"data": {"accept_unranked": "true"}}
WORDS = ["anger", "fear", "joy", "relief", "sadness"]


def test_another_name_for_the_test_set_brings_no_rank_back(contest):
    shutil.copytree(contest.dataset / "emotion/test", contest.dataset / "emotion/test-again")
    set_phase(contest, "benchmark", test_set="again")
    contest.load(folder=contest.dataset)
    curious, patient = contest.person("curious"), contest.person("patient")
    page = f"/submissions/{curious.scored(emotions(30))['id']}"
    assert "2 ranked attempts in “Benchmark”" in curious.text(page)
    give_up(curious)
    contest.now = BENCHMARK
    assert [each.scored(emotions(0))["unranked"] for each in (curious, patient)] == [
        "analysis",
        None,
    ]
    phases = contest.organiser().text("/admin/c/fera2011/phases")
    assert "Emotions: 1 person has seen the full analysis" in phases


def test_nor_does_another_challenge_with_the_same_labels(portal, tmp_path):
    curious, chair = portal.person("curious"), portal.organiser_of("fera2011", "chair")
    curious.scored(emotions(30))
    give_up(curious)
    portal.load(folder=write_dataset(tmp_path / "copy", 'slug = "copy"\nname = "Copy"'))
    patient, admin = portal.person("patient"), portal.organiser()
    for each in (curious, chair):
        admin.do("/admin/c/copy/agreements/paper", email=each.email)
    assert chair.submit(emotions(0), slug="copy").status_code == 409
    receipts = [
        each.scored(emotions(0), slug="copy", **ACCEPT) for each in (curious, chair, patient)
    ]
    assert [each["unranked"] for each in receipts] == ["analysis", "organiser", None]


def words(seed, count=134, name="test_{:03}"):
    drawn = np.random.default_rng(seed).choice(WORDS, count, p=[0.6, 0.1, 0.1, 0.1, 0.1])
    return {name.format(number): str(word) for number, word in enumerate(drawn, 1)}


def frames(seed, count=20, name="v{}"):
    rng = np.random.default_rng(seed)
    return {name.format(n): (rng.random((30, 12)) < 0.2).astype(int) for n in range(count)}


def are_linked(one, other, track="emotion", one_media=None, other_media=None, other_track=None):
    first = scorer.load_truth(track, one), one_media or {}
    second = scorer.load_truth(other_track or track, other), other_media or {}
    answer = overlap(*first, *second)
    assert overlap(*second, *first) == answer
    return answer


def test_items_are_known_after_a_fix_in_part_and_under_other_names():
    labels = true_emotions()
    ids = list(labels)
    assert are_linked(labels, labels | dict.fromkeys(ids[::10], "joy"))
    assert are_linked(labels, {video: labels[video] for video in ids[::4]})
    assert are_linked(labels, {f"clip_{video}": word for video, word in labels.items()})
    classes = scorer.rules_from_dict({"preset": "emotion", "classes": list("abcde")})
    relabelled = {video: "abcde"[WORDS.index(word)] for video, word in labels.items()}
    assert are_linked(labels, relabelled, other_track=classes)


def test_shuffled_items_are_known_by_their_media_or_their_frames():
    labels, order = words(0), np.random.default_rng(0).permutation(134)
    new_ids = {video: f"n{place}" for video, place in zip(labels, order, strict=True)}
    shuffled = {new_ids[video]: word for video, word in labels.items()}
    media = {video: f"hash of {video}" for video in labels}
    new_media = {new_ids[video]: sha for video, sha in media.items()}
    assert are_linked(labels, shuffled, one_media=media, other_media=new_media)
    part = {f"x{-n % 7}": each for n, each in enumerate(list(frames(0).values())[:7])}
    assert are_linked(frames(0), part | frames(1, 10), "abaw-au")


@pytest.mark.parametrize("count", [12, 134])
def test_unrelated_sets_with_the_same_ids_are_not_linked(count):
    assert not any(are_linked(words(seed, count), words(seed + 50, count)) for seed in range(50))


def test_other_labels_on_the_same_clips_are_not_linked():
    assert not are_linked(frames(0), frames(1), "abaw-au")
    media = {video: f"hash of {video}" for video in frames(0)}
    ratings = {video: each[:, :2] * 0.5 for video, each in frames(0).items()}
    assert not are_linked(frames(0), ratings, "abaw-au", media, media, "abaw-va")
