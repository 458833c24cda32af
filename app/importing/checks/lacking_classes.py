"""Finds test labels that follow from the classes that a person's training videos lack."""

from collections import Counter, defaultdict
from math import log

from app.challenges.stored_sets import stored_training_sets
from app.core.site import Db
from app.datasets.identities import label_digest, with_labels
from app.datasets.known_sets import identities_of
from app.datasets.splits import LabelledVideos
from app.importing.checks.id_patterns import FALSE_ALARMS
from app.importing.inspection import TrackContents
from scorer import words
from scorer.data.subjects import subject_key


def doubt_lacking_classes(db: Db, track: TrackContents, title: str, test: LabelledVideos) -> None:
    """Asks if, beyond chance, no seen person is tested on a class that they have in training.

    That happens where each person acts each class once. It asks, since a design may intend it.
    """
    seen = test.truth.partitions.get("person_specific")
    if not (seen and test.subjects) or (track.rules.unit, track.rules.values) != ("video", "class"):
        return
    people = {words(video): subject_key(name) for video, name in test.subjects.by_video.items()}
    opened = {n: identities_of(s) for n, s in stored_training_sets(db, track.stored).items()}
    opened |= {n: with_labels(s.identities, s.truth) for n, s in track.training.items()}
    trained = defaultdict(set)
    for videos in opened.values():
        for video, identity in videos.items():
            trained[people.get(words(video))].add(identity["label"])
    labels = {video: label_digest(test.truth.labels(video)) for video in seen}
    counts, log_chance = Counter(labels.values()), 0.0
    for video, label in labels.items():
        if label in (own := trained[people.get(words(video))]):
            return
        log_chance += log(1 - sum(counts[each] for each in own) / len(seen))
    if log_chance < log(FALSE_ALARMS):
        test.doubts.append(
            f"Load {title}, although each label of its seen subjects is a class that the "
            "subject's training videos lack. Participants who recognise a face can work such "
            "labels out. To prevent that, keep each of these people in one split."
        )
