"""A participant hands in a signed copy."""

import mimetypes
from typing import IO

from app.audit.log import record
from app.challenges.models import Challenge
from app.core.actor import Actor
from app.core.errors import Conflict, NotFound
from app.core.files import PDF, SCANS, Download, StoredFile, media_type_of, storing
from app.core.site import Db
from app.core.throttle import Throttle
from app.eula.gate import latest_agreement
from app.eula.models import Agreement
from app.eula.versions import get_version

_UPLOADS = Throttle("signed copies", limit=10, minutes=60)


def upload_signed(
    db: Db, actor: Actor, challenge: Challenge, version: int, content: IO[bytes]
) -> None:
    media_type = media_type_of(content, (PDF | SCANS).items(), "a PDF, PNG or JPEG")
    _UPLOADS.count(db, actor.user_id)
    with storing(db, content, media_type) as file, db.writing():
        if version != get_version(db, challenge).number:
            raise Conflict("The EULA has changed since you opened it. Sign the version below.")
        earlier = latest_agreement(db, actor.user_id, challenge)
        if earlier and earlier.state == "approved":
            raise Conflict("Your EULA is already approved.")
        if earlier and earlier.state == "pending":
            earlier.state = "replaced"
        db.add(
            Agreement(
                user_id=actor.user_id,
                challenge_id=challenge.id,
                version=version,
                file_id=db.insert(file).id,
                sha256=file.sha256,
                received_at=db.now,
                state="pending",
            )
        )
        detail = f"version {version}, SHA-256 {file.sha256}"
        record(db, actor, "eula.uploaded", detail, user_id=actor.id, challenge_id=challenge.id)


def signed_copy(db: Db, actor: Actor, agreement_id: int) -> Download:
    agreement = db.find(Agreement, agreement_id)
    may_read = actor.organises(agreement.challenge_id) or agreement.user_id == actor.user_id
    if not agreement.file_id or not may_read:
        raise NotFound
    file = db.find(StoredFile, agreement.file_id)
    return Download(file, f"signed-eula-{agreement.id}{mimetypes.guess_extension(file.media_type)}")
