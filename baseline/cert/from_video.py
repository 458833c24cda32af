"""The CERT method's entries when its channels are measured from the videos."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from baseline.cache import Features
from baseline.cert.channels import Channels
from baseline.cert.detector_training import DetectorTraining
from baseline.cert.detectors import Detectors, channels_by
from baseline.cert.direct import compare_inputs
from baseline.cert.edva import Measures, edva
from baseline.cert.emotion import CertEmotions, Dynamics
from baseline.cert.experiments import Experiments
from baseline.corpus import Corpus
from baseline.dataset import Track
from baseline.entries import Entry, enter
from baseline.learning.examples import Example
from baseline.subjects.clustering import NO_FACE, guess_subjects
from baseline.subjects.looks import cached_look
from baseline.workers import Workers
from scorer.problems import listed


def cert_entry(
    track: Track,
    corpus: Corpus[Features],
    aus: DetectorTraining,
    validate: bool,
    workers: Workers,
) -> Entry:
    """The detectors of both tracks learn from `aus`.

    Actors play in both tracks, so leaving one out means leaving them out of the AUs too.
    """
    everyone = {example.subject for example in corpus.examples}
    unseen = set() if track.name == "au" else _unseen_teachers(track, corpus, aus, workers)

    def train(examples: Sequence[Example[Features]]) -> Detectors | CertEmotions:
        detectors = aus.without(*unseen, *everyone - {example.subject for example in examples})
        if track.name == "au":
            return detectors
        dynamics = Dynamics.train(_measured(examples, detectors), track.protocol.classes)
        return CertEmotions(detectors, dynamics)

    entry = enter(train, corpus, aus.folds if validate else None, workers, f"CERT, {track.name}")
    if isinstance(model := entry.model, CertEmotions):
        _experiment(entry, model, corpus.examples, aus, unseen, workers)
        entry.notes += _overlaps(everyone, aus.subjects, unseen)
    return entry


def _experiment(
    entry: Entry,
    model: CertEmotions,
    examples: Sequence[Example[Features]],
    aus: DetectorTraining,
    unseen: set[str],
    workers: Workers,
) -> None:
    subjects = sorted({example.subject for example in examples})
    detectors = {
        s: aus.without(s, *unseen) for s in workers.track(subjects, "Leaving each subject out")
    }
    without: dict[str, list[Measures]] = {subject: [] for subject in subjects}
    for example in examples:
        versions = channels_by(detectors.values(), example.source)
        for videos, channels in zip(without.values(), versions, strict=True):
            videos.append(edva(channels))
    Experiments(_measured(examples, model.detectors), model.dynamics, without).add_to(entry)
    if aus.subjects:
        emotions = model.dynamics.emotions
        entry.findings["direct_training"] = compare_inputs(examples, emotions, detectors, aus.folds)


def _measured(examples: Sequence[Example[Any]], detectors: Detectors) -> list[Example[Channels]]:
    return [replace(example, source=detectors.channels(example.source)) for example in examples]


def _unseen_teachers(
    track: Track, corpus: Corpus[Features], aus: DetectorTraining, workers: Workers
) -> set[str]:
    """Find the AU training subjects whom the emotion track may count as unseen."""
    strangers = aus.subjects - {example.subject for example in corpus.examples}
    if not strangers or not corpus.test:
        return set()
    if strangers != aus.subjects:  # The tracks name their people alike.
        return strangers & track.test_subjects if track.test_subjects else strangers
    training = [example.source for example in corpus.examples]
    videos = [*(example.source for example in aus.examples), *training, *corpus.test.values()]
    people = guess_subjects(workers.map(cached_look, videos, "Telling subjects apart"))
    in_aus, in_emotions = people[: len(aus.examples)], people[len(aus.examples) :]
    unseen = set(in_emotions[len(training) :]) - set(in_emotions[: len(training)]) - {NO_FACE}
    by_face = {
        e.subject for e, person in zip(aus.examples, in_aus, strict=True) if person in unseen
    }
    return by_face | (strangers & track.test_subjects)


def _overlaps(trained: set[str], teachers: set[str], unseen: set[str]) -> Iterator[str]:
    if teachers and not teachers & trained:
        yield (
            "the two tracks share no subject's name, so the AU detectors were never trained "
            "without a subject who is left out. If the same people play in both, name them alike"
        )
    if unseen:
        yield (
            f"the AU detectors were trained without {listed(sorted(unseen))}, whom the "
            "person-independent partition may count as unseen"
        )
