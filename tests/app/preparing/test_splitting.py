"""A person's training clips do not tell the labels of their test clips."""

import random
from collections import Counter
from itertools import product
from pathlib import Path

import pytest

from app.core.errors import Invalid
from app.preparing.clips import Clip
from app.preparing.splitting import Bound, split_clips

CLASSES = "abcdef"


def acted(takes, labels=CLASSES, is_named=True):
    """Ten people, each of whom plays every label in each take."""
    return [
        Clip(Path(f"{person}{label}{take}"), str(person), label, (str(take) * is_named, str(label)))
        for person, label, take in product(range(10), labels, range(takes))
    ]


def split(clips, seed=0, unseen=(), **bound):
    return split_clips(clips, unseen, Bound(**bound), random.Random(seed))


def seen_part(splits):
    seen = {clip.subject for clip in splits["train"]}
    return [clip for clip in splits["test"] if clip.subject in seen]


def rate_of_elimination(clips, group):
    """How often the commonest of the labels that a group's training clips lack is right."""
    right = tested = 0
    for seed in range(20):
        part = seen_part(split(clips, seed))
        lacking = Counter((group(clip), clip.label) for clip in part)
        right += sum(
            max(n for (own, _), n in lacking.items() if own == g) for g in set(map(group, part))
        )
        tested += len(part)
    return right / tested


@pytest.mark.parametrize("labels", [CLASSES, [(0.0,), (1.0,), (2.0,), (3.0,)]])
def test_with_one_clip_of_each_label_nobody_is_in_both_splits(labels):
    splits = split(acted(1, labels))
    assert (seen_part(splits), len(splits["test"])) == ([], 3 * len(labels))


@pytest.mark.parametrize("takes", [2, 3, 4, 8])
def test_elimination_does_no_better_than_chance(takes):
    assert rate_of_elimination(acted(takes, is_named=False), lambda clip: clip.subject) == 1 / 6
    by_take = rate_of_elimination(acted(takes), lambda clip: (clip.subject, clip.conditions[0]))
    assert by_take == 1 / 6


def test_a_design_with_gaps_and_extra_takes_gives_little_away():
    clips = random.Random(0).sample(acted(4), 220)
    assert rate_of_elimination(clips, lambda clip: (clip.subject, clip.conditions[0])) < 0.22
    second_takes = [clip for clip in acted(2) if clip.conditions[0] == "0" or clip.label in "ab"]
    assert rate_of_elimination(second_takes, lambda clip: clip.subject) == 1 / 6


def test_a_person_with_one_label_is_not_tested_as_seen():
    for labels in (CLASSES * 4, [(float(level),) for level in range(20)]):
        clips = [Clip(Path(f"{n}-{t}"), str(n), labels[n]) for n, t in product(range(20), range(8))]
        assert seen_part(split(clips)) == []


def test_about_a_quarter_of_a_natural_corpus_is_tested():
    rng = random.Random(0)
    for draw in (lambda: rng.choices("abc", (6, 3, 1))[0], lambda: (rng.random(),)):
        clips = [Clip(Path(str(n)), str(n % 10), draw()) for n in range(400)]
        assert len(seen_part(split(clips))) == pytest.approx(7 * 40 / 4, rel=0.15)


def test_the_ids_do_not_tell_seen_from_unseen():
    places = []
    for seed in range(20):
        splits = split(acted(4), seed)
        seen = seen_part(splits)
        places += [at / len(splits["test"]) for at, c in enumerate(splits["test"]) if c in seen]
    assert sum(places) / len(places) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("is_named", [True, False])
def test_bound_clips_stay_on_their_side_under_any_seed(is_named):
    clips = acted(4, is_named=is_named)
    first = split(clips)
    assert split(clips, public=set(first["train"])) == first
    for seed in range(1, 6):
        assert set(split(clips, seed, public=set(first["train"]))["test"]) == set(first["test"])
        assert not set(split(clips, seed, hidden=set(first["test"]))["train"]) & set(first["test"])
    with pytest.raises(Invalid, match="cannot be unseen"):
        split(clips, unseen=[first["train"][0].subject], public=set(first["train"]))
