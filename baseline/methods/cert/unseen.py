"""Keeping the emotion track's held-out and unseen people out of the AU detectors' training."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from baseline.cache import Features
from baseline.data.corpus import Corpus
from baseline.learning.examples import Example
from baseline.subjects.clustering import NO_FACE
from baseline.subjects.looks import subjects_by_face
from baseline.workers import Workers


@dataclass(frozen=True)
class SharedPeople:
    """Which subjects of the AU track are which people of the emotion track."""

    unseen: set[str] = field(default_factory=set)  # Those that it may count as unseen.
    # For each of its training subjects, those with the same face under another name.
    aliases: dict[str, set[str]] = field(default_factory=dict)

    def to_leave_out(self, *held_out: str) -> set[str]:
        """Name the AU subjects that must not teach the detectors while these are held out."""
        return self.unseen.union(held_out, *(self.aliases.get(name, ()) for name in held_out))


def shared_people(
    aus: Sequence[Example[Features]], emotions: Corpus[Features], workers: Workers
) -> SharedPeople:
    """Match by name, and by face where the emotion track's training videos lack the name."""
    everyone = {example.subject for example in aus}
    strangers = everyone - {example.subject for example in emotions.examples}
    if not strangers:
        return SharedPeople()
    trained = [example.source for example in emotions.examples]
    tested = [video for split in emotions.unlabelled.values() for video in split.values()]
    videos = [*(example.source for example in aus), *trained, *tested]
    faces = dict(zip(videos, subjects_by_face(videos, workers), strict=True))

    def strangers_with(wanted: set[str]) -> set[str]:
        return strangers & {e.subject for e in aus if faces[e.source] in wanted - {NO_FACE}}

    aliases: dict[str, set[str]] = {}
    for example in emotions.examples:
        if others := strangers_with({faces[example.source]}):
            aliases.setdefault(example.subject, set()).update(others)
    if not tested:
        return SharedPeople(aliases=aliases)
    named = emotions.track.test_subjects
    if strangers != everyone and not named:  # Any stranger may be a test subject.
        return SharedPeople(strangers, aliases)
    unseen_faces = {faces[video] for video in tested} - {faces[video] for video in trained}
    return SharedPeople((strangers & named) | strangers_with(unseen_faces), aliases)
