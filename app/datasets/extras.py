"""Further files and links behind the EULA, such as features, a starter kit or media elsewhere."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import IO, Annotated, Literal

from pydantic import Field
from sqlalchemy import select

from app.audit.log import record
from app.challenges.lookup import phases_of
from app.core.actor import Actor
from app.core.errors import Forbidden, Invalid, NotFound
from app.core.files import Download, StoredFile, erase, storing
from app.core.site import Db
from app.core.text import Input, Line, Link, Slug, one_line
from app.eula.gate import require_reader
from app.models.challenges import Challenge
from app.models.datasets import Extra

MEDIA_TYPE = "application/octet-stream"
# The name of the test set that an extra is released with, or "" for the training data.
Release = Slug | Literal[""]


class NewLink(Input, frozen=True):
    title: Line
    url: Annotated[Link, Field(min_length=1)]
    test_set: Release = ""


@dataclass(frozen=True)
class OfferedExtra:
    """Address, size and hash are withheld until the release, whose time may not be set yet."""

    id: int
    title: str
    test_set: str
    released_at: datetime | None
    is_available: bool
    url: str = ""
    size: int | None = None
    sha256: str | None = None


def offered_extras(db: Db, actor: Actor, challenge: Challenge) -> list[OfferedExtra]:
    require_reader(db, actor, challenge)
    query = (
        select(Extra, StoredFile).outerjoin(StoredFile).where(Extra.challenge_id == challenge.id)
    )
    rows = db.execute(query.order_by(Extra.test_set, Extra.title)).all()
    releases = _releases(db, challenge) if rows else {}
    offered = []
    for extra, file in rows:
        release = releases.get(extra.test_set)
        is_out = actor.organises(challenge.id) or bool(release and release <= db.now)
        size, sha256 = (file.size, file.sha256) if file and is_out else (None, None)
        url = extra.url if is_out else ""
        offered.append(
            OfferedExtra(extra.id, extra.title, extra.test_set, release, is_out, url, size, sha256)
        )
    return offered


def _releases(db: Db, challenge: Challenge) -> dict[str, datetime]:
    """Gives the first release of each test set, and under "" that of the training data."""
    releases: dict[str, datetime] = {}
    for phase in phases_of(db, challenge):
        releases.setdefault("", phase.opens_at)
        releases.setdefault(phase.test_set, phase.test_release_at)
    return releases


def download_extra(
    db: Db, actor: Actor, challenge: Challenge, extra_id: int, is_recorded: bool
) -> Download:
    offered = {each.id: each for each in offered_extras(db, actor, challenge)}
    if extra_id not in offered or not (file_id := db.find(Extra, extra_id).file_id):
        raise NotFound("There is no such file.")
    if not offered[extra_id].is_available:
        raise Forbidden("This file is not released yet.")
    title = offered[extra_id].title
    if is_recorded:
        with db.writing():
            record(db, actor, "data.downloaded", title, challenge_id=challenge.id)
    return Download(db.find(StoredFile, file_id), title)


def find_extra(db: Db, challenge: Challenge | None, title: str) -> Extra | None:
    query = select(Extra).filter_by(challenge_id=challenge.id if challenge else 0, title=title)
    return db.scalar(query)


def title_of(file_name: str) -> str:
    return one_line(PurePosixPath(file_name.replace("\\", "/")).name)[-200:]


def upload_extra(
    db: Db, actor: Actor, challenge: Challenge, name: str, content: IO[bytes], test_set: str
) -> None:
    actor.require_organiser(challenge.id)
    if not (title := title_of(name)):
        raise Invalid("Choose a file.", "file")
    with storing(db, content, MEDIA_TYPE) as file, db.writing():
        if find_extra(db, challenge, title):
            raise Invalid(f"“{title}” is offered already. Remove it first, or rename this.", "file")
        set_extra(db, actor, challenge, title, test_set, file=file)


def add_link(db: Db, actor: Actor, challenge: Challenge, link: NewLink) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        if find_extra(db, challenge, link.title):
            raise Invalid("Another file or link has this title.", "title")
        set_extra(db, actor, challenge, link.title, link.test_set, url=link.url)


def set_extra(
    db: Db,
    actor: Actor,
    challenge: Challenge,
    title: str,
    test_set: str,
    *,
    file: StoredFile | None = None,
    url: str = "",
) -> None:
    """Adds a file or a link, or replaces the one with this title."""
    actor.require_organiser(challenge.id)
    with db.writing():
        extra = find_extra(db, challenge, title) or Extra(challenge_id=challenge.id, title=title)
        replaced = extra.file_id
        extra.file_id = db.insert(file).id if file else None
        extra.url, extra.test_set = url, test_set
        db.add(extra)
        erase(db, replaced)
        record(db, actor, "extra.set", title, challenge_id=challenge.id)


def remove_extra(db: Db, actor: Actor, challenge: Challenge, extra_id: int) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        extra = db.find(Extra, extra_id)
        if extra.challenge_id != challenge.id:
            raise NotFound
        file_id = extra.file_id
        record(db, actor, "extra.removed", extra.title, challenge_id=challenge.id)
        db.delete(extra)
        erase(db, file_id)
