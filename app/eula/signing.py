"""A participant hands in a signed copy."""

import mimetypes
from typing import IO

from sqlalchemy import delete

from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, NotFound
from app.core.files import PDF, SCANS, Download, StoredFile, media_type_of, storing
from app.core.site import Db
from app.core.throttle import Throttle
from app.eula.gate import latest_agreement
from app.eula.versions import get_version
from app.models.accounts import User
from app.models.challenges import Challenge
from app.models.eula import Agreement, PaperCopy

_UPLOADS = Throttle("signed copies", limit=10, minutes=60)


def upload_signed(
    db: Db, actor: Actor, challenge: Challenge, version: int, content: IO[bytes]
) -> None:
    media_type = media_type_of(content, (PDF | SCANS).items(), "a PDF, PNG or JPEG")
    _UPLOADS.count(db, actor.user_id)
    with storing(db, content, media_type) as file, db.writing():
        if version != get_version(db, challenge).number:
            raise Conflict("The EULA has changed since you opened it. Sign the version below.")
        agreement = add_agreement(db, actor.user_id, challenge, version)
        agreement.file_id, agreement.sha256 = db.insert(file).id, file.sha256
        detail = f"version {version}, SHA-256 {file.sha256}"
        record(db, actor, "eula.uploaded", detail, user_id=actor.id, challenge_id=challenge.id)


def add_agreement(db: Db, user_id: int, challenge: Challenge, version: int) -> Agreement:
    """Adds a pending agreement, in the place of any copy that is still waiting."""
    user, earlier = db.find(User, user_id), latest_agreement(db, user_id, challenge)
    if user.deleted_at:
        raise Conflict("This account has been deleted.")
    if earlier and earlier.state == "approved":
        raise Conflict("Your EULA is already approved.")
    if earlier and earlier.state == "pending":
        earlier.state = "replaced"
    db.execute(
        delete(PaperCopy).filter_by(email_digest=user.email_digest, challenge_id=challenge.id)
    )
    return db.insert(
        Agreement(
            user_id=user.id,
            challenge_id=challenge.id,
            version=version,
            name=user.name,
            institution=user.institution,
            country=user.country,
            received_at=db.now,
            state="pending",
        )
    )


def signed_copy(db: Db, actor: Actor, agreement_id: int) -> Download:
    agreement = db.find(Agreement, agreement_id)
    may_read = actor.organises(agreement.challenge_id) or agreement.user_id == actor.user_id
    if not agreement.file_id or not may_read:
        raise NotFound
    file = db.find(StoredFile, agreement.file_id)
    return Download(file, f"signed-eula-{agreement.id}{mimetypes.guess_extension(file.media_type)}")
