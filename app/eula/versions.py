"""The EULA's text. A published version never changes."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update

from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.site import Db
from app.core.text import Input, Markdown
from app.eula.gate import participant_addresses
from app.mail.outbox import queue
from app.models.challenges import Challenge
from app.models.eula import Agreement, EulaVersion, PaperCopy

STARTER_TEXT = """\
By signing, I agree to these terms for the challenge's videos and labels ("the data").

1. I use the data only for this challenge and its benchmark.
2. I work at an academic or other public institution. The data is not for private institutions.
3. I do not pass the data on. Each member of a team signs their own copy.
4. I do not label the test videos myself, or have them labelled.
"""


class NewVersion(Input, frozen=True):
    text: Markdown
    requires_signing_again: bool = False


def versions_of(db: Db, challenge: Challenge) -> Sequence[EulaVersion]:
    """Lists the versions, newest first. A challenge always has one."""
    query = select(EulaVersion).where(EulaVersion.challenge_id == challenge.id)
    return db.scalars(query.order_by(EulaVersion.number.desc())).all()


def get_version(db: Db, challenge: Challenge, number: int | None = None) -> EulaVersion:
    for version in versions_of(db, challenge):
        if number in (None, version.number):
            return version
    raise NotFound("The EULA has no such version.")


def publish_version(db: Db, actor: Actor, challenge: Challenge, new: NewVersion) -> bool:
    """Publishes a new version, and tells whether there was anything to change."""
    actor.require_organiser(challenge.id)
    with db.writing():
        earlier = versions_of(db, challenge)
        if earlier and earlier[0].text == new.text and not new.requires_signing_again:
            return False
        number = len(earlier) + 1
        db.add(
            EulaVersion(
                challenge_id=challenge.id, number=number, published_at=db.now, **new.model_dump()
            )
        )
        detail = f"version {number}"
        if new.requires_signing_again:
            detail += ", to be signed again"
            _ask_everyone_to_sign(db, challenge)
        record(db, actor, "eula.published", detail, challenge_id=challenge.id)
    return True


def _ask_everyone_to_sign(db: Db, challenge: Challenge) -> None:
    body = "The EULA has changed. Sign the new version to keep downloading and submitting:"
    for address in participant_addresses(db, challenge):
        queue(db, address, f"{challenge.name}: new EULA", body, f"/c/{challenge.slug}/eula")
    db.execute(
        update(Agreement)
        .where(Agreement.challenge_id == challenge.id, Agreement.state.in_(("pending", "approved")))
        .values(state="outdated")
    )
    db.execute(delete(PaperCopy).filter_by(challenge_id=challenge.id))
