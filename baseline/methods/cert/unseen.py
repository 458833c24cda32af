"""Keeping the people whom the emotion track counts as unseen out of its AU detectors."""

from collections.abc import Sequence

from baseline.cache import Features
from baseline.data.corpus import Corpus
from baseline.learning.examples import Example
from baseline.subjects.clustering import NO_FACE
from baseline.subjects.looks import subjects_by_face
from baseline.workers import Workers


def unseen_subjects(
    aus: Sequence[Example[Features]], emotions: Corpus[Features], workers: Workers
) -> set[str]:
    """Find the subjects of the AU examples whom the emotion track may count as unseen."""
    everyone = {example.subject for example in aus}
    strangers = everyone - {example.subject for example in emotions.examples}
    if not strangers or not emotions.unlabelled:
        return set()
    tested = emotions.track.test_subjects
    if strangers == everyone:  # The tracks do not name their people alike.
        return (strangers & tested) | _unseen_by_face(aus, emotions, workers)
    return strangers & tested if tested else strangers


def _unseen_by_face(
    aus: Sequence[Example[Features]], emotions: Corpus[Features], workers: Workers
) -> set[str]:
    trained = [example.source for example in emotions.examples]
    tested = [video for split in emotions.unlabelled.values() for video in split.values()]
    videos = [*(example.source for example in aus), *trained, *tested]
    people = dict(zip(videos, subjects_by_face(videos, workers), strict=True))
    unseen = {people[video] for video in tested} - {people[video] for video in trained} - {NO_FACE}
    return {example.subject for example in aus if people[example.source] in unseen}
