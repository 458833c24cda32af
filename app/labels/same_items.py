"""Tells whether two test sets hold some of the same labelled items, whatever they are called.

Ids such as test_001 recur in unrelated sets, and one clip can have unrelated labels in two tracks.
So a pair of items counts only by its labels, and only where chance does not explain them.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np
from sqlalchemy import select

import scorer
from app.core.cache import Cache
from app.core.site import Db
from app.labels.hidden import LabelVersion, truth_of
from app.models.datasets import TestSet

# Two unrelated sets are taken for the same less often than this.
_FALSE_ALARM = 1e-6
# How many videos, and what share of a set, must agree frame by frame if nothing else pairs them.
_FEWEST_SEQUENCES, _SMALLEST_SHARE = 3, 0.1

Labels = Mapping[str, Hashable]
_OVERLAPS: Cache[bool] = Cache(lambda _: 0)


def shares_items(db: Db, seen_set_id: int, test_set: TestSet) -> bool:
    """Tells whether two test sets have had labelled items in common, in any label version."""
    if seen_set_id == test_set.id:
        return True
    seen_set = db.find(TestSet, seen_set_id)
    media = test_set.archive_id, seen_set.archive_id

    def versions(of: TestSet) -> Sequence[LabelVersion]:
        return db.scalars(select(LabelVersion).filter_by(test_set_id=of.id)).all()

    def key(ours: LabelVersion, theirs: LabelVersion) -> Hashable:
        # An import that is rolled back leaves its ids to the next one, which has another time.
        return ours.id, ours.uploaded_at, theirs.id, theirs.uploaded_at, media

    def compare(ours: LabelVersion, theirs: LabelVersion) -> bool:
        return overlap(truth_of(db, ours), test_set.videos, truth_of(db, theirs), seen_set.videos)

    return any(
        _OVERLAPS.get(db.site, key(ours, theirs), partial(compare, ours, theirs))
        for ours, theirs in product(versions(test_set), versions(seen_set))
    )


def overlap(
    one: scorer.Truth,
    one_media: Mapping[str, str | None],
    other: scorer.Truth,
    other_media: Mapping[str, str | None],
) -> bool:
    """Pairs the items by media, id and order, and tells whether any pairing's labels agree.

    The media are given as each video's SHA-256, where it is known.
    """
    if one.rules.has_subtasks or other.rules.has_subtasks:
        pairs = product(one.each_subtask, other.each_subtask)
        return any(overlap(first, one_media, second, other_media) for first, second in pairs)
    ours, theirs = _labels(one, other), _labels(other, one)
    if not ours:
        return False
    our_files, their_files = _by_file(one_media), _by_file(other_media)
    same_files = our_files.keys() & their_files.keys()
    if any(ours.get(our_files[sha], 0) == theirs.get(their_files[sha], 1) for sha in same_files):
        return True
    by_id = [(ours[video], theirs[video]) for video in ours.keys() & theirs.keys()]
    by_order = list(zip(ours.values(), theirs.values(), strict=False))
    if ours == theirs or _beyond_chance(by_id) or _beyond_chance(by_order):
        return True
    sequences = {ours[video] for video in _changing(one)} & set(theirs.values())
    return len(sequences) >= max(_FEWEST_SEQUENCES, _SMALLEST_SHARE * min(len(ours), len(theirs)))


def _labels(truth: scorer.Truth, other: scorer.Truth) -> Labels:
    """Gives a digest of each video's labels, for the classes that both sets have.

    Classes go by name or, where the two have as many and no name in common, by their order.
    """
    names, others = ([name.casefold() for name in each.rules.classes] for each in (truth, other))
    if (truth.rules.values, truth.rules.unit) != (other.rules.values, other.rules.unit):
        return {}
    if truth.rules.has_events:
        videos = truth.manifest.videos
        return {video: tuple(event[:2] for event in truth.labels(video)) for video in videos}
    rows = [names.index(name) for name in sorted(set(names) & set(others))]
    if not rows and len(names) == len(others):
        rows = list(range(len(names)))
    if not rows:
        return {}
    if truth.raw.dtype == np.object_:
        return dict(zip(truth.manifest.videos, truth.raw[0], strict=True))
    has_row_per_class = len(truth.values) == len(names)
    cells = (truth.values if has_row_per_class else truth.positive)[rows] + 0  # -0.0 becomes 0.0
    return {
        video: hashlib.sha256(cells[:, span].tobytes()).digest()
        for video, span in truth.manifest.spans.items()
    }


def _by_file(media: Mapping[str, str | None]) -> dict[str, str]:
    """Finds the video of each file. A file that several videos share identifies none."""
    counts = Counter(media.values())
    return {sha: video for video, sha in media.items() if sha and counts[sha] == 1}


def _changing(truth: scorer.Truth) -> list[str]:
    """Lists the videos whose labels change more than once from frame to frame."""
    if truth.rules.has_events:
        return [video for video in truth.manifest.videos if len(truth.labels(video)) > 1]
    changes = (truth.values[:, 1:] != truth.values[:, :-1]).any(axis=0)
    spans = truth.manifest.spans.items()
    return [video for video, at in spans if np.count_nonzero(changes[at.start : at.stop - 1]) > 1]


def _beyond_chance(pairs: Sequence[tuple[Hashable, Hashable]]) -> bool:
    """Tests the number of agreeing pairs with the Chernoff bound on the binomial's tail."""
    if not pairs:
        return False
    ours, theirs = (Counter(side) for side in zip(*pairs, strict=True))
    chance = sum(count * theirs[label] for label, count in ours.items()) / len(pairs) ** 2
    agreed = sum(one == other for one, other in pairs) / len(pairs)
    if agreed <= chance:
        return False
    divergence = agreed * math.log(agreed / chance)
    if agreed < 1:
        divergence += (1 - agreed) * math.log((1 - agreed) / (1 - chance))
    return math.exp(-len(pairs) * divergence) < _FALSE_ALARM
