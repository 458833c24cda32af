"""Divides clips into a training set and a test set, by subject."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence

import scorer
from app.core.errors import Invalid
from app.preparing.sheets import Clip

# As in FERA 2011, where 3 of 10 people are in the test set only.
_UNSEEN_SHARE = 0.3
# Of the other people's clips, every fourth is tested.
_TESTED_EVERY = 4


def choose_unseen(subjects: Collection[str], named: Sequence[str], rng: random.Random) -> list[str]:
    """Picks the people who have no training clip, unless they are named."""
    known = {scorer.subject_key(subject): subject for subject in sorted(subjects)}
    if strangers := [name for name in named if scorer.subject_key(name) not in known]:
        raise Invalid(
            f"The sheet has no subject {scorer.listed(strangers)}. "
            f"It has {scorer.listed(list(known.values()), 30)}.",
            "unseen",
        )
    unseen = {known[scorer.subject_key(name)] for name in named}
    if not unseen:
        count = max(1, round(_UNSEEN_SHARE * len(known)))
        unseen = set(rng.sample(list(known.values()), count))
    if len(unseen) == len(known):
        raise Invalid("No subject would be left for training. At least two are needed.", "unseen")
    return sorted(unseen)


def split_clips(
    clips: Sequence[Clip], unseen: Collection[str], rng: random.Random
) -> dict[str, list[Clip]]:
    """Gives each split's clips in a random order. Labels play no part in the draw."""
    by_subject = defaultdict(list)
    for clip in clips:
        by_subject[clip.subject].append(clip)
    splits: dict[str, list[Clip]] = {"train": [], "test": []}
    for subject, own in sorted(by_subject.items()):
        rng.shuffle(own)
        tested = len(own) if subject in unseen else len(own) // _TESTED_EVERY
        splits["test"] += own[:tested]
        splits["train"] += own[tested:]
    for each in splits.values():
        rng.shuffle(each)
    return splits
