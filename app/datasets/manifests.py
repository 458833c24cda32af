"""A test set's manifest: the public list of what is to be predicted."""

import scorer
from app.core.actor import Actor
from app.core.cache import Cache
from app.core.site import Db
from app.eula.gate import require_reader
from app.models.challenges import Round
from app.models.datasets import TestSet

_BYTES_PER_VIDEO = 500
_MANIFESTS = Cache[scorer.Manifest](lambda manifest: _BYTES_PER_VIDEO * len(manifest.videos))


def manifest_of(db: Db, test_set: TestSet) -> scorer.Manifest:
    return _MANIFESTS.get(
        db.site,
        (test_set.id, test_set.manifest_digest),
        lambda: scorer.Manifest.from_dict(test_set.manifest),
    )


def released_manifest(db: Db, actor: Actor, round_: Round) -> scorer.Manifest:
    require_reader(db, actor, round_.challenge)
    return manifest_if_released(db, actor, round_)


def manifest_if_released(db: Db, actor: Actor, round_: Round) -> scorer.Manifest:
    if not actor.organises(round_.challenge.id):
        round_.require_released(db.now)
    return manifest_of(db, round_.test_set)
