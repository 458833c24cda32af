"""Who gets which zip, and when."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import bindparam, func, select

from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, Forbidden, NotFound
from app.core.files import Download, StoredFile
from app.core.formats import readable_time
from app.core.site import Db
from app.datasets.known_sets import remember_served
from app.eula.gate import require_reader
from app.models.challenges import MAIN_TEST_SET, Phase, Round
from app.models.datasets import TrainingSet

Split = Literal["train", "val", "test"]
_OPENING = select(func.min(Phase.opens_at)).filter_by(challenge_id=bindparam("challenge"))
_OPEN_SPLITS = (
    select(TrainingSet.split, StoredFile, _OPENING.scalar_subquery())
    .join(StoredFile, StoredFile.id == TrainingSet.archive_id)
    .where(TrainingSet.track_id == bindparam("track"))
    .order_by(TrainingSet.split)
)


@dataclass(frozen=True)
class Offer:
    """Size and hash are withheld until the release."""

    split: Split
    name: str
    released_at: datetime
    size: int | None
    sha256: str | None


def offers(db: Db, actor: Actor, round_: Round) -> list[Offer]:
    require_reader(db, actor, round_.challenge)
    found = []
    for split, (file, released_at) in _archives(db, round_).items():
        is_out = actor.organises(round_.challenge.id) or released_at <= db.now
        size, sha256 = (file.size, file.sha256) if is_out else (None, None)
        found.append(Offer(split, _file_name(round_, split), released_at, size, sha256))
    return found


def download(db: Db, actor: Actor, round_: Round, split: Split, note: str | None) -> Download:
    """Checks and records a download. `note` goes into the audit log, and is None for a HEAD."""
    require_reader(db, actor, round_.challenge)
    if split == "test" and not actor.organises(round_.challenge.id):
        round_.require_released(db.now)
    if not (found := _archives(db, round_).get(split)):
        raise NotFound("This split is not on the portal. The organisers may host it elsewhere.")
    file, released_at = found
    if db.now < released_at and not actor.organises(round_.challenge.id):
        raise Forbidden(f"These files are released on {readable_time(released_at)}.")
    if split == "test" and not round_.test_set.is_stripped:
        raise Conflict(
            "This download is being rebuilt after an upgrade. Try again in a while, "
            "and tell the organisers if it stays so."
        )
    name, challenge_id = _file_name(round_, split), round_.challenge.id
    if note is not None:
        with db.writing():
            detail = f"{name} {note}".strip()
            record(db, actor, "data.downloaded", detail, challenge_id=challenge_id)
            is_organiser = actor.organises(challenge_id) or actor.previews(challenge_id)
            if split != "test" and not is_organiser:
                remember_served(db, file)
        db.refresh(file)
    return Download(file, name)


def _archives(db: Db, round_: Round) -> dict[Split, tuple[StoredFile, datetime]]:
    rows = db.execute(_OPEN_SPLITS, {"track": round_.track.id, "challenge": round_.challenge.id})
    archives: dict[Split, tuple[StoredFile, datetime]] = {
        split: (file, opening) for split, file, opening in rows
    }
    if round_.loaded_set and round_.loaded_set.archive_id:
        file = db.find(StoredFile, round_.loaded_set.archive_id)
        archives["test"] = (file, round_.phase.test_release_at)
    return archives


def _file_name(round_: Round, split: Split) -> str:
    test_set = round_.phase.test_set
    suffix = f"-{test_set}" if split == "test" and test_set != MAIN_TEST_SET else ""
    return f"{round_.challenge.slug}-{round_.track.slug}-{split}{suffix}.zip"
