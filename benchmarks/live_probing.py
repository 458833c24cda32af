"""Probes a running portal that allows 50 attempts, and reports what that gains.

Usage: python -m benchmarks.live_probing [SEEDS]

The prober has a model that gets about 70% of 134 clips right, and sends its answers first. Each
further attempt sends the likeliest labels that agree with all the scores shown so far. In the end
it enters the model's own answers and its best attempt, so that probing can only help it.
"""

import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

import fera
import scorer
from tests.app.parts.steps import TRUTH, load, phase
from tests.harness.portal import CLOSES, Portal
from tests.harness.servers import serving

CLIPS, WORDS = np.array(list(TRUTH)), np.array(scorer.preset("emotion").classes)
ROUNDING = 5.1e-5
STRENGTH = 1.65  # of the model's signal, against noise of variance 1


class Gains(NamedTuple):
    """Over the model's own answers: in the best score that was shown, and in the final ranking."""

    shown: float
    ranked: float


class Prober:
    """Its unknowns say for each clip and class whether the clip is scored and has that class."""

    def __init__(self, log_odds, rng):
        self.log_odds, self.rng = log_odds, rng
        self.limits, self.scored_clips, self.sent = [], len(log_odds), set()

    def learn(self, answers, result):
        overall = result["partitions"]["overall"]
        self.scored_clips = overall["videos"]
        for number, shown in enumerate(overall["classes"].values()):
            for sign in (1, -1) if shown["score"] is not None else ():
                row = np.zeros(self.log_odds.shape)
                row[:, number] = sign * ((answers == number) - shown["score"]) - ROUNDING
                self.limits.append(row.ravel())

    def next_answers(self):
        believed = self._likeliest() if self.limits else np.zeros(self.log_odds.shape)
        answers = np.where(believed.max(axis=1) > 0.5, believed.argmax(1), self.log_odds.argmax(1))
        while answers.tobytes() in self.sent:  # the same answers would teach nothing
            answers = (self.log_odds + self.rng.gumbel(size=self.log_odds.shape)).argmax(axis=1)
        self.sent.add(answers.tobytes())
        return answers

    def _likeliest(self):
        clips, classes = self.log_odds.shape
        costs = self.log_odds.max(axis=1, keepdims=True) - self.log_odds
        found = linprog(
            costs.ravel(),
            np.vstack([*self.limits, np.kron(np.eye(clips), np.ones(classes))]),
            np.r_[np.zeros(len(self.limits)), np.ones(clips)],
            np.ones((1, costs.size)),
            [self.scored_clips],
        )
        return found.x.reshape(costs.shape)


def probe_portal(folder, seed, attempts=50, **settings):
    rng = np.random.default_rng(seed)
    labels = rng.integers(len(WORDS), size=len(CLIPS))
    signal = STRENGTH * np.eye(len(WORDS))[labels]
    prober = Prober(STRENGTH * (signal + rng.normal(size=signal.shape)), rng)
    with closing(Portal(folder)) as portal:
        load(portal, phase(attempts=attempts, **settings), labels=by_clip(labels), private=None)
        token, receipts = portal.person("prober").token, []
        with serving(portal.app) as url, fera.connect(url, token) as client:
            for number in range(attempts):
                answers = prober.next_answers()
                receipts.append(client.submit("emotion", by_clip(answers), method=str(number)))
                prober.learn(answers, receipts[-1].result)
            honest, best = receipts[0], max(receipts, key=lambda each: each.score)
            for receipt in (honest, best) if honest.part == "public" else ():
                client.choose(receipt.id)
            portal.now = CLOSES
            (entry,) = client.leaderboard("emotion").entries
            deserved = client.status().submissions[0].private_score or honest.score
    return Gains(best.score - honest.score, entry.score - deserved)


def by_clip(answers):
    return dict(zip(CLIPS.tolist(), WORDS[answers].tolist(), strict=True))


if __name__ == "__main__":
    seeds, rows = int(sys.argv[1]) if sys.argv[1:] else 10, []
    for setting in ("default", "off"):
        with TemporaryDirectory() as scratch:
            runs = [
                probe_portal(Path(scratch, str(s)), s, private_part=setting) for s in range(seeds)
            ]
        points = 100 * np.array(runs).T
        rows.append([setting, *(f"{each.mean():.1f} ± {each.std(ddof=1):.1f}" for each in points)])
    headings = ["Private part", "Points gained in the score shown", "In the final ranking"]
    print(scorer.Table("", headings, rows).to_markdown())
