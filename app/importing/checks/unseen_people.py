"""Finds people whom a track counts as unseen, while other training data has the same names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations

from sqlalchemy import select

import scorer
from app.challenges.stored_sets import stored_test_sets, stored_training_sets
from app.core.site import Db
from app.datasets.known_sets import identities_of, is_over
from app.datasets.served_people import people_held
from app.datasets.subject_tables import served_people, subject_table
from app.importing.inspection import TrackContents
from app.models.challenges import Challenge, Track
from scorer.data.subjects import subject_key

# A challenge's short name and a track's.
Place = tuple[str, str]


@dataclass
class _People:
    seen: set[str] = field(default_factory=set)
    unseen: set[str] = field(default_factory=set)


def doubt_unseen_people(db: Db, slug: str, tracks: Sequence[TrackContents]) -> None:
    """Asks, and moves no partition, since one name may mean two people.

    Names are compared between tracks that have a video in common, and within a challenge. The
    latter is left to a track's own rule on outside data, if it has one.
    """
    query = select(Challenge.slug, Track).join(Track, Track.challenge_id == Challenge.id)
    stored = {(own, track.slug): track for own, track in db.execute(query).all()}
    loaded = {(slug, each.slug): each for each in tracks if each.subjects and each.splits}
    before = {place: _stored_people(db, track) for place, track in stored.items()}
    after = before | {
        place: _people(each.subjects, each.served_people) for place, each in loaded.items()
    }

    def hashes(place: Place) -> set[str]:
        return _hashes(db, stored.get(place), loaded.get(place))

    for place, own in loaded.items():
        held = _keys(people_held(db, own.stored).values())
        if names := (after[place].unseen - before.get(place, _People()).unseen) & held:
            _ask(own, names, place, "participants have downloaded the labels of")
    for tested, trained in permutations(after, 2):
        names = _in_both(after, tested, trained) - _in_both(before, tested, trained)
        track = loaded.get(tested) or loaded.get(trained)
        if not (names and track) or (tested not in loaded and _is_past(db, stored[tested])):
            continue
        rules = (loaded.get(tested) or stored[tested]).rules
        if (tested[0] == trained[0] and not rules.outside_data) or hashes(tested) & hashes(trained):
            _ask(track, names, tested, f"the track {trained[1]} of {trained[0]} trains on")


def _ask(track: TrackContents, names: set[str], tested: Place, reason: str) -> None:
    track.splits[0].doubts.append(
        f"Count {scorer.listed(sorted(names))} as unseen in the track {tested[1]} of {tested[0]}, "
        f"although {reason} subjects of the same name. If they are the same people, the person "
        "independent score comes out too high. To count them as seen, add a training row for "
        "each to subjects.csv."
    )


def _stored_people(db: Db, track: Track) -> _People:
    return _people(subject_table(db, track), served_people(db, track))


def _people(table: scorer.Subjects | None, served: Mapping[str, str]) -> _People:
    table = table or scorer.Subjects()
    seen = _keys([*table.train.values(), *table.val.values(), *served.values()])
    return _People(seen, _keys(table.test.values()) - seen)


def _keys(names: Iterable[str]) -> set[str]:
    return set(map(subject_key, set(names)))


def _in_both(people: Mapping[Place, _People], tested: Place, trained: Place) -> set[str]:
    return people.get(tested, _People()).unseen & people.get(trained, _People()).seen


def _is_past(db: Db, track: Track) -> bool:
    return all(is_over(db, each) for each in stored_test_sets(db, track).values())


def _hashes(db: Db, stored: Track | None, loaded: TrackContents | None) -> set[str]:
    """Gives the hashes by which a track's videos are recognised, the stored and the new."""
    splits = [identities_of(each) for each in stored_training_sets(db, stored).values()]
    splits += [identities_of(each) for each in stored_test_sets(db, stored).values()]
    splits += [each.identities for each in loaded.splits] if loaded else []
    return {hash_ for videos in splits for each in videos.values() for hash_ in each["hashes"]}
