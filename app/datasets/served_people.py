"""The subjects of the videos that participants have downloaded, who count as seen for good."""

from collections.abc import Mapping
from dataclasses import replace

import scorer
from app.challenges.stored_sets import stored_training_sets
from app.core.site import Db
from app.datasets.known_sets import open_set, served_sets
from app.datasets.subject_tables import served_people, subject_table
from app.models.challenges import Track
from scorer import words


def people_held(db: Db, track: Track | None) -> dict[str, str]:
    """Gives the subject of each video that participants hold with labels, by the video's mark."""
    people, table = served_people(db, track), subject_table(db, track)
    if not table or not (served := served_sets(db)):
        return people
    subjects = {words(video): subject for video, subject in table.by_video.items()}
    for stored in stored_training_sets(db, track).values():
        known = open_set(db, stored)
        held = {video for each in served for video in known.given_away_by(each)}
        own = {video: stored.videos[video] for video in held if words(video) in subjects}
        people |= {mark: subjects[words(video)] for video, mark in marks_of(own).items()}
    return people


def marks_of(fingerprints: Mapping[str, str | None]) -> dict[str, str]:
    """Gives each video a lasting key, its "mark": its media's hash, or else its id."""
    return {video: sha256 or " ".join(words(video)) for video, sha256 in fingerprints.items()}


def with_people(table: scorer.Subjects, people: Mapping[str, str]) -> scorer.Subjects:
    """Adds a training row for each of these videos, under a name that is no video's id."""
    if table.unsplit:
        return table
    rows = {f"served earlier: {mark}": subject for mark, subject in sorted(people.items())}
    return replace(table, train=table.train | rows)
