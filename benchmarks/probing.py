"""How much a participant gains by probing a test set, and whether the portal's rule covers it.

Usage: python -m benchmarks.probing

The prober has a calibrated model. It sends the model's answers, then versions in which the
doubtful answers of a random half of the videos are changed. Least squares on the rounded scores
tells it where the model errs, and its last attempt acts on that. Its best attempt counts.

Arrays are classes x videos x stretches. A stretch is a run of frames with one label, so a track by
video has one stretch a video.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

import scorer
from app.labels.probing import VIDEOS_PER_NUMBER, distances_from_median, effective_videos

ROUNDING_VARIANCE = 2 * 1e-4**2 / 12  # of the difference between two scores with four decimals
DOUBTFUL_SHARES = (0.03, 0.1, 0.3, 1)
BOLDNESS = (1, 2)


def f1(hits, claimed, positives):
    return 2 * hits / (positives + claimed + 1e-9)


def recall(hits, claimed, positives):
    return hits / (positives + 1e-9)


def ccc(products, answers, squares, labels, label_squares):
    covariance = products - answers * labels
    return 2 * covariance / (squares + label_squares - 2 * answers * labels)


def explained_variance(products, answers, squares, labels, label_squares):
    """Gives the mean squared error on a scale where a point is 1% of the labels' variance."""
    return 1 - (squares - 2 * products + label_squares) / (label_squares - labels**2)


@dataclass(frozen=True)
class Track:
    values: str
    classes: int
    metric: object
    stretches: int = 1
    # The share of a video's stretches in which the model makes one and the same error.
    shared_error: float = 0.7
    strength: float = 1.5


class Simulation:
    """Made-up labels, and a model whose probabilities or means are right on average."""

    def __init__(self, track, videos, seed):
        self.track, self.rng = track, np.random.default_rng(seed)
        self.shape = (track.classes, videos, track.stretches)
        signal = track.strength * self._alike_within_videos(self.rng.normal)
        # The commonest class is about eight times as common as the rarest.
        logits = signal + np.linspace(-3.5, -0.7, track.classes)[:, None, None]
        if track.values == "real":
            self.expected = signal / 2
            self.labels = self.expected + self._alike_within_videos(self.rng.normal)
            self.variance = np.ones(self.shape)
            return
        if track.values == "binary":
            self.expected = 1 / (1 + np.exp(-logits))
            self.labels = 1.0 * (logits + self._alike_within_videos(self.rng.logistic) > 0)
        else:
            self.expected = np.exp(logits) / np.exp(logits).sum(axis=0)
            self.labels = one_hot(logits + self._alike_within_videos(self.rng.gumbel))
        self.variance = self.expected * (1 - self.expected)

    def _alike_within_videos(self, draw):
        classes, videos, stretches = self.shape
        is_shared = self.rng.random((videos, stretches)) < self.track.shared_error
        return np.where(is_shared, draw(size=(classes, videos, 1)), draw(size=self.shape))

    def sums(self, answers, labels, spread=0):
        """Gives the metric's arguments for each video, as means over the whole set."""
        cells = [answers * labels, answers, labels]
        if self.track.values == "real":
            cells = [answers * labels, answers, answers**2, labels, labels**2 + spread]
        return np.array([each.sum(axis=2) for each in cells]) / answers[0].size

    def score(self, answers):
        return self.track.metric(*self.sums(answers, self.labels).sum(axis=2)).mean()

    def slopes(self, answers):
        """Gives what one more hit, and one more claim, is expected to add to each class's score."""
        totals = self.sums(answers, self.expected, self.variance).sum(axis=2)
        steps = 1e-7 * np.eye(len(totals))[:2, :, None]
        before = self.track.metric(*totals)
        return [(self.track.metric(*(totals + step)) - before) / 1e-7 for step in steps]

    @cached_property
    def _worth(self):
        """The slopes at the answers that suit the metric best."""
        answers = self.expected
        for _ in range(4):
            hit, claim = (slope[:, None, None] for slope in self.slopes(answers))
            answers = self._likeliest(hit * self.expected + claim)
        return hit, claim

    def _likeliest(self, worth):
        return one_hot(worth) if self.track.values == "class" else 1.0 * (worth > 0)

    def answers(self, expected):
        if self.track.values != "real":
            hit, claim = self._worth
            return self._likeliest(hit * expected + claim)
        # CCC is highest for answers that vary as much as the labels do.
        stretch = np.hypot(1, 1 / self.expected.std()) if self.track.metric is ccc else 1
        return stretch * expected

    def second_choices(self, answers):
        """Gives other answers, and how much each is expected to lose."""
        if self.track.values == "real":
            signs = self.rng.choice([-0.5, 0.5], (*self.shape[:2], 1))
            return answers + signs, np.zeros(self.shape)
        hit, claim = self._worth
        worth = hit * self.expected + claim
        if self.track.values == "binary":
            return 1 - answers, abs(worth) / hit
        others = one_hot(np.where(answers, -np.inf, worth))
        return others, ((answers - others) * worth).sum(axis=0, keepdims=True)


