"""Metrics for events. Matches never cross videos, so these too are sums over videos."""

from typing import NamedTuple

import numpy as np

from scorer.metrics.base import Array, Labels, Metric, divided
from scorer.metrics.matching import EventTable, matched


class Counts(NamedTuple):
    """The sums of both metrics, each by class."""

    true: Array
    predicted: Array  # those without a class count in the first
    spotted: Array  # the matches, by their true class
    named: Array  # the matches, by their predicted class
    right: Array  # the matches whose two classes agree


class SpottingF1(Metric):
    """F1 of the matched events, whatever their classes. By class, it gives the share spotted."""

    name, title, values = "spotting_f1", "Spotting F1", "events"
    in_full = "twice the number of matches, over the number of true and predicted events"
    class_title = "Share spotted"
    is_class_mean = False
    undefined = ""

    def sums(self, truth: Labels, predicted: Array) -> Array:
        ours, theirs = truth.events, EventTable.of(predicted[0])
        shape = len(truth.rules.classes), predicted.shape[1]
        true, claimed = (each.classes.clip(0) * shape[1] + each.videos for each in (ours, theirs))
        found, used = matched(ours, theirs)
        is_right = ours.classes[found] == theirs.classes[used]
        cells = Counts(true, claimed, true[found], claimed[used], true[found[is_right]])
        counts = [np.bincount(each, minlength=shape[0] * shape[1]) for each in cells]
        return np.array(counts, np.int32).reshape(-1, *shape)

    def by_class(self, totals: Array) -> Array:
        counts = Counts(*totals)
        return divided(counts.spotted, counts.true)

    def overall(self, totals: Array, zeros: int = 0) -> Array:
        return np.where(Counts(*totals).true.any(axis=0), self.by_video(totals), np.nan)

    def by_video(self, sums: Array) -> Array:
        """Gives 0 to a video that has only false alarms, and no score to one without any event."""
        counts = Counts(*sums.sum(axis=1))
        return divided(2 * counts.spotted, counts.true + counts.predicted)

    def has_examples(self, sums: Array) -> Array:
        return Counts(*sums).true > 0


class Strs(SpottingF1):
    """Spotting F1 times recognition F1.

    A class's score is the F1 of the events that were both spotted and given that class.
    """

    name, title = "strs", "STRS"
    in_full = (
        "the spot-then-recognise score: spotting F1 times recognition F1, which is the harmonic"
        " mean of the classes' mean precision and mean recall among the matched events"
    )
    class_title = "F1 of spotting and recognising"
    needs_classes = True

    def by_class(self, totals: Array) -> Array:
        counts = Counts(*totals)
        return divided(2 * counts.right, counts.true + counts.predicted, counts.true > 0)

    def by_video(self, sums: Array) -> Array:
        return np.asarray(super().by_video(sums) * recognition_f1(sums))

    def score(self, totals: Array, zeros: int = 0) -> float | None:
        """Drops the last digits, which depend on the order of adding, so that equal scores tie."""
        found = super().score(totals, zeros)
        return None if found is None else round(found, 12)


def recognition_f1(totals: Array) -> Array:
    """Scores the classes of the matched events. A class that has none counts as 0."""
    counts = Counts(*totals)
    precision = np.nan_to_num(divided(counts.right, counts.named)).mean(axis=0)
    recall = np.nan_to_num(divided(counts.right, counts.spotted)).mean(axis=0)
    return np.nan_to_num(divided(2 * precision * recall, precision + recall))
