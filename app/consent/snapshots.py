"""What the participants of each challenge can see and do, copied out of the database."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Text, cast, func, select

import scorer
from app.core.files import StoredFile
from app.models.challenges import Challenge, Phase, Post, Track
from app.models.datasets import SPLIT_TITLES, Extra, TestSet, TrainingSet
from app.models.eula import Agreement, EulaVersion

# A transaction that writes to none of these needs no comparison.
COMPARED_TABLES = frozenset(
    model.__tablename__
    for model in (
        Challenge,
        Track,
        Phase,
        Post,
        TrainingSet,
        TestSet,
        Extra,
        EulaVersion,
        Agreement,
    )
)


@dataclass(frozen=True)
class Split:
    """A training, validation or test set."""

    id: int
    title: str
    track: str
    # The name of the test set, or "" for the data that comes with the opening.
    test_set: str
    # Of a training set's labels, or of a test set's ids and frame counts. Empty if unknown.
    digest: str
    label_version: int
    # It can be megabytes long, so it is parsed only when it has changed.
    videos_json: str

    @property
    def videos(self) -> dict[str, str | None]:
        """Each video's id, with the hash of its media if the portal has them."""
        return dict(json.loads(self.videos_json))


@dataclass
class Snapshot:
    """One challenge. Whatever it can have several of is kept by its id or name."""

    slug: str = ""
    name: str = ""
    is_published: bool = False
    eula: Any = None
    # The number of agreements in each state.
    agreements: dict[str, int] = field(default_factory=dict)
    tracks: dict[str, scorer.Rules] = field(default_factory=dict)
    phases: dict[int, Phase] = field(default_factory=dict)
    splits: dict[str, Split] = field(default_factory=dict)
    extras: dict[str, Any] = field(default_factory=dict)
    posts: dict[int, Any] = field(default_factory=dict)

    def release_of(self, test_set: str) -> datetime | None:
        """Gives the time from which a test set is served or, for "", the training data."""
        phases = self.phases.values()
        if not test_set:
            return min((phase.opens_at for phase in phases), default=None)
        return min((p.test_release_at for p in phases if p.test_set == test_set), default=None)


def take_snapshots(connection: Connection) -> dict[int, Snapshot]:
    """Copies every challenge, by its id. It bypasses the session, whose rows may be changing."""
    found: dict[int, Snapshot] = defaultdict(Snapshot)
    rows = connection.execute
    for row in rows(select(Challenge.id, Challenge.slug, Challenge.name, Challenge.is_published)):
        found[row.id] = Snapshot(row.slug, row.name, row.is_published)
    for row in rows(select(EulaVersion.__table__).order_by(EulaVersion.number)):
        found[row.challenge_id].eula = row
    by_state = Agreement.challenge_id, Agreement.state
    for challenge_id, state, count in rows(select(*by_state, func.count()).group_by(*by_state)):
        found[challenge_id].agreements[state] = count
    for row in rows(select(Track.__table__).order_by(Track.id)):
        found[row.challenge_id].tracks[row.slug] = Track(stored_rules=row.rules).rules
    for row in rows(select(Phase.__table__).order_by(Phase.id)):
        found[row.challenge_id].phases[row.id] = Phase(**row._asdict())
    for post in rows(select(Post.id, Post.challenge_id, Post.kind, Post.title).order_by(Post.id)):
        found[post.challenge_id].posts[post.id] = post
    extras = select(Extra.__table__, StoredFile.sha256).outerjoin(StoredFile)
    for row in rows(extras.order_by(Extra.title)):
        found[row.challenge_id].extras[row.title] = row
    for challenge_id, split in _splits(connection):
        found[challenge_id].splits[split.title] = split
    return dict(found)


def title_of_test_set(track: str, name: str) -> str:
    return f"the {track} test set “{name}”"


def _splits(connection: Connection) -> list[tuple[int, Split]]:
    """Lists every split with the id of its challenge."""
    tracks, splits = select(Track.challenge_id, Track.slug), []
    training = tracks.add_columns(
        TrainingSet.id,
        TrainingSet.split,
        TrainingSet.report["digest"].as_string().label("digest"),
        cast(TrainingSet.videos, Text).label("videos"),
    )
    for row in connection.execute(training.join(TrainingSet).order_by(Track.id, TrainingSet.split)):
        title = f"the {row.slug} {SPLIT_TITLES[row.split]}"
        splits.append(
            (row.challenge_id, Split(row.id, title, row.slug, "", row.digest, 0, row.videos))
        )
    tests = tracks.add_columns(
        TestSet.id,
        TestSet.name,
        TestSet.manifest_digest.label("digest"),
        TestSet.label_version,
        cast(TestSet.videos, Text).label("videos"),
    )
    for test in connection.execute(tests.join(TestSet).order_by(Track.id, TestSet.name)):
        title = title_of_test_set(test.slug, test.name)
        split = Split(
            test.id, title, test.slug, test.name, test.digest, test.label_version, test.videos
        )
        splits.append((test.challenge_id, split))
    return splits