def one_hot(worth):
    return 1.0 * (worth == worth.max(axis=0))


def worth_in_probes(track, feedback):
    """The full analysis is taken to tell as much as one probe for each of its numbers a class."""
    if feedback != "full":
        return 1
    return track.classes if track.values == "class" else 2


def probe(simulation, feedback, attempts):
    """Gives the gain of each way to probe: by the share of doubtful answers, then by boldness."""
    first = simulation.answers(simulation.expected)
    others, losses = simulation.second_choices(first)
    honest, gains = simulation.score(first), []
    for share in (1,) if simulation.track.values == "real" else DOUBTFUL_SHARES:
        changed = np.where(losses <= np.quantile(losses, share), others, first)
        luckiest, correction = _send_probes(simulation, first, changed, feedback, attempts)
        for boldness in BOLDNESS:
            last = simulation.answers(simulation.expected + boldness * correction)
            gains.append(max(luckiest, simulation.score(last), honest) - honest)
    return gains


def _send_probes(simulation, first, changed, feedback, attempts):
    """Gives the best score among the probes, and what they say should be added to the model."""
    track, change = simulation.track, changed - first
    videos = np.flatnonzero(change.any(axis=(0, 2)))
    probes = attempts - 1 if feedback == "none" else attempts - 2
    worth = worth_in_probes(track, feedback)
    rows = 1 if track.values == "class" else track.classes
    halves = simulation.rng.random((rows, len(videos), 1 + probes * worth), np.float32) < 0.5
    halves[..., 0] = False
    if halves.shape[2] == 2:
        halves[..., 1] = True
    halves = np.broadcast_to(halves.astype(float), (track.classes, *halves.shape[1:]))

    def class_scores(labels, spread=0):
        before = simulation.sums(first, labels, spread)
        steps = (simulation.sums(changed, labels, spread) - before)[:, :, videos]
        moved = (steps.transpose(1, 0, 2) @ halves).transpose(1, 0, 2)
        return track.metric(*(before.sum(axis=2, keepdims=True) + moved))

    true, foreseen = class_scores(simulation.labels), class_scores(simulation.expected, 1)
    luckiest = true.mean(axis=0)[: 1 + probes].max()
    if feedback == "none":
        return luckiest, 0

    # The covariance of each label with the hits that the change wins in its video.
    deviation, alike = np.sqrt(simulation.variance), track.shared_error**2
    in_video = (change * deviation).sum(axis=2, keepdims=True)
    covariance = deviation * (alike * in_video + (1 - alike) * change * deviation)
    variance = (change * covariance).sum(axis=2)[:, videos, None]
    design = halves[..., 1:] * simulation.slopes(first)[0][:, None, None] / first[0].size
    gram = (design * variance).transpose(0, 2, 1) @ design
    if feedback == "score":
        true, foreseen = true.mean(axis=0, keepdims=True), foreseen.mean(axis=0, keepdims=True)
        design, gram = design / track.classes, gram.mean(axis=0, keepdims=True) / track.classes
    surprises = true.round(4) - foreseen
    surprises = (surprises[:, 1:] - surprises[:, :1])[..., None]
    weights = np.linalg.solve(gram + ROUNDING_VARIANCE * np.eye(gram.shape[1]), surprises)
    correction = np.zeros(first.shape)
    correction[:, videos] = covariance[:, videos] * (design @ weights)
    return luckiest, correction


