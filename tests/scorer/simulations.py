"""Made-up challenges for any rules, in which all systems are equally good unless given skill."""

import numpy as np

import scorer
from scorer.metrics.matching import EventTable
from tests.scorer.made_up import each_subtask


class Challenge:
    """Labels hold for a whole spell of frames, and a video that is hard for one is hard for all."""

    def __init__(self, rules, rng, videos=80, frames=6):
        self.rules, self.rng, self.hardness = rules, rng, rng.random(videos)
        self.frames = frames if rules.unit == "frame" else 1
        ids = tuple(f"v{number}" for number in range(videos))
        self.manifest = scorer.Manifest(rules, ids, (frames,) * videos)
        self.shape = rules.width, videos
        self.actual = self.drawn()
        self.truth = scorer.Truth(self.manifest, self.actual)

    def spells(self, by_video):
        return by_video.repeat(self.frames, axis=-1)

    def drawn(self):
        if self.rules.has_events:  # in each of three places, an event may start early or late
            shape = self.shape[1], 3
            videos, places = np.nonzero(self.rng.random(shape) < 0.5)
            onsets = 100 * places + self.rng.integers(20, size=len(videos))
            classes = self.rng.integers(len(self.rules.classes), size=len(videos))
            return EventTable(videos, onsets, onsets + 20, classes).cells(shape[0])
        if self.rules.values == "real":
            level = self.spells(self.rng.uniform(-0.5, 0.5, self.shape))
            return level + self.rng.uniform(-0.5, 0.5, level.shape)
        count = 2 if self.rules.targets else len(self.rules.classes)
        return self.spells(self.rng.integers(count, size=self.shape))

    def entry(self, skill=0.0):
        wrong = self.spells(self.rng.random(self.shape) < self.hardness - skill)
        guess = np.where(wrong, self.drawn(), self.actual)
        confidences = None
        if self.rules.ranked_by.needs_confidences:
            confidences = guess + self.rng.random(guess.shape)
        return scorer.score(self.truth, scorer.Predictions(self.manifest, guess, confidences))


class People:
    """People differ in their labels and in how hard they are, and each system suits some better.

    `draw` takes a new sample of people. Each has between the two numbers of `videos`.
    """

    def __init__(self, rules, rng, people, videos=(4, 16)):
        self.rules, self.rng, self.people = rules, rng, people
        counts = np.linspace(*videos, people).astype(int)
        ids = tuple(f"v{number:05}" for number in range(counts.sum()))
        person = np.repeat(np.arange(people), counts)
        frames = 3 if rules.unit == "frame" else 1
        self.manifest = scorer.Manifest(rules, ids, (frames,) * len(ids))
        self.subjects = scorer.Subjects(unsplit=dict(zip(ids, map(str, person), strict=True)))
        self.person, self.numbers = person.repeat(frames), person

    def each(self, *shape):
        """Draws a standard normal number for each person, and gives it to all their rows."""
        return self.rng.normal(size=(*shape, self.people))[..., self.person]

    def noise(self, rules):
        return self.rng.normal(size=(rules.width, len(self.person)))

    def draw(self):
        self.ease = self.each()
        self.by_subtask = [self._labels(rules) for rules in each_subtask(self.rules)]
        self.actual = np.vstack(self.by_subtask)
        self.truth = scorer.Truth(self.manifest, self.actual, subjects=self.subjects)
        for truth in self.truth, *self.truth.by_subtask.values():
            truth.subject_numbers = self.numbers  # saves matching the same names every time
        return self

    def _labels(self, rules):
        if rules.has_events:  # each video has three places where one may be
            shape = 3, len(self.person)
            self.is_event = self.each() / 2 + self.rng.normal(size=shape) > 0
            self.classes = self.rng.integers(len(rules.classes), size=shape)
            return self._events(self.is_event, self.classes)
        level = self.each(rules.width) / 2 + self.noise(rules)
        if rules.values == "real":
            return np.tanh(level / 3)
        if rules.targets:
            return level > np.linspace(0, 1.2, len(level))[:, np.newaxis]
        return (level * 3).astype(int) % len(rules.classes)

    def _events(self, is_event, classes):
        videos, places = np.nonzero(is_event.T)
        table = EventTable(videos, 100 * places, 100 * places + 20, classes[places, videos])
        return table.cells(len(self.person))

    def entry(self, skill=0.0, resample=None):
        ease = 0.6 + skill + 0.7 * self.ease + 0.7 * self.each()
        subtasks = zip(each_subtask(self.rules), self.by_subtask, strict=True)
        guesses, confidences = zip(
            *(self._guess(*subtask, ease) for subtask in subtasks), strict=True
        )
        kept = None if self.rules.has_subtasks else confidences[0]
        predictions = scorer.Predictions(self.manifest, np.vstack(guesses), kept)
        return scorer.score(self.truth, predictions, resample=resample)

    def _guess(self, rules, actual, ease):
        """Gives a system's answers, and any confidences."""
        if rules.has_events:
            is_missed, is_confused = self.rng.logistic(size=(2, *self.is_event.shape)) > ease
            classes = (self.classes + is_confused) % len(rules.classes)
            return self._events(self.is_event ^ is_missed, classes), None
        if rules.values == "real":
            errors = (self.each(rules.width) / 2 + self.noise(rules)) * np.exp(-0.3 * ease) / 4
            return actual + errors, None
        if rules.targets:
            confidences = (actual - 0.5) * np.exp(0.4 * ease) + self.noise(rules)
            return confidences > 0, confidences
        is_wrong = self.rng.logistic(size=actual.shape) > ease
        others = self.rng.integers(1, len(rules.classes), actual.shape)
        return (actual + is_wrong * others) % len(rules.classes), None


class RareAus:
    """Each AU shows briefly in a few of 71 videos. Now and then a system loses the face for a
    whole video, and claims most AUs throughout."""

    rules = scorer.AuProtocol(range(1, 13), columns=12)
    videos = tuple(f"v{number}" for number in range(71))

    def __init__(self, rng):
        self.rng = rng
        self.actual = (rng.random((71, 1, 12)) < 0.04) & (np.arange(8)[:, None] < 2)
        self.truth = scorer.make_truth(self.rules, dict(zip(self.videos, self.actual, strict=True)))

    def entry(self):
        lost, found = self.rng.random((71, 1, 1)) < 0.02, self.rng.random((71, 1, 12)) < 0.8
        guess = dict(zip(self.videos, (self.actual | lost) & found, strict=True))
        return scorer.score(self.truth, scorer.make_predictions(self.truth.manifest, guess))


def ties(results):
    ranked = sorted(results, key=lambda result: result.score)
    if results[0].metric.higher_is_better:
        ranked.reverse()
    return scorer.tied_with_leader([r.score for r in ranked], [r.stored_profile() for r in ranked])
