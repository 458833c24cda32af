"""Grouping videos into subjects by their looks."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from baseline.arrays import Array
from baseline.errors import BaselineError

MOST_SUBJECTS = 200
MOST_VIDEOS = 3000  # Clustering compares every pair.
STRANGERS = 1.0  # Looks this far apart are of different people.
FAINT_CLUSTERS = 0.25  # The silhouette below which data is usually said to have no structure.
NO_FACE = "no_face"


def guess_subjects(looks: Sequence[Array], count: int | None = None, least: int = 2) -> list[str]:
    """Name each look's subject. Without a `count`, the most distinct clusters are taken."""
    seen = [look for look in looks if len(look)]
    if count and count > len(seen):
        raise BaselineError(f"Only {len(seen)} videos show a face, so --count {count} is too many.")
    clusters = iter(_cluster(np.array(seen), count, least))
    return [f"subject{next(clusters) + 1:02d}" if len(look) else NO_FACE for look in looks]


def _cluster(looks: Array, count: int | None, least: int) -> list[int]:
    """Cut Ward's tree where the clusters are most distinct and none of them mixes strangers.

    With a `least` of 1, looks that show no clear clusters count as one person.
    """
    from scipy.cluster.hierarchy import cut_tree, linkage  # Slow to load, and `apply` needs none.
    from scipy.spatial.distance import pdist, squareform
    from sklearn.metrics import silhouette_score

    if len(looks) <= (count or max(least, 2)):
        return list(range(len(looks)))
    distances = pdist(looks)
    tree, square = linkage(distances, "ward"), squareform(distances)
    clearness = partial(silhouette_score, square, metric="precomputed")
    counts = [count] if count else list(range(max(least, 2), min(len(looks), MOST_SUBJECTS + 1)))
    cuts = list(cut_tree(tree, counts).T)
    if not count:
        # Silhouettes alone would part dark backdrops from light ones and stop there.
        cuts = [cut for cut in cuts if _widest(square, cut) < STRANGERS] or [np.arange(len(looks))]
    if len(cuts) > 1:
        cuts.sort(key=lambda cut: -clearness(cut))
    all_alike = least == 1 and not count and distances.mean() < STRANGERS
    if all_alike and (len(set(cuts[0])) == len(looks) or clearness(cuts[0]) < FAINT_CLUSTERS):
        return [0] * len(looks)
    return [int(cluster) for cluster in cuts[0]]


def _widest(distances: Array, cut: Array) -> float:
    """Find the greatest mean distance between the members of a cluster."""
    within = (distances[np.ix_(cut == cluster, cut == cluster)] for cluster in set(cut))
    return float(max(block.sum() / max(1, block.size - len(block)) for block in within))
