"""Divides clips into a training set and a test set, so that neither gives the other away.

In an acted corpus each person plays every class equally often, and participants can recognise the
person. Whatever is missing from that person's training clips must then be in their test clips. So
these hold the classes in the same shares as all of the person's clips, or the person is not tested.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass

import scorer
from app.core.errors import Invalid
from app.preparing.clips import Clip

# As in FERA 2011, where 3 of 10 people are in the test set only.
_UNSEEN_SHARE = 0.3
# Of the other people's clips, about every fourth is tested.
_TESTED_EVERY = 4
# How far a label's share of a person's test clips may exceed its share of all their clips.
_MOST_EXCESS = 0.15
# Ratings with more values than this are taken as measured, and not as levels of a design.
_MOST_LEVELS = 12
_MOSTLY = 0.75


@dataclass(frozen=True)
class Bound:
    """The clips whose split is settled by other data."""

    # Participants hold their labels, or will.
    public: Collection[Clip] = frozenset()
    # They are in another test set that can still be entered.
    hidden: Collection[Clip] = frozenset()


def named_subjects(subjects: Iterable[str], named: Sequence[str]) -> set[str]:
    """Gives the sheet's spelling of each name."""
    known = {scorer.subject_key(subject): subject for subject in sorted(subjects)}
    if strangers := [name for name in named if scorer.subject_key(name) not in known]:
        scorer.require_utf8(known.values())
        raise Invalid(
            f"The sheet has no subject {scorer.listed(strangers)}. "
            f"It has {scorer.listed(list(known.values()), 30) or 'none'}.",
            "unseen",
        )
    return {known[scorer.subject_key(name)] for name in named}


def split_clips(
    clips: Sequence[Clip], unseen: Collection[str], bound: Bound, rng: random.Random
) -> dict[str, list[Clip]]:
    """Gives each split's clips in a random order. Without `unseen`, those subjects are drawn.

    The draw does not depend on what is bound, so serving a split does not change the next one.
    """
    decoys = [clip for clip in clips if not clip.label]
    if len(decoys) == len(clips):
        raise Invalid("No row of the sheet has a label.")
    everything, clips = clips, [clip for clip in clips if clip.label]
    shuffled = rng.sample(clips, len(clips))
    subjects = sorted({clip.subject for clip in clips})
    rng.shuffle(subjects)
    unseen = _unseen(subjects, unseen, {clip.subject for clip in bound.public})
    conditions = _crossed_conditions(clips)
    is_measured = not _classes(clips[0]) and len(_labels(clips)) > _MOST_LEVELS
    tested = {*bound.hidden, *decoys}
    for subject, own in _grouped(shuffled, lambda clip: clip.subject).items():
        if subject in unseen:
            tested.update(own)
        elif is_measured:
            free = [clip for clip in own if clip not in bound.public]
            tested.update(free[: len(own) // _TESTED_EVERY] if len(_labels(own)) > 1 else ())
        else:
            tested.update(_balanced_draw(own, conditions, bound.public))
    # A new shuffle, or the clips that were drawn first would have the lowest ids.
    order = rng.sample(everything, len(everything))
    return {
        "train": [clip for clip in order if clip not in tested],
        "test": [clip for clip in order if clip in tested and clip not in bound.public],
    }


def _unseen(subjects: Sequence[str], named: Collection[str], seen: set[str]) -> set[str]:
    if known := sorted(seen.intersection(named)):
        raise Invalid(
            f"Participants have or will get the labels of subject {scorer.listed(known)}, "
            "who therefore cannot be unseen. Name others, or none.",
            "unseen",
        )
    count = max(1, round(_UNSEEN_SHARE * len(subjects)))
    unseen = set(
        named or [subject for subject in subjects if subject and subject not in seen][:count]
    )
    if len(unseen) == len(subjects):
        raise Invalid("No subject would be left for training. At least two are needed.", "unseen")
    return unseen


def _balanced_draw(own: list[Clip], conditions: list[int], public: Collection[Clip]) -> list[Clip]:
    """Draws one person's test clips: whole conditions if there are any, or some of each label."""
    if conditions:
        blocks = _blocks(own, conditions)
        free = [block for block in blocks if not any(clip in public for clip in block)]
        drawn = [clip for block in free[: _quarter(len(blocks))] for clip in block]
    else:
        drawn = []
        for alike in _grouped(own, _designed).values():
            drawn += [clip for clip in alike if clip not in public][: _quarter(len(alike))]
    is_fair = len(_labels(drawn)) > 1 and _top_share(drawn) <= _top_share(own) + _MOST_EXCESS
    return drawn if is_fair else []


def _crossed_conditions(clips: Sequence[Clip]) -> list[int]:
    """Finds the conditions, such as the sentence, in each of which a person plays every class.

    Participants can tell these too, so a condition is tested whole or not at all.
    """
    people = _grouped(clips, lambda clip: clip.subject)
    classes = {subject: len(_labels(own)) for subject, own in people.items()}
    found: list[int] = []
    count = len(people)
    for place in range(min(len(clip.conditions) for clip in clips)):
        tried = [*found, place]
        blocks = _blocks(clips, tried)
        whole = [b for b in blocks if len(_labels(b)) >= max(2, _MOSTLY * classes[b[0].subject])]
        if len(blocks) >= count + len(people) / 2 and sum(map(len, whole)) >= _MOSTLY * len(clips):
            found, count = tried, len(blocks)
    return found


def _blocks(clips: Iterable[Clip], conditions: Sequence[int]) -> list[list[Clip]]:
    """Groups the clips that have the same subject and the same value in each condition."""
    groups = _grouped(clips, lambda clip: (clip.subject, *(clip.conditions[n] for n in conditions)))
    return list(groups.values())


def _quarter(count: int) -> int:
    """Rounds to the nearest, so that one of two is tested, and none of one."""
    return (count + _TESTED_EVERY // 2) // _TESTED_EVERY


def _classes(clip: Clip) -> tuple[str, ...]:
    cells = (clip.label,) if isinstance(clip.label, str) else clip.label
    return tuple(cell for cell in cells if isinstance(cell, str))


def _designed(clip: Clip) -> Hashable:
    """Gives only the classes of a label. A study's design balances those, and not the ratings."""
    return _classes(clip) or clip.label


def _labels(clips: Iterable[Clip]) -> Counter[Hashable]:
    return Counter(map(_designed, clips))


def _top_share(clips: Sequence[Clip]) -> float:
    return max(_labels(clips).values()) / len(clips)


def _grouped(clips: Iterable[Clip], key: Callable[[Clip], Hashable]) -> dict[Hashable, list[Clip]]:
    groups = defaultdict(list)
    for clip in clips:
        groups[key(clip)].append(clip)
    return groups
