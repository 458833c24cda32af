"""A round is one track in one phase: the thing that is entered, counted and ranked."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, select

import scorer
from app.challenges.catalogue import is_visible
from app.challenges.models import MAIN_TEST_SET, Challenge, Phase, Track
from app.core.actor import Actor
from app.core.errors import Forbidden, NotFound
from app.core.formats import readable_time
from app.core.site import Db
from app.datasets.models import TestSet
from app.eula.gate import require_reader

_ROUNDS = (
    select(Challenge, Phase, Track, TestSet)
    .join(Phase, Phase.challenge_id == Challenge.id)
    .join(Track, Track.challenge_id == Challenge.id)
    .outerjoin(TestSet, (TestSet.track_id == Track.id) & (TestSet.name == Phase.test_set))
    # A phase with a test set of its own offers only the tracks that have that set.
    .where(TestSet.id.is_not(None) | (Phase.test_set == MAIN_TEST_SET))
    .order_by(Phase.opens_at, Phase.id, Track.kind)
)
_ROUNDS_BY_SLUG = _ROUNDS.where(Challenge.slug == bindparam("slug"))
_ROUND_BY_IDS = _ROUNDS.where(Phase.id == bindparam("phase"), Track.id == bindparam("track"))


@dataclass(frozen=True)
class Round:
    challenge: Challenge
    phase: Phase
    track: Track
    loaded_set: TestSet | None

    @property
    def test_set(self) -> TestSet:
        if not self.loaded_set:
            raise Forbidden("The organisers have not loaded this track's test set yet.")
        return self.loaded_set

    @property
    def label_version(self) -> int:
        """The version that this round's scores are shown under."""
        current = self.loaded_set.label_version if self.loaded_set else 0
        return int(self.phase.final_labels.get(self.track.kind, current))

    @property
    def label(self) -> str:
        return f"{self.phase.slug}, {self.track.kind}"

    def require_released(self, now: datetime) -> None:
        if now < self.phase.test_release_at:
            when = readable_time(self.phase.test_release_at, self.phase.time_zone)
            raise Forbidden(f"The test set of “{self.phase.name}” is released on {when}.")

    def require_open(self, now: datetime) -> None:
        self.require_released(now)
        if self.phase.has_closed(now):
            closed = self.phase.closes_at or self.phase.finalised_at or now
            when = readable_time(closed, self.phase.time_zone)
            raise Forbidden(f"“{self.phase.name}” closed on {when}.")


def rounds_of(db: Db, actor: Actor, slug: str) -> list[Round]:
    rounds = [Round(*row) for row in db.execute(_ROUNDS_BY_SLUG, {"slug": slug})]
    return [round_ for round_ in rounds if is_visible(actor, round_.challenge)]


def current_of(rounds: list[Round], now: datetime) -> list[Round]:
    """For each track, its latest phase that has opened, or else its first."""
    current: dict[str, Round] = {}
    for round_ in rounds:
        if round_.phase.opens_at <= now or round_.track.kind not in current:
            current[round_.track.kind] = round_
    return [current[kind] for kind in sorted(current)]


def get_round(db: Db, actor: Actor, slug: str, kind: str, phase: str | None) -> Round:
    rounds = rounds_of(db, actor, slug)
    for round_ in rounds if phase else current_of(rounds, db.now):
        if round_.track.kind == kind and (not phase or round_.phase.slug == phase):
            return round_
    raise NotFound("There is no such challenge, track or phase.")


def round_by_ids(db: Db, phase_id: int, track_id: int) -> Round:
    row = db.execute(_ROUND_BY_IDS, {"phase": phase_id, "track": track_id}).first()
    if not row:
        raise NotFound("This phase or track no longer exists.")
    return Round(*row)


def manifest_of(db: Db, test_set: TestSet) -> scorer.Manifest:
    return db.site.memos["manifests"].get(
        (test_set.id, test_set.manifest_digest),
        lambda: scorer.Manifest.from_dict(test_set.manifest),
    )


def released_manifest(db: Db, actor: Actor, round_: Round) -> scorer.Manifest:
    require_reader(db, actor, round_.challenge)
    if not actor.is_organiser:
        round_.require_released(db.now)
    return manifest_of(db, round_.test_set)
