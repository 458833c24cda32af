"""Probing of the tracks that benchmarks/probing.py leaves out: rankings, events and weighted sums.

Usage: python -m benchmarks.probing_tables

A score here is a function of one table, which counts the videos by label and answer. A ranking's
answers are levels of confidence. Under events, each video has one stretch that may hold an event,
which is the hardest case for a rule that counts videos. Class 0 then means no event.

The prober has a calibrated model. It sends the model's answers, then versions with noise in the
model's outputs. Least squares on the rounded scores tells it where the model errs, and its last
attempt acts on that. Its best attempt counts.
"""

from dataclasses import dataclass, replace

import numpy as np

import scorer
from app.labels.probing import safe_numbers
from benchmarks import probing

LEVELS = 200
NOISES = (0.1, 0.3, 1, 3)
_STEP = 1e-3
_SAMPLE = 4000


def auc(table):
    negatives, positives = table[..., 0, :], table[..., 1, :]
    beaten = negatives.cumsum(-1) - negatives / 2
    return [(positives * beaten).sum(-1) / positives.sum(-1) / negatives.sum(-1)]


def average_precision(table):
    positives, videos = table[..., 1, ::-1], table.sum(-2)[..., ::-1]
    precisions = positives.cumsum(-1) / (videos.cumsum(-1) + 1e-9)
    return [(positives * precisions).sum(-1) / positives.sum(-1)]


def pearson(table):
    shares, levels = table / table.sum((-2, -1), keepdims=True), np.arange(table.shape[-1])
    label, (answer, square) = (
        shares[..., 1, :].sum(-1),
        (shares.sum(-2) @ levels**k for k in (1, 2)),
    )
    covariance = shares[..., 1, :] @ levels - label * answer
    return [covariance / np.sqrt(label * (1 - label) * (square - answer**2))]


def spotting_f1(table):
    """Gives the score, and then each class's share of spotted events."""
    matched, true = table[..., 1:, 1:].sum(-1), table[..., 1:, :].sum(-1)
    score = 2 * matched.sum(-1) / (true.sum(-1) + table[..., 1:].sum((-2, -1)))
    return [score, *np.moveaxis(matched / (true + 1e-9), -1, 0)]


def strs(table):
    """Gives the score, spotting F1, and each class's F1."""
    matched, spotting = table[..., 1:, 1:], spotting_f1(table)[0]
    hits = np.diagonal(matched, axis1=-2, axis2=-1)
    precision, recall = ((hits / (matched.sum(axis) + 1e-9)).mean(-1) for axis in (-2, -1))
    by_class = 2 * hits / (table[..., 1:, :].sum(-1) + table[..., 1:].sum(-2) + 1e-9)
    recognition = 2 * precision * recall / (precision + recall + 1e-9)
    return [spotting * recognition, spotting, *np.moveaxis(by_class, -1, 0)]


@dataclass(frozen=True)
class Track:
    # Gives the numbers that a result shows, starting with the score.
    metric: object
    # Each class's log odds, before what a video's content adds.
    logits: tuple[float, ...]

    @property
    def has_events(self):
        return self.metric in (spotting_f1, strs)

    @property
    def rules(self):
        keys = {"unit": "video", "metric": self.metric.__name__}
        if self.has_events:
            return keys | {"values": "events", "classes": list("abc"[: len(self.logits) - 1])}
        if self.metric is pearson:
            return keys | {"values": "real", "targets": ["y"], "range": [0, 1]}
        return keys | {"values": "binary", "targets": ["y"]}

    def by_video(self, values):
        """Gives labels or answers in the form that the scorer takes."""
        if self.has_events:
            values = [[(1, 9, "-abc"[number])] if number else [] for number in values]
        return {f"v{at}": value for at, value in enumerate(values)}


class Simulation:
    """Made-up labels, and a model whose probabilities are right on average: classes x videos."""

    def __init__(self, track, videos, seed):
        self.track, self.rng = track, np.random.default_rng(seed)
        self.logits = np.c_[[*track.logits]] + self.rng.normal(size=(len(track.logits), videos))
        self.expected = softmax(self.logits)
        self.labels = probing.one_hot(self.logits + self.rng.gumbel(size=self.logits.shape))
        self.width = len(track.logits) if track.has_events else LEVELS
        # What each answer adds to the score under each label, at the answers that suit it best.
        self.worth = np.eye(self.width)
        for _ in range(4 if track.has_events else 0):
            self.worth = self.slopes(self.answers(self.expected))[0]

    def answers(self, expected):
        if self.track.has_events:
            return (self.worth.T @ expected).argmax(axis=0)
        if self.track.metric is pearson:
            return (expected[1].clip(0, 1) * (LEVELS - 1)).round().astype(int)
        return expected[1].argsort().argsort() * LEVELS // expected.shape[1]

    def table(self, answers, labels):
        return np.array([np.bincount(answers, row, self.width) for row in labels])

    def shown(self, answers, labels):
        return np.array(self.track.metric(self.table(answers, labels)))

    def slopes(self, answers):
        """Gives numbers x labels x answers: what one more such video is expected to add."""
        table = self.table(answers, self.expected)
        steps = _STEP * np.eye(table.size).reshape(*table.shape, *table.shape)
        before = np.array(self.track.metric(table))[:, None, None]
        return (np.array(self.track.metric(table + steps)) - before) / _STEP


def softmax(logits):
    return np.exp(logits) / np.exp(logits).sum(axis=0)


