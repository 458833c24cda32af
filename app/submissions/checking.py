"""The free check. It sees the public manifest and the caller's own uploads, and no labels."""

from collections.abc import Sequence

from sqlalchemy import bindparam, select

import scorer
from app.core.actor import Actor
from app.core.cache import Cache
from app.core.errors import Invalid
from app.core.site import Db
from app.core.tables import Json
from app.core.throttle import Throttle
from app.datasets.manifests import manifest_of, released_manifest
from app.models.challenges import Phase, Round
from app.models.submissions import Attempt, Submission

_CHECKS = Throttle("checks", limit=120, minutes=1)
# FERA 2011 stays below this limit on an upload's size, with room to spare.
_LARGE_UPLOAD = 48 * 2**20
_SAME_LABELS = (
    select(Submission.id, Submission.digest, Submission.test_set_id, Phase.slug, Phase.name)
    .join(Attempt, Attempt.submission_id == Submission.id)
    .join(Round, Round.id == Submission.round_id)
    .join(Round.phase)
    .where(Attempt.user_id == bindparam("user"), Round.track_id == bindparam("track"))
    .where(Submission.labels_digest == bindparam("labels"), Attempt.is_readable)
    .order_by(Submission.id)
)

_SAMPLES = Cache[bytes](size_of=len)


def check(
    db: Db, actor: Actor, round_: Round, uploads: Sequence[scorer.Upload]
) -> scorer.Predictions:
    manifest = released_manifest(db, actor, round_)
    _CHECKS.count(db, actor.user_id)
    return read_uploads(manifest, uploads)


def summary_of(db: Db, actor: Actor, round_: Round, predictions: scorer.Predictions) -> Json:
    """Sums up what was sent, and warns if an attempt on it would tell nothing new."""
    summary, digest = predictions.summary(), predictions.digest
    if scorer.is_sample(predictions):
        summary["warnings"].insert(0, "This is the sample submission, whose labels are arbitrary.")
    sought = {"user": actor.user_id, "track": round_.track.id, "labels": predictions.labels_digest}
    alike = db.connection().execute(_SAME_LABELS, sought).all()
    same = [each for each in alike if each.digest == digest]
    if alike and round_.phase.slug not in [each.slug for each in same]:
        earlier = f"Your submission #{alike[-1].id} in “{alike[-1].name}” has the same labels"
        summary["warnings"].insert(
            0,
            f"{earlier}, so this would get the same score. Entering it in this phase would "
            "still cost an attempt."
            if alike[-1].test_set_id == round_.test_set.id
            else f"{earlier}, and was for other test videos.",
        )
    return summary | {"scored_before": [{"id": each.id, "phase": each.slug} for each in same]}


def sample(db: Db, actor: Actor, round_: Round) -> bytes:
    manifest = released_manifest(db, actor, round_)
    key = (manifest.digest, manifest.track)
    return _SAMPLES.get(db.site, key, lambda: scorer.sample_submission(manifest))


def is_large(db: Db, round_: Round) -> bool:
    """Tells whether a round's uploads can take so much memory that they should take turns."""
    if not round_.loaded_set:
        return False
    return manifest_of(db, round_.loaded_set).limits.upload_bytes > _LARGE_UPLOAD


def read_uploads(manifest: scorer.Manifest, uploads: Sequence[scorer.Upload]) -> scorer.Predictions:
    if not uploads:
        raise Invalid("Choose a zip, a folder or the files with your predictions.", "file")
    for metric in manifest.rules.own_metrics:
        metric.require_installed()
    return scorer.read_predictions(manifest, uploads)