def mean_gain(track, videos, feedback, attempts, seeds):
    """Gives the mean and spread, in points, of the way to probe that gains most on average."""
    simulations = (Simulation(track, videos, seed) for seed in range(seeds))
    gains = 100 * np.array([probe(each, feedback, attempts) for each in simulations])
    best = gains[:, gains.mean(axis=0).argmax()]
    return best.mean(), best.std(ddof=1)


KINDS = {
    "12 AUs, F1": Track("binary", 12, f1),
    "One rare target, F1": Track("binary", 1, f1),
    "5 classes, mean recall": Track("class", 5, recall),
    "8 classes, macro F1": Track("class", 8, f1),
    "2 ratings, CCC": Track("real", 2, ccc),
    "One rating, MSE": Track("real", 1, explained_variance),
}
# The feedback and attempts that are tried at the bound.
SETTINGS = (("none", 10), ("score", 10), ("rationed", 5), ("rationed", 50), ("full", 4))
KNOWN_SIZES = {
    "FERA's 134 clips": (KINDS["5 classes, mean recall"], 134, (3, 5, 50)),
    "FERA's 71 AU videos": (replace(KINDS["12 AUs, F1"], stretches=5), 71, (3, 5, 50)),
    "ABAW's 141 AU videos": (replace(KINDS["12 AUs, F1"], stretches=50), 141, (5,)),
    "ABAW's 228 expression videos": (
        replace(KINDS["8 classes, macro F1"], stretches=50),
        228,
        (5,),
    ),
    "ABAW's 162 valence videos": (replace(KINDS["2 ratings, CCC"], stretches=50), 162, (5,)),
    "100,000 independent frames": (KINDS["12 AUs, F1"], 100_000, (50,)),
    "100,000 frames in 100 videos": (replace(KINDS["12 AUs, F1"], stretches=50), 100, (50,)),
}


def smallest_safe_set(track, feedback, attempts):
    """Gives the fewest videos that the portal's rule takes for safe."""
    sample = Simulation(track, 2000, seed=0)
    rows = sample.labels.reshape(track.classes, -1)
    if track.values != "class":
        rows = distances_from_median(rows, np.ones(rows.shape, bool))
    per_video = effective_videos(rows.reshape(sample.shape).sum(axis=2)) / 2000
    return round(VIDEOS_PER_NUMBER * attempts * worth_in_probes(track, feedback) / per_video)


def _cell(track, videos, feedback, attempts):
    cells = videos * track.classes * track.stretches
    seeds = int(np.clip(2_000_000 // cells, 3, 20))
    return "{:.2f} ± {:.2f}".format(*mean_gain(track, videos, feedback, attempts, seeds))


def at_the_bound():
    rows = []
    for unit, stretches in (("video", 1), ("frame", 5)):
        for name, kind in KINDS.items():
            track = replace(kind, stretches=stretches)
            gains = [_cell(track, smallest_safe_set(track, *each), *each) for each in SETTINGS]
            rows.append([f"{name}, by {unit}", *gains])
    headings = [f"{feedback}, {attempts}" for feedback, attempts in SETTINGS]
    return scorer.Table("Points gained on the smallest safe set", ["Track", *headings], rows)


def at_known_sizes():
    rows = [
        [name, str(attempts), _cell(track, videos, "rationed", attempts)]
        for name, (track, videos, tried) in KNOWN_SIZES.items()
        for attempts in tried
    ]
    return scorer.Table("Points gained with default feedback", ["Size", "Attempts", "Gain"], rows)


if __name__ == "__main__":
    for table in (at_known_sizes, at_the_bound):
        print(table().to_markdown(), flush=True)