def probe(simulation, feedback, attempts):
    """Gives the gain of each way to probe: by the amount of noise, then by boldness."""
    first, gains = simulation.answers(simulation.expected), []
    honest = simulation.shown(first, simulation.labels)[0]
    for noise in NOISES:
        shape = (attempts - (1 if feedback == "none" else 2), *simulation.logits.shape)
        noisy = simulation.logits + noise * simulation.rng.normal(size=shape)
        sent = [first, *(simulation.answers(softmax(each)) for each in noisy)]
        true = np.array([simulation.shown(each, simulation.labels) for each in sent])
        numbers = slice(None if feedback == "rationed" else 1)
        correction = 0 if feedback == "none" else _correction(simulation, sent, true, numbers)
        for boldness in probing.BOLDNESS:
            last = simulation.answers(simulation.expected + boldness * correction)
            gains.append(max(*true[:, 0], simulation.shown(last, simulation.labels)[0]) - honest)
    return gains


def _correction(simulation, sent, true, numbers):
    """Gives what the results of the probes say should be added to the model's probabilities."""
    expected = simulation.expected
    foreseen = np.array([simulation.shown(each, expected) for each in sent])
    surprises = (true.round(4) - foreseen)[:, numbers]
    slopes = np.array([simulation.slopes(each)[numbers][:, :, each] for each in sent])
    design = (slopes[1:] - slopes[0]).reshape(-1, *expected.shape)
    covariance = expected * (design - (design * expected).sum(axis=1, keepdims=True))
    gram = np.tensordot(design, covariance, axes=([1, 2], [1, 2]))
    gram += probing.ROUNDING_VARIANCE * np.eye(len(gram))
    weights = np.linalg.solve(gram, (surprises[1:] - surprises[0]).ravel())
    return np.tensordot(weights, covariance, axes=1)


def mean_gain(track, videos, feedback, attempts, seeds):
    """Gives the mean and spread, in points, of the way to probe that gains most on average."""
    simulations = (Simulation(track, videos, seed) for seed in range(seeds))
    gains = 100 * np.array([probe(each, feedback, attempts) for each in simulations])
    best = gains[:, gains.mean(axis=0).argmax()]
    return best.mean(), best.std(ddof=1)


def smallest_safe_set(track, attempts):
    """Gives the fewest videos that the portal's rule takes for safe."""
    labels = Simulation(track, _SAMPLE, seed=0).labels.argmax(axis=0).tolist()
    truth = scorer.load_truth(track.rules, track.by_video(labels))
    return round(_SAMPLE * attempts / safe_numbers(truth))


def gain_of_sum(subtasks, feedback, attempts, seeds):
    """Gives the gain on the smallest safe set of a sum of subtasks, each with a weight of 1.

    Each is probed as a track of its own, which overrates the prober, since in truth one attempt
    counts for all.
    """
    rules, columns = [], []
    for at, track in enumerate(subtasks):
        labels = probing.Simulation(track, _SAMPLE, seed=at).labels[:, :, 0]
        names = [f"s{at}_{number}" for number in range(track.classes)]
        keys = {"classes": names} if track.values == "class" else {"targets": names}
        keys |= {"metric": "ccc", "range": [-9, 9]} if track.values == "real" else {"metric": "f1"}
        rules.append({"name": f"s{at}", "values": track.values, **keys})
        columns += [labels.argmax(axis=0)] if track.values == "class" else list(labels)
    by_video = {f"v{at}": row for at, row in enumerate(np.transpose(columns))}
    truth = scorer.load_truth({"unit": "video", "parts": rules}, by_video)
    videos = round(_SAMPLE * attempts / safe_numbers(truth))
    gains = [probing.mean_gain(track, videos, feedback, attempts, seeds) for track in subtasks]
    means, spreads = np.transpose(gains)
    return means.sum(), np.linalg.norm(spreads)


KINDS = {
    "AUC, rare positives": Track(auc, (0, -4)),
    "AUC, even": Track(auc, (0, 0)),
    "AUC, rare negatives": Track(auc, (0, 5)),
    "Average precision, rare positives": Track(average_precision, (0, -4)),
    "A rating that is mostly 0, Pearson's r": Track(pearson, (0, -4)),
    "Spotting F1": Track(spotting_f1, (0, -1.5)),
    "Spotting F1, 3 classes": Track(spotting_f1, (0, -1.5, -2, -2.5)),
    "STRS, 3 classes": Track(strs, (0, -1.5, -2, -2.5)),
}
_RATINGS, _CLASSES = probing.KINDS["2 ratings, CCC"], probing.KINDS["8 classes, macro F1"]
SUMS = {
    "CCC + macro F1 + 12 AUs' F1": [_RATINGS, _CLASSES, probing.KINDS["12 AUs, F1"]],
    "12 ratings' CCC + a rare target's F1": [
        replace(_RATINGS, classes=12),
        probing.KINDS["One rare target, F1"],
    ],
}
SETTINGS = (("none", 10), ("score", 10), ("rationed", 5), ("rationed", 50))


def at_the_bound():
    rows = {name: [] for name in (*KINDS, *SUMS)}
    for feedback, attempts in SETTINGS:
        seeds = 20 if attempts < 50 else 3
        for name, track in KINDS.items():
            videos = smallest_safe_set(track, attempts)
            rows[name].append(mean_gain(track, videos, feedback, attempts, seeds))
        for name, subtasks in SUMS.items():
            rows[name].append(gain_of_sum(subtasks, feedback, attempts, min(seeds, 5)))
    cells = [
        [name, *("{:.2f} ± {:.2f}".format(*each) for each in row)] for name, row in rows.items()
    ]
    headings = [f"{feedback}, {attempts}" for feedback, attempts in SETTINGS]
    return scorer.Table("Points gained on the smallest safe set", ["Track", *headings], cells)


if __name__ == "__main__":
    print(at_the_bound().to_markdown())
