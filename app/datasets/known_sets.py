"""The installation's labelled videos: those that participants hold or will get, and the hidden."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.orm import undefer

from app.core.files import StoredFile
from app.core.site import Db
from app.datasets.identities import Identities, Identity, given_away
from app.models.challenges import Challenge, Round, Track
from app.models.datasets import SPLIT_TITLES, ServedSet, TestSet, TrainingSet


@dataclass(frozen=True)
class KnownSet:
    title: str
    # Its track's classes or targets.
    classes: Iterable[str]
    videos: Identities
    # The track's id, if it is stored, and the name of the split or the test set.
    track_id: int | None = None
    name: str = ""
    # The videos that an import is about to add.
    new: frozenset[str] = field(default_factory=frozenset)

    def given_away_by(self, other: "KnownSet") -> dict[str, str]:
        """Finds this set's videos whose labels follow from the other's. Gives their ids there."""
        shared = set(map(str.casefold, self.classes)) & set(map(str.casefold, other.classes))
        return given_away(self.videos, other.videos, bool(shared))


def identities_of(stored: TrainingSet | TestSet) -> Identities:
    """Gives a stored set's identities. Until an old zip is read, only its files' are known."""
    return stored.identities or {
        video: Identity(hashes=[sha256] if sha256 else [], label="")
        for video, sha256 in stored.videos.items()
    }


def remember_served(db: Db, file: StoredFile) -> None:
    """Records, inside the caller's transaction, that a participant gets this zip with labels."""
    if db.scalar(select(ServedSet.id).filter_by(zip_sha256=file.sha256)):
        return
    if training := db.scalar(select(TrainingSet).filter_by(archive_id=file.id)):
        known = open_set(db, training)
        served = {"title": known.title, "classes": known.classes, "identities": known.videos}
        db.add(ServedSet(zip_sha256=file.sha256, **served))


def served_sets(db: Db) -> list[KnownSet]:
    """Lists every split that a participant has downloaded with its labels."""
    query = select(ServedSet).options(undefer(ServedSet.identities)).order_by(ServedSet.id)
    return [KnownSet(each.title, each.classes, each.identities) for each in db.scalars(query)]


def open_sets(db: Db) -> list[KnownSet]:
    """Lists the training and validation sets that are loaded, in all challenges."""
    query = select(TrainingSet).order_by(TrainingSet.id)
    return [open_set(db, each) for each in db.scalars(query).all()]


def hidden_sets(db: Db, also_of: Iterable[int] = ()) -> list[KnownSet]:
    """Lists the test sets that can still be entered, and all those of the tracks in `also_of`.

    They come without labels, or an organiser of another challenge could test guesses of them.
    """
    found, track_ids = [], set(also_of)
    for each in db.scalars(select(TestSet).order_by(TestSet.id)).all():
        if each.track_id in track_ids or not is_over(db, each):
            found.append(_known(db, each, f"test set “{each.name}”", each.name))
    return found


def is_over(db: Db, test_set: TestSet) -> bool:
    """Tells whether the test set has phases, and all of them have closed."""
    rounds = db.scalars(select(Round).filter_by(test_set_id=test_set.id)).all()
    return bool(rounds) and all(round_.phase.has_closed(db.now) for round_ in rounds)


def open_set(db: Db, training: TrainingSet) -> KnownSet:
    return _known(db, training, SPLIT_TITLES[training.split], training.split)


def _known(db: Db, stored: TrainingSet | TestSet, noun: str, name: str) -> KnownSet:
    track = db.find(Track, stored.track_id)
    title = f"the {track.slug} {noun} of {db.find(Challenge, track.challenge_id).slug}"
    return KnownSet(title, track.rules.classes, identities_of(stored), track.id, name)
